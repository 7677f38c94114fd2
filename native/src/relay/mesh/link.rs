//! The keys of one link. Each direction has its own, set up by an offer and an answer that carry
//! fresh X25519 keys under a MAC from the two long-term keys.
//!
//! Both ends add randomness to every key. So nothing is stored, and yet after a restart no nonce
//! is used twice and no recorded frame opens.

use aws_lc_rs::hmac;

use crate::relay::config::{Identity, Tag};
use crate::relay::context::{Context, Dropped, Millis, Outcome};
use crate::relay::crypto::{
    COUNTER_LEN, KeyPair, Opener, PublicKey, Sealer, Secret, Shared, TAG_LEN,
};
use crate::relay::rate::{Bucket, Rate};

/// The first byte of a datagram: version 1 in its upper half, and the type.
pub const OFFER: u8 = 0x10;
pub const ANSWER: u8 = 0x11;
pub const FRAME: u8 = 0x12;

/// Type, sender and key number.
const FRAME_HEAD_LEN: usize = 6;
pub const FRAME_OVERHEAD: usize = FRAME_HEAD_LEN + COUNTER_LEN + TAG_LEN;
const MAC_LEN: usize = 32;
/// Makes an offer as long as its answer.
const OFFER_PADDING: [u8; 25] = [0; 25];

pub const REKEY_AFTER: Millis = 120_000;
/// A neighbour that is silent for so long is down.
pub const DEAD_AFTER: Millis = 1000;
/// For offers that may be replays.
const OLD_OFFERS: Rate = Rate::new(5, 5);
const MAX_UNUSED_KEYS: usize = 4;

struct Outbound {
    number: u8,
    sealer: Sealer,
    since: Millis,
}

struct Inbound {
    number: u8,
    offer: PublicKey,
    answer: PublicKey,
    opener: Opener,
    used: bool,
}

pub struct Link {
    me: Tag,
    /// From the long-term keys.
    shared: Shared,
    mac_out: hmac::Key,
    mac_in: hmac::Key,
    offered: Option<KeyPair>,
    outbound: Option<Outbound>,
    /// The oldest first.
    inbound: Vec<Inbound>,
    last_number: u8,
    newest_offer: u64,
    old_offers: Bucket,
    heard_at: Option<Millis>,
    /// When the neighbour last began to use a new key.
    rekeyed_at: Millis,
}

impl Link {
    /// Ends that disagree on the longest path could not read each other's headers, so it goes into
    /// their keys, and the link stays down.
    pub fn new(me: &Identity, other: &PublicKey, longest_path: u8) -> Option<Self> {
        let shared = me.keys.agree(other)?;
        let mac = |from, to| {
            Secret::new("link", &[&shared, from, to, &[longest_path]]).mac_key("handshake")
        };
        Some(Self {
            me: me.tag,
            mac_out: mac(&me.keys.public, other),
            mac_in: mac(other, &me.keys.public),
            shared,
            offered: None,
            outbound: None,
            inbound: Vec::new(),
            last_number: 0,
            newest_offer: 0,
            old_offers: Bucket::default(),
            heard_at: None,
            rekeyed_at: 0,
        })
    }

    pub fn hears(&self, now: Millis) -> bool {
        self.heard_at.is_some_and(|at| now < at + DEAD_AFTER)
    }

    /// An offer, if the sending key is missing, old, or has had its time to be heard and is not.
    pub fn offer(&mut self, cx: &Context, is_heard: bool) -> Option<Vec<u8>> {
        let lifetime = if is_heard { REKEY_AFTER } else { DEAD_AFTER };
        if self
            .outbound
            .as_ref()
            .is_some_and(|key| cx.now < key.since + lifetime)
        {
            return None;
        }
        let offer = self.offered.get_or_insert_with(KeyPair::generate).public;
        Some(self.sign(
            OFFER,
            &[&offer, &cx.wall_clock.to_be_bytes(), &OFFER_PADDING],
        ))
    }

    /// Gives the answer. Keys in use stay, as the offer may be a replay.
    pub fn on_offer(&mut self, now: Millis, datagram: &[u8]) -> Outcome<Vec<u8>> {
        let (offer, rest) = self.verify(datagram).ok_or(Dropped::Link)?;
        let time = u64::from_be_bytes(*rest.first_chunk().ok_or(Dropped::Link)?);
        if time <= self.newest_offer {
            // Either a replay, or the neighbour's clock has been set back.
            let needs_key = !self.hears(now) || now >= self.rekeyed_at + 2 * REKEY_AFTER;
            Dropped::Link.unless(needs_key)?;
            self.old_offers.take(now, OLD_OFFERS, 1)?;
        }
        self.newest_offer = self.newest_offer.max(time);
        if !self.inbound.iter().any(|key| key.offer == *offer) {
            self.add_inbound(offer).ok_or(Dropped::Link)?;
        }
        let key = self
            .inbound
            .iter()
            .find(|key| key.offer == *offer && !key.used)
            .ok_or(Dropped::Link)?;
        Ok(self.sign(ANSWER, &[offer, &key.answer, &[key.number]]))
    }

    pub fn on_answer(&mut self, now: Millis, datagram: &[u8]) -> Option<()> {
        let (offer, rest) = self.verify(datagram)?;
        let (answer, &[number]) = rest.split_first_chunk()? else {
            return None;
        };
        let offered = self.offered.take_if(|offered| offered.public == *offer)?;
        let sealer = self
            .secret(&offered.agree(answer)?, offer, answer)
            .sealer("frames");
        self.outbound = Some(Outbound {
            number,
            sealer,
            since: now,
        });
        Some(())
    }

    /// Appends a frame to `out`.
    pub fn seal(&mut self, messages: &[u8], out: &mut Vec<u8>) -> Option<()> {
        let (key, [a, b, c, d]) = (self.outbound.as_mut()?, self.me);
        let head = [FRAME, a, b, c, d, key.number];
        out.extend(head);
        key.sealer.seal(&head, &[messages], out)
    }

    pub fn open<'a>(&mut self, now: Millis, datagram: &'a mut [u8]) -> Option<&'a mut [u8]> {
        let (head, sealed) = datagram.split_first_chunk_mut::<FRAME_HEAD_LEN>()?;
        let key = self.inbound.iter_mut().find(|key| key.number == head[5])?;
        let (_, messages) = key.opener.open(head, sealed)?;
        if !std::mem::replace(&mut key.used, true) {
            // The key before this one stays, for frames that are still on their way.
            self.keep_newest(2, true);
            self.rekeyed_at = now;
        }
        self.heard_at = Some(now);
        Some(messages)
    }

    fn add_inbound(&mut self, offer: &PublicKey) -> Option<()> {
        let answer = KeyPair::generate();
        let opener = self
            .secret(&answer.agree(offer)?, offer, &answer.public)
            .opener("frames");
        let mut numbers = (1..=u8::MAX).map(|step| self.last_number.wrapping_add(step));
        let number = numbers.find(|number| self.inbound.iter().all(|key| key.number != *number))?;
        self.last_number = number;
        self.inbound.push(Inbound {
            number,
            offer: *offer,
            answer: answer.public,
            opener,
            used: false,
        });
        self.keep_newest(MAX_UNUSED_KEYS, false);
        Some(())
    }

    fn keep_newest(&mut self, count: usize, used: bool) {
        let mut left = self.inbound.iter().filter(|key| key.used == used).count();
        self.inbound.retain(|key| {
            let is_spare = key.used == used && left > count;
            left -= usize::from(is_spare);
            !is_spare
        });
    }

    fn secret(&self, fresh: &Shared, offer: &PublicKey, answer: &PublicKey) -> Secret {
        Secret::new("link key", &[&self.shared, fresh, offer, answer])
    }

    fn sign(&self, kind: u8, body: &[&[u8]]) -> Vec<u8> {
        let signed = [&[kind], self.me.as_slice(), &body.concat()].concat();
        [&signed, hmac::sign(&self.mac_out, &signed).as_ref()].concat()
    }

    /// Gives the offered key, and what follows it.
    fn verify<'a>(&self, datagram: &'a [u8]) -> Option<(&'a PublicKey, &'a [u8])> {
        let (signed, mac) = datagram.split_last_chunk::<MAC_LEN>()?;
        hmac::verify(&self.mac_in, signed, mac).ok()?;
        signed.get(1 + size_of::<Tag>()..)?.split_first_chunk()
    }
}
