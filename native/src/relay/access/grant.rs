//! What a credential allows. It is sealed inside the username, because TURN over UDP and TCP shows
//! that to the client's network, and the exit of a call can tell which domain is called.

use aws_lc_rs::aead::{AES_128_GCM, Aad, LessSafeKey, Nonce};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use super::alias::AliasKey;
use crate::relay::config::Tag;
use crate::relay::crypto::Secret;

const OUTSIDE: u8 = 1;
const WITH_ALIASES: u8 = 2;

/// Stands for somebody whom only the home can name.
pub type Pseudonym = [u8; 8];

#[derive(Clone, Copy)]
pub struct Grant {
    pub exit: Tag,
    pub outside: bool,
    pub alias_key: Option<AliasKey>,
    /// How many allocations with this `exit` and `outside` the access relay may hold in all.
    pub pool_size: u16,
    /// The user or link whose part of that pool it takes: see `quota.rs`.
    pub member: Pseudonym,
}

fn key_of(secret: &str) -> LessSafeKey {
    Secret::new("credential", &[secret.as_bytes()]).aead_key("grant", &AES_128_GCM)
}

impl Grant {
    /// Reads what `mintTurnCredential` in `turn-credential.ts` writes.
    pub fn open(secret: &str, text: &str) -> Option<Self> {
        let mut bytes = BASE64_URL_SAFE_NO_PAD.decode(text).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk_mut()?;
        let nonce = Nonce::assume_unique_for_key(*nonce);
        let rest = key_of(secret).open_in_place(nonce, Aad::empty(), sealed);
        let (&exit, rest) = rest.ok()?.split_first_chunk()?;
        let (&flags, rest) = rest.split_first()?;
        let (&alias_key, rest) = rest.split_first_chunk()?;
        let (&size, member) = rest.split_first_chunk()?;
        Some(Self {
            exit,
            outside: flags & OUTSIDE != 0,
            alias_key: (flags & WITH_ALIASES != 0).then_some(alias_key),
            pool_size: u16::from_be_bytes(size),
            member: member.try_into().ok()?,
        })
    }

    /// The home's part, for the simulation.
    #[cfg(test)]
    pub fn seal(&self, secret: &str) -> String {
        let flags =
            u8::from(self.outside) * OUTSIDE + u8::from(self.alias_key.is_some()) * WITH_ALIASES;
        let mut text = [
            self.exit.as_slice(),
            &[flags],
            &self.alias_key.unwrap_or_default(),
            &self.pool_size.to_be_bytes(),
            &self.member,
        ]
        .concat();
        let nonce = crate::relay::crypto::random();
        key_of(secret)
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut text)
            .unwrap();
        BASE64_URL_SAFE_NO_PAD.encode([nonce.as_slice(), &text].concat())
    }
}
