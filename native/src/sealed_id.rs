//! Decrypts sealed IDs, version 1 (`docs/protocol.md`). The claim inside is checked by
//! `shared/sealed-id/format.ts`, so that those rules exist once.
//!
//! Every failure is `Unspecified`: telling them apart is what a padding oracle feeds on
//! (RFC 8017 section 7.1.2, note).

use std::collections::HashMap;

use aws_lc_rs::aead::{AES_128_GCM, NONCE_LEN};
use aws_lc_rs::error::Unspecified;
use aws_lc_rs::hkdf::{HKDF_SHA256, Salt};
use aws_lc_rs::rsa::{OAEP_SHA256_MGF1SHA256, OaepPrivateDecryptingKey, PrivateDecryptingKey};

use crate::{aead, hpke};

const TICKET_LEN: usize = 32;

/// The private keys of one domain.
pub struct Keyring {
    /// Names the format and the domain, so that an ID opens nowhere else.
    context: Vec<u8>,
    rsa: HashMap<u16, OaepPrivateDecryptingKey>,
    ecies: HashMap<u16, hpke::Recipient>,
}

impl Keyring {
    pub fn new(context: &[u8]) -> Self {
        Self {
            context: context.to_vec(),
            rsa: HashMap::new(),
            ecies: HashMap::new(),
        }
    }

    pub fn add_rsa(&mut self, id: u16, pkcs8: &[u8]) -> Result<(), Unspecified> {
        let key = OaepPrivateDecryptingKey::new(PrivateDecryptingKey::from_pkcs8(pkcs8)?)?;
        self.rsa.insert(id, key);
        Ok(())
    }

    pub fn add_ecies(&mut self, id: u16, x25519: &[u8]) -> Result<(), Unspecified> {
        let key = hpke::Recipient::new(x25519, &self.context)?;
        self.ecies.insert(id, key);
        Ok(())
    }

    /// The body is RSAES-OAEP (RFC 8017 section 7.1), labelled with context and header.
    pub fn open_rsa(&self, header: &[u8], body: &[u8]) -> Result<Vec<u8>, Unspecified> {
        let key = key_named_by(header, &self.rsa)?;
        let label = [&self.context, header].concat();
        let mut buffer = vec![0; key.min_output_size()];
        let plaintext = key.decrypt(&OAEP_SHA256_MGF1SHA256, body, &mut buffer, Some(&label))?;
        Ok(plaintext.to_vec())
    }

    /// The body is HPKE's `enc`, then the ciphertext.
    pub fn open_ecies(&self, header: &[u8], body: &[u8]) -> Result<Vec<u8>, Unspecified> {
        let (enc, ciphertext) = body.split_first_chunk().ok_or(Unspecified)?;
        key_named_by(header, &self.ecies)?.open(enc, header, ciphertext)
    }

    /// The body is ticket, nonce and ciphertext; `secret` is that of the ticket's device.
    pub fn open_aes(
        &self,
        header: &[u8],
        body: &[u8],
        secret: &[u8],
    ) -> Result<Vec<u8>, Unspecified> {
        let (ticket, rest) = body.split_first_chunk::<TICKET_LEN>().ok_or(Unspecified)?;
        let (nonce, ciphertext) = rest.split_first_chunk::<NONCE_LEN>().ok_or(Unspecified)?;
        let prk = Salt::new(HKDF_SHA256, ticket).extract(secret);
        let key = prk.expand(&[&self.context], &AES_128_GCM)?.into();
        aead::open(key, *nonce, &[&self.context, header].concat(), ciphertext)
    }
}

/// The suite byte needs no check here: every suite authenticates the whole header.
fn key_named_by<'a, K>(header: &[u8], keys: &'a HashMap<u16, K>) -> Result<&'a K, Unspecified> {
    let &[_suite, high, low] = header else {
        return Err(Unspecified);
    };
    keys.get(&u16::from_be_bytes([high, low]))
        .ok_or(Unspecified)
}

#[cfg(test)]
pub mod tests;
