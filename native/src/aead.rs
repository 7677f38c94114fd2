//! Authenticated decryption under a key that is used once.

use aws_lc_rs::aead::{Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::error::Unspecified;

/// RFC 5116 section 2.2. The tag is at the end of `ciphertext`.
pub fn open(
    key: UnboundKey,
    nonce: [u8; NONCE_LEN],
    aad: &[u8],
    ciphertext: &[u8],
) -> Result<Vec<u8>, Unspecified> {
    let nonce = Nonce::assume_unique_for_key(nonce);
    let mut buffer = ciphertext.to_vec();
    let plaintext = LessSafeKey::new(key).open_in_place(nonce, Aad::from(aad), &mut buffer)?;
    let length = plaintext.len();
    buffer.truncate(length);
    Ok(buffer)
}
