//! The recipient's side of single-shot HPKE in base mode (RFC 9180), for the one suite that Sotto
//! uses: DHKEM(X25519, HKDF-SHA256), HKDF-SHA256 and AES-128-GCM. aws-lc-rs has every primitive of
//! it, but does not export their composition.

use aws_lc_rs::aead::{AES_128_GCM, UnboundKey};
use aws_lc_rs::agreement::{self, PrivateKey, PublicKey, UnparsedPublicKey, X25519};
use aws_lc_rs::error::Unspecified;
use aws_lc_rs::hkdf::{HKDF_SHA256, KeyType, Prk};
use aws_lc_rs::hmac::{self, HMAC_SHA256};

use crate::aead;

/// `Nenc` (section 7.1).
pub const ENC_LEN: usize = 32;
/// `Nsecret` (section 7.1).
const SECRET_LEN: usize = 32;
/// `Nk` (section 7.3).
const KEY_LEN: usize = 16;

/// Section 4.
const VERSION: &[u8] = b"HPKE-v1";
/// Section 4.1: "KEM" and `kem_id`.
const KEM: SuiteId = SuiteId(b"KEM\x00\x20");
/// Section 5.1: "HPKE", `kem_id`, `kdf_id` and `aead_id`.
const HPKE: SuiteId = SuiteId(b"HPKE\x00\x20\x00\x01\x00\x01");
/// Section 5, table 1.
const MODE_BASE: u8 = 0;

/// A private key, with all that depends only on it and on `info` worked out ahead.
pub struct Recipient {
    private_key: PrivateKey,
    public_key: PublicKey,
    key_schedule_context: Vec<u8>,
}

impl Recipient {
    pub fn new(private_key: &[u8], info: &[u8]) -> Result<Self, Unspecified> {
        let private_key = PrivateKey::from_private_key(&X25519, private_key)?;
        let psk_id_hash = HPKE.extract(b"", b"psk_id_hash", b"");
        let info_hash = HPKE.extract(b"", b"info_hash", info);
        Ok(Self {
            public_key: private_key.compute_public_key()?,
            private_key,
            key_schedule_context: [&[MODE_BASE], psk_id_hash.as_ref(), info_hash.as_ref()].concat(),
        })
    }

    /// `OpenBase` (section 6.1), with the `KeySchedule` of section 5.1.
    pub fn open(
        &self,
        enc: &[u8; ENC_LEN],
        aad: &[u8],
        ciphertext: &[u8],
    ) -> Result<Vec<u8>, Unspecified> {
        let secret = HPKE.extract(&self.decap(enc)?, b"secret", b"");
        let key: [u8; KEY_LEN] = HPKE.expand(&secret, b"key", &self.key_schedule_context)?;
        // Section 5.2: the first message has sequence number 0, so its nonce is the base nonce.
        let nonce = HPKE.expand(&secret, b"base_nonce", &self.key_schedule_context)?;
        aead::open(UnboundKey::new(&AES_128_GCM, &key)?, nonce, aad, ciphertext)
    }

    /// `Decap` (section 4.1). `agree` refuses the all-zero result, as section 7.1.4 requires.
    fn decap(&self, enc: &[u8; ENC_LEN]) -> Result<[u8; SECRET_LEN], Unspecified> {
        let sender = UnparsedPublicKey::new(&X25519, enc);
        agreement::agree(&self.private_key, sender, Unspecified, |dh| {
            let eae_prk = KEM.extract(b"", b"eae_prk", dh);
            let kem_context = [enc, self.public_key.as_ref()].concat();
            KEM.expand(&eae_prk, b"shared_secret", &kem_context)
        })
    }
}

/// The labelled KDF of section 4.
struct SuiteId(&'static [u8]);

impl SuiteId {
    /// HKDF-Extract is one HMAC (RFC 5869 section 2.2). `hkdf::Prk` would hide the bytes, which
    /// the key schedule needs.
    fn extract(&self, salt: &[u8], label: &[u8], ikm: &[u8]) -> hmac::Tag {
        let mut mac = hmac::Context::with_key(&hmac::Key::new(HMAC_SHA256, salt));
        for part in [VERSION, self.0, label, ikm] {
            mac.update(part);
        }
        mac.sign()
    }

    fn expand<const L: usize>(
        &self,
        prk: &hmac::Tag,
        label: &[u8],
        info: &[u8],
    ) -> Result<[u8; L], Unspecified> {
        let length = u16::try_from(L)?.to_be_bytes();
        let mut okm = [0; L];
        Prk::new_less_safe(HKDF_SHA256, prk.as_ref())
            .expand(&[&length, VERSION, self.0, label, info], Length(L))?
            .fill(&mut okm)?;
        Ok(okm)
    }
}

struct Length(usize);

impl KeyType for Length {
    fn len(&self) -> usize {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Write, stderr};

    use super::*;
    use crate::testing::{from_hex, read_json};

    /// The IETF's licence keeps this file out of the repository.
    const VECTORS: &str = "../shared/vectors/hpke-rfc9180-x25519-sha256-aes128gcm.json";

    #[test]
    fn opens_the_first_message_of_rfc_9180_appendix_a_1_1() {
        let Some(vectors) = read_json(VECTORS) else {
            // The test harness would swallow `eprintln!`.
            return writeln!(stderr(), "skipped: {VECTORS} is not there").unwrap();
        };
        let mut vectors = vectors.as_array().unwrap().iter();
        let vector = vectors.find(|v| v["mode"] == MODE_BASE).unwrap();
        let field = |name| from_hex(&vector[name]);
        let message = |name| from_hex(&vector["encryptions"][0][name]);
        let recipient = Recipient::new(&field("skRm"), &field("info")).unwrap();
        let enc = field("enc").try_into().unwrap();

        assert_eq!(recipient.decap(&enc).unwrap()[..], field("shared_secret"));
        assert_eq!(
            recipient.key_schedule_context,
            field("key_schedule_context")
        );
        assert_eq!(
            recipient.open(&enc, &message("aad"), &message("ct")),
            Ok(message("pt"))
        );
    }

    #[test]
    fn refuses_points_of_small_order() {
        let recipient = Recipient::new(&[7; 32], b"").unwrap();
        let point = |u| std::array::from_fn(|i| if i == 0 { u } else { 0 });

        assert_eq!(recipient.decap(&point(0)), Err(Unspecified));
        assert_eq!(recipient.decap(&point(1)), Err(Unspecified));
        assert!(recipient.decap(&point(9)).is_ok(), "the base point is fine");
    }
}
