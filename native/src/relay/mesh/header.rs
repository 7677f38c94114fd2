//! The sealed route header: a nonce, then one slot for each link that the longest path has.
//!
//! On the way out each relay pushes a slot that only it can open, and that tells it where the
//! packet came from. On the way back each pops its own. The length never changes.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use aws_lc_rs::aead::{AES_128_GCM_SIV, Aad, LessSafeKey, NONCE_LEN, Nonce};

use crate::relay::config::Tag;
use crate::relay::context::Millis;
use crate::relay::crypto::{Secret, TAG_LEN, random, random_in};
use crate::relay::session::SILENCE;

const TEXT_LEN: usize = 4;
pub const SLOT_LEN: usize = TEXT_LEN + TAG_LEN;
const MAX_SLOTS: usize = 6;
const BINDING_LEN: usize = 5 + SLOT_LEN * (MAX_SLOTS - 1);

/// An exit can find out when a header stops working, and a sharp end would show it a relay's clock.
/// So the access relay's slot ends first, and at a time that is drawn anew for each packet.
pub const ACCESS_SLOT_LIFETIME: Range<Millis> = SILENCE..SILENCE + 5000;
/// Of a middle relay's slot.
pub const ROUTE_LIFETIME: Millis = 30_000;
/// No shorter than a route's lifetime, so that two keys open every live slot.
pub const KEY_LIFETIME: Millis = 60_000;

pub fn length(longest_path: u8) -> usize {
    NONCE_LEN + SLOT_LEN * usize::from(longest_path - 1)
}

/// A new nonce, and slots that cannot be told from used ones.
pub fn fresh(longest_path: u8) -> Vec<u8> {
    thread_local! {
        /// Each call to the generator costs as much as sealing several slots.
        static DRAWN: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    }
    DRAWN.with_borrow_mut(|drawn| {
        if drawn.len() < length(longest_path) {
            *drawn = random::<4096>().to_vec();
        }
        drawn.split_off(drawn.len() - length(longest_path))
    })
}

pub fn nonce_of(header: &[u8]) -> &[u8] {
    header.get(..NONCE_LEN).unwrap_or_default()
}

/// Where a slot sends a packet back to. Both numbers have 15 bits, and mean something only to the
/// relay that sealed them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hop {
    Link(u16),
    Allocation(u16),
}

/// The first number that a `Hop` cannot hold, and the bit that marks an allocation.
pub const HOP_LIMIT: u16 = 0x8000;

/// It never leaves memory.
struct SlotKey {
    key: LessSafeKey,
    born_at: Millis,
}

impl SlotKey {
    fn new(now: Millis) -> Self {
        Self {
            // Not plain GCM, as another relay picks the nonce (RFC 8452 section 1).
            key: Secret::new("header", &[&random::<32>()]).aead_key("slot", &AES_128_GCM_SIV),
            born_at: now,
        }
    }
}

pub struct HeaderKeys {
    /// The current key, then the previous one.
    keys: [SlotKey; 2],
    /// How many links were left in the last slot that opened. It is tried first.
    usual_links_left: Cell<u8>,
}

/// A slot's associated data, on the stack.
struct Binding([u8; BINDING_LEN], usize);

impl Binding {
    /// `next` is the neighbour that the header goes out to, and must come back from.
    ///
    /// It covers every slot below that can come back as it left: each relay further on pushes one
    /// off the end, and they number at most `links_left`. So a relay that alters slots, to see
    /// which of them matter, finds the same ones however many relays are behind it.
    fn new(links_left: u8, next: Tag, below: &[u8]) -> Option<Self> {
        let uncovered = SLOT_LEN * usize::from(links_left);
        let covered = below.get(..below.len().checked_sub(uncovered)?)?;
        let mut binding = Self([links_left; BINDING_LEN], 5 + covered.len());
        binding.0[1..5].copy_from_slice(&next);
        binding.0.get_mut(5..binding.1)?.copy_from_slice(covered);
        Some(binding)
    }

    fn aad(&self) -> Option<Aad<&[u8]>> {
        self.0.get(..self.1).map(Aad::from)
    }
}

fn seal(
    key: &LessSafeKey,
    nonce: [u8; NONCE_LEN],
    binding: &Binding,
    mut text: [u8; TEXT_LEN],
) -> Option<[u8; SLOT_LEN]> {
    let nonce = Nonce::assume_unique_for_key(nonce);
    let tag = key
        .seal_in_place_separate_tag(nonce, binding.aad()?, &mut text)
        .ok()?;
    let mut slot = [0; SLOT_LEN];
    slot[..TEXT_LEN].copy_from_slice(&text);
    slot[TEXT_LEN..].copy_from_slice(tag.as_ref());
    Some(slot)
}

fn open(
    key: &LessSafeKey,
    nonce: [u8; NONCE_LEN],
    binding: &Binding,
    mut slot: [u8; SLOT_LEN],
) -> Option<[u8; TEXT_LEN]> {
    let text = key.open_in_place(
        Nonce::assume_unique_for_key(nonce),
        binding.aad()?,
        &mut slot,
    );
    text.ok()?.first_chunk().copied()
}

fn is_live(hop: Hop, age: Millis) -> bool {
    match hop {
        Hop::Link(_) => age < ROUTE_LIFETIME,
        Hop::Allocation(_) => {
            age < ACCESS_SLOT_LIFETIME.start || age < random_in(ACCESS_SLOT_LIFETIME)
        }
    }
}

impl HeaderKeys {
    pub fn new(now: Millis) -> Self {
        Self {
            keys: [SlotKey::new(now), SlotKey::new(now)],
            usual_links_left: Cell::new(1),
        }
    }

    pub fn tick(&mut self, now: Millis) {
        let rotate_at = self.keys[0].born_at + KEY_LIFETIME;
        if now >= rotate_at + KEY_LIFETIME {
            *self = Self::new(now);
        } else if now >= rotate_at {
            self.keys.swap(0, 1);
            self.keys[0] = SlotKey::new(now);
        }
    }

    /// Shifts the slots down, and seals `back` into the top one. The path has `links_left` links
    /// after the one to `next`.
    pub fn push(
        &self,
        now: Millis,
        header: &mut [u8],
        back: Hop,
        next: Tag,
        links_left: u8,
    ) -> Option<()> {
        let (nonce, slots) = header.split_first_chunk_mut()?;
        slots.copy_within(..slots.len().checked_sub(SLOT_LEN)?, SLOT_LEN);
        let (top, below) = slots.split_first_chunk_mut()?;
        let SlotKey { key, born_at } = &self.keys[0];
        let [a, b] = match back {
            Hop::Link(link) => link,
            Hop::Allocation(handle) => handle | HOP_LIMIT,
        }
        .to_be_bytes();
        // The key's age dates the slot. A key is replaced before that outgrows two bytes.
        let [c, d] = u16::try_from(now - born_at).ok()?.to_be_bytes();
        let binding = Binding::new(links_left, next, below)?;
        *top = seal(key, *nonce, &binding, [a, b, c, d])?;
        Some(())
    }

    /// Opens the top slot, and moves it to the end. There it keeps the header's length, and is
    /// random to the relays that are still to come, which have never seen it.
    pub fn pop(&self, now: Millis, header: &mut [u8], from: Tag, from_exit: bool) -> Option<Hop> {
        let (nonce, slots) = header.split_first_chunk_mut()?;
        let (top, below) = slots.split_first_chunk()?;
        // A slot has no room to say how many links were left, so each number is tried.
        let most = u8::try_from(below.len() / SLOT_LEN).ok()?;
        let (usual, possible) = if from_exit {
            (0, 0..=0)
        } else {
            (self.usual_links_left.get(), 1..=most)
        };
        let mut tries = std::iter::once(usual)
            .chain(possible.filter(|links_left| *links_left != usual))
            .flat_map(|links_left| self.keys.iter().map(move |key| (key, links_left)));
        let (born_at, links_left, text) = tries.find_map(|(own, links_left)| {
            let binding = Binding::new(links_left, from, below)?;
            Some((
                own.born_at,
                links_left,
                open(&own.key, *nonce, &binding, *top)?,
            ))
        })?;
        if !from_exit {
            self.usual_links_left.set(links_left);
        }
        let hop = match u16::from_be_bytes([text[0], text[1]]) {
            link @ ..HOP_LIMIT => Hop::Link(link),
            marked => Hop::Allocation(marked - HOP_LIMIT),
        };
        let sealed_at = born_at + Millis::from(u16::from_be_bytes([text[2], text[3]]));
        if !is_live(hop, now.saturating_sub(sealed_at)) {
            return None;
        }
        slots.rotate_left(SLOT_LEN);
        Some(hop)
    }
}
