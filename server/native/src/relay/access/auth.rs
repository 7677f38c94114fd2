//! STUN's long-term credentials (RFC 8489 section 9.2), with nothing stored for a stranger: a
//! nonce is a MAC of the client's address, and a password is a MAC of the username.

use std::hash::{BuildHasher, RandomState};

use aws_lc_rs::constant_time::verify_slices_are_equal;
use aws_lc_rs::hmac::{self, HMAC_SHA1_FOR_LEGACY_USE_ONLY};
use base64::prelude::{BASE64_STANDARD, Engine};
use turn_types::stun::message::{
    IntegrityAlgorithm, IntegrityKey, LongTermKeyCredentials, Message,
};

use crate::relay::context::{Client, Millis, Outcome, Via};
use crate::relay::crypto::{Secret, random};
use crate::relay::limit::{Bucket, Rate, site};

/// Short, like the nonce, to keep a challenge small.
pub const REALM: &str = "turn";
/// A nonce is good in its own period and the next.
const NONCE_PERIOD: Millis = 1_800_000;
/// In seconds. coturn's client signs for 24 hours.
const LONGEST_CREDENTIAL: u64 = 25 * 3600;

/// Challenges go to addresses that may be forged.
pub const CHALLENGES_PER_SITE: Rate = Rate {
    per_second: 50,
    burst: 200,
};
const CHALLENGES_IN_ALL: Rate = Rate {
    per_second: 5000,
    burst: 5000,
};
const SITE_BUCKETS: u64 = 4096;

/// What a username allows: `expiry:exit:joined|outside:random`.
pub struct Grant<'a> {
    pub exit: &'a str,
    pub outside: bool,
}

impl<'a> Grant<'a> {
    /// `None` if it is malformed or expired. Says nothing of who wrote it.
    pub fn read(username: &'a str, wall_clock: u64) -> Option<Self> {
        let mut fields = username.splitn(4, ':');
        let left = fields
            .next()?
            .parse::<u64>()
            .ok()?
            .checked_sub(wall_clock / 1000)?;
        let (exit, reach, _random) = (fields.next()?, fields.next()?, fields.next()?);
        let valid =
            (1..=LONGEST_CREDENTIAL).contains(&left) && matches!(reach, "joined" | "outside");
        valid.then_some(Self {
            exit,
            outside: reach == "outside",
        })
    }
}

/// draft-uberti-behave-turn-rest-00 section 2.2.
pub fn integrity_key(secret: &str, username: &str) -> IntegrityKey {
    let mac = hmac::sign(
        &hmac::Key::new(HMAC_SHA1_FOR_LEGACY_USE_ONLY, secret.as_bytes()),
        username.as_bytes(),
    );
    LongTermKeyCredentials::new(username.into(), BASE64_STANDARD.encode(mac), REALM.into())
        .make_key(IntegrityAlgorithm::Sha1)
}

pub fn is_signed(request: &Message, key: &IntegrityKey) -> bool {
    matches!(
        request.validate_integrity_with_key(key),
        Ok(IntegrityAlgorithm::Sha1)
    )
}

pub struct Auth {
    pub secrets: Vec<String>,
    nonce_key: hmac::Key,
    hasher: RandomState,
    sites: Vec<Bucket>,
    all_sites: Bucket,
}

impl Auth {
    pub fn new(secrets: Vec<String>) -> Self {
        Self {
            secrets,
            nonce_key: Secret::new("turn", &[&random::<32>()]).mac_key("nonce"),
            hasher: RandomState::new(),
            sites: (0..SITE_BUCKETS).map(|_| Bucket::default()).collect(),
            all_sites: Bucket::default(),
        }
    }

    pub fn nonce(&self, now: Millis, client: Client) -> String {
        let mac = hmac::sign(
            &self.nonce_key,
            format!("{} {client:?}", now / NONCE_PERIOD).as_bytes(),
        );
        BASE64_STANDARD.encode(mac.as_ref().get(..9).unwrap_or_default())
    }

    /// Whether the client has shown that it receives at its address.
    pub fn is_fresh(&self, now: Millis, client: Client, nonce: &[u8]) -> bool {
        let matches =
            |time| verify_slices_are_equal(self.nonce(time, client).as_bytes(), nonce).is_ok();
        matches(now) || matches(now.saturating_sub(NONCE_PERIOD))
    }

    /// The key of the home, if any, whose credential signed `request`.
    pub fn key_of(&self, request: &Message, username: &str) -> Option<IntegrityKey> {
        self.secrets
            .iter()
            .map(|secret| integrity_key(secret, username))
            .find(|key| is_signed(request, key))
    }

    pub fn may_challenge(&mut self, now: Millis, client: Client) -> Outcome {
        if matches!(client.via, Via::Stream(_)) {
            return Ok(());
        }
        let index = self.hasher.hash_one(site(client.address.ip())) % SITE_BUCKETS;
        if let Some(bucket) = usize::try_from(index)
            .ok()
            .and_then(|index| self.sites.get_mut(index))
        {
            bucket.take(now, CHALLENGES_PER_SITE, 1)?;
        }
        self.all_sites.take(now, CHALLENGES_IN_ALL, 1)
    }
}
