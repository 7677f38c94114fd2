//! STUN's long-term credentials (RFC 8489 section 9.2), with nothing stored for a stranger: a
//! nonce is a MAC of the client's address, and a password is a MAC of the username.

use aws_lc_rs::constant_time::verify_slices_are_equal;
use aws_lc_rs::hmac::{self, HMAC_SHA1_FOR_LEGACY_USE_ONLY};
use base64::prelude::{BASE64_STANDARD, Engine};
use turn_types::stun::message::{
    IntegrityAlgorithm, IntegrityKey, LongTermKeyCredentials, Message,
};

use super::grant::Grant;
use crate::relay::context::{Client, Context, Millis, Outcome, Via};
use crate::relay::crypto::{Secret, random};
use crate::relay::limits::CHALLENGES;
use crate::relay::rate::TieredLimiter;

/// Short, like the nonce, to keep a challenge small.
pub const REALM: &str = "turn";
/// A nonce is good in its own period and the next.
const NONCE_PERIOD: Millis = 1_800_000;
/// In seconds. coturn's client signs for 24 hours.
const LONGEST_CREDENTIAL: u64 = 25 * 3600;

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

/// A credential that is live, and whose password has signed a request.
pub struct Login {
    pub username: String,
    pub key: IntegrityKey,
    pub grant: Grant,
    /// From then on it makes no allocation.
    pub expires_at: Millis,
}

pub struct Auth {
    pub secrets: Vec<String>,
    /// What the home's clock showed when it was last heard, and when that was.
    home_time: Option<(u64, Millis)>,
    nonce_key: hmac::Key,
    challenges: TieredLimiter,
}

impl Auth {
    pub fn new(secrets: Vec<String>) -> Self {
        Self {
            secrets,
            home_time: None,
            nonce_key: Secret::new("turn", &[&random::<32>()]).mac_key("nonce"),
            challenges: TieredLimiter::new(CHALLENGES),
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

    pub fn hear_time(&mut self, now: Millis, home_time: u64) {
        self.home_time = Some((home_time, now));
    }

    /// The home dates credentials, so its clock counts. The relay's own stands in until it is heard.
    fn time(&self, cx: &Context) -> u64 {
        self.home_time
            .map_or(cx.wall_clock, |(time, at)| time + (cx.now - at))
    }

    /// A username is `expiry:grant`, with the expiry in seconds since 1970.
    pub fn log_in(&self, cx: &Context, request: &Message, username: &str) -> Option<Login> {
        let (expiry, sealed) = username.split_once(':')?;
        let left = expiry
            .parse::<u64>()
            .ok()?
            .checked_sub(self.time(cx) / 1000);
        let left = left.filter(|left| (1..=LONGEST_CREDENTIAL).contains(left))?;
        let (secret, key) = self
            .secrets
            .iter()
            .map(|secret| (secret, integrity_key(secret, username)))
            .find(|(_, key)| is_signed(request, key))?;
        Some(Login {
            username: username.to_owned(),
            key,
            grant: Grant::open(secret, sealed)?,
            expires_at: cx.now + left * 1000,
        })
    }

    pub fn may_challenge(&mut self, now: Millis, client: Client) -> Outcome {
        match client.via {
            Via::Udp(_) => self.challenges.pass(now, client.address.ip()),
            Via::Stream(_) => Ok(()),
        }
    }
}
