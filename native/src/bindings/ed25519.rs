//! Ed25519 (RFC 8032) for the signature on each call between domains. Node's takes several times
//! as long.

use aws_lc_rs::signature::{ED25519, Ed25519KeyPair, UnparsedPublicKey};
use napi::bindgen_prelude::Buffer;
use napi::{Error, Result, Status};
use napi_derive::napi;

#[napi]
pub struct SigningKey {
    pair: Ed25519KeyPair,
}

#[napi]
impl SigningKey {
    #[napi(constructor)]
    pub fn new(seed: &[u8], public_key: &[u8]) -> Result<Self> {
        let pair = Ed25519KeyPair::from_seed_and_public_key(seed, public_key)
            .map_err(|_| Error::new(Status::InvalidArg, "A signing key is malformed"))?;
        Ok(Self { pair })
    }

    #[napi]
    pub fn sign(&self, message: &[u8]) -> Buffer {
        self.pair.sign(message).as_ref().into()
    }
}

#[napi]
pub struct VerifyingKey {
    key: UnparsedPublicKey<Vec<u8>>,
}

#[napi]
impl VerifyingKey {
    #[napi(constructor)]
    pub fn new(public_key: &[u8]) -> Self {
        let key = UnparsedPublicKey::new(&ED25519, public_key.to_vec());
        Self { key }
    }

    /// False for a malformed key or signature too.
    #[napi]
    pub fn verify(&self, message: &[u8], signature: &[u8]) -> bool {
        self.key.verify(message, signature).is_ok()
    }
}
