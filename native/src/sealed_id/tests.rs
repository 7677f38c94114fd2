use std::sync::LazyLock;

use aws_lc_rs::digest::{SHA256, digest};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::Value;

use super::*;
use crate::testing::{from_hex, read_json};

const HEADER_LEN: usize = 3;

static VECTORS: LazyLock<Value> =
    LazyLock::new(|| read_json("shared/sealed-id/testing/vectors/sealed-id.json").unwrap());

fn from_base64url(text: &Value) -> Vec<u8> {
    let text = text.as_str().unwrap().trim_start_matches('~');
    BASE64_URL_SAFE_NO_PAD.decode(text).unwrap()
}

fn keyring_of(domain: &str) -> Keyring {
    let id = |suite| u16::try_from(VECTORS["keys"][suite]["id"].as_u64().unwrap()).unwrap();
    let key = |suite| from_base64url(&VECTORS["keys"][suite]["privateKey"]);
    let mut keyring = Keyring::new(format!("sotto id v1\0{domain}").as_bytes());
    keyring.add_rsa(id("rsa"), &key("rsa")).unwrap();
    keyring.add_ecies(id("ecies"), &key("ecies")).unwrap();
    keyring
}

pub fn home() -> Keyring {
    keyring_of(VECTORS["domain"].as_str().unwrap())
}

/// Gives the bytes to all three suites, and keeps what any of them makes of it.
pub fn open(keyring: &Keyring, sealed: &[u8]) -> Vec<Vec<u8>> {
    let login = VECTORS["keys"]["aes"]["login"].as_str().unwrap();
    let secret = digest(&SHA256, login.as_bytes());
    let (header, body) = sealed.split_at(HEADER_LEN.min(sealed.len()));
    let results = [
        keyring.open_rsa(header, body),
        keyring.open_ecies(header, body),
        keyring.open_aes(header, body, secret.as_ref()),
    ];
    results.into_iter().flatten().collect()
}

/// Each valid vector, sealed and opened.
pub fn valid() -> impl Iterator<Item = (Vec<u8>, Vec<u8>)> {
    let vectors = VECTORS["valid"].as_array().unwrap().iter();
    vectors.map(|v| (from_base64url(&v["sealed"]), from_hex(&v["plaintext"])))
}

#[test]
fn opens_each_valid_vector_in_one_suite_only() {
    let keyring = home();
    for (sealed, plaintext) in valid() {
        assert_eq!(open(&keyring, &sealed), [plaintext]);
    }
}

/// The other invalid vectors have bad claims or bad base64url, which TypeScript refuses.
#[test]
fn refuses_the_invalid_vectors_that_must_not_decrypt() {
    let keyring = home();
    for why in ["sealed to another domain", "cut short", "unknown key id"] {
        let mut vectors = VECTORS["invalid"].as_array().unwrap().iter();
        let sealed = from_base64url(&vectors.find(|v| v["why"] == why).unwrap()["sealed"]);
        assert!(open(&keyring, &sealed).is_empty(), "{why}");
    }
}

#[test]
fn opens_nothing_for_another_domain_with_the_same_keys() {
    let keyring = keyring_of("miniluv.org");
    for (sealed, _) in valid() {
        assert!(open(&keyring, &sealed).is_empty());
    }
}

#[test]
fn refuses_a_change_to_any_byte() {
    let keyring = home();
    for (sealed, _) in valid() {
        for at in 0..sealed.len() {
            let mut changed = sealed.clone();
            changed[at] ^= 0x80;
            assert!(open(&keyring, &changed).is_empty(), "byte {at}");
        }
    }
}

#[test]
fn refuses_every_other_length() {
    let keyring = home();
    for (sealed, _) in valid() {
        for length in (0..2 * sealed.len()).filter(|&length| length != sealed.len()) {
            let mut resized = sealed.clone();
            resized.resize(length, 0);
            assert!(open(&keyring, &resized).is_empty(), "{length} bytes");
        }
    }
}

#[test]
fn refuses_malformed_private_keys() {
    let mut keyring = Keyring::new(b"");
    for key in [&[][..], &[1; 31], &[1; 33]] {
        assert_eq!(keyring.add_rsa(1, key), Err(Unspecified));
        assert_eq!(keyring.add_ecies(1, key), Err(Unspecified));
    }
}
