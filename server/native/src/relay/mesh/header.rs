//! The sealed route header: a nonce, then one slot for each link that the longest path has.
//!
//! On the way out each relay pushes a slot that only it can open, and that tells it where the
//! packet came from. On the way back each pops its own. The length never changes.

use std::cell::{Cell, RefCell};

use aws_lc_rs::aead::{AES_128_GCM_SIV, Aad, LessSafeKey, NONCE_LEN, Nonce};

use crate::relay::config::Tag;
use crate::relay::context::Millis;
use crate::relay::crypto::{Secret, TAG_LEN, random};

const TEXT_LEN: usize = 4;
pub const SLOT_LEN: usize = TEXT_LEN + TAG_LEN;
const MAX_SLOTS: usize = 6;
const BINDING_LEN: usize = 5 + SLOT_LEN * (MAX_SLOTS - 1);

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

/// The neighbour that a header goes out to, and must come back from.
#[derive(Clone, Copy)]
pub struct Next {
    pub tag: Tag,
    pub is_exit: bool,
}

/// Which of the slots below it a slot authenticates.
#[derive(Clone, Copy)]
enum Cover {
    /// At the access relay: what lies below is random, and may have been pushed off the end.
    Nothing,
    /// Against splicing. The slots further down may come back as filler.
    OneSlot,
    /// Next to the exit, which could otherwise count the hops by altering slots to see which matter.
    AllSlots,
    /// Not for a slot, but for what takes its place.
    Filler,
}

pub struct HeaderKeys {
    /// The current key, then the previous one. They never leave memory.
    keys: [LessSafeKey; 2],
    rotate_at: Millis,
    /// Whether the last route ended here. Most relays play one role, so that kind of slot is tried first.
    is_access: Cell<bool>,
}

fn new_key() -> LessSafeKey {
    // Not plain GCM, as another relay picks the nonce (RFC 8452 section 1).
    Secret::new("header", &[&random::<32>()]).aead_key("slot", &AES_128_GCM_SIV)
}

/// Wraps after 18 hours, long after the key that sealed it is gone.
fn seconds(time: Millis) -> u16 {
    let [.., high, low] = (time / 1000).to_be_bytes();
    u16::from_be_bytes([high, low])
}

/// A slot's associated data, on the stack.
struct Binding([u8; BINDING_LEN], usize);

impl Binding {
    fn new(cover: Cover, next: Next, below: &[u8]) -> Option<Self> {
        let covered = match cover {
            Cover::Nothing | Cover::Filler => &[],
            Cover::OneSlot => below.get(..SLOT_LEN)?,
            Cover::AllSlots => below,
        };
        let mut binding = Self([cover as u8; BINDING_LEN], 5 + covered.len());
        binding.0[1..5].copy_from_slice(&next.tag);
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

impl HeaderKeys {
    pub fn new(now: Millis) -> Self {
        Self {
            keys: [new_key(), new_key()],
            rotate_at: now + KEY_LIFETIME,
            is_access: Cell::default(),
        }
    }

    pub fn tick(&mut self, now: Millis) {
        if now >= self.rotate_at + KEY_LIFETIME {
            *self = Self::new(now);
        } else if now >= self.rotate_at {
            self.keys.swap(0, 1);
            self.keys[0] = new_key();
            self.rotate_at = now + KEY_LIFETIME;
        }
    }

    /// Shifts the slots down, and seals `back` into the top one.
    pub fn push(&self, now: Millis, header: &mut [u8], back: Hop, next: Next) -> Option<()> {
        let (nonce, slots) = header.split_first_chunk_mut()?;
        slots.copy_within(..slots.len().checked_sub(SLOT_LEN)?, SLOT_LEN);
        let (top, below) = slots.split_first_chunk_mut()?;
        let (hop, cover) = match back {
            Hop::Link(link) => (link, Cover::OneSlot),
            Hop::Allocation(handle) => (handle | HOP_LIMIT, Cover::Nothing),
        };
        let cover = if next.is_exit { Cover::AllSlots } else { cover };
        let ([a, b], [c, d]) = (
            hop.to_be_bytes(),
            seconds(now + ROUTE_LIFETIME).to_be_bytes(),
        );
        *top = seal(
            &self.keys[0],
            *nonce,
            &Binding::new(cover, next, below)?,
            [a, b, c, d],
        )?;
        Some(())
    }

    /// Opens the top slot and, unless the route ends here, shifts the others up.
    pub fn pop(&self, now: Millis, header: &mut [u8], from: Next) -> Option<Hop> {
        let (nonce, slots) = header.split_first_chunk_mut()?;
        let (top, below) = slots.split_first_chunk()?;
        let covers: &[_] = if from.is_exit {
            &[Cover::AllSlots]
        } else if self.is_access.get() {
            &[Cover::Nothing, Cover::OneSlot]
        } else {
            &[Cover::OneSlot, Cover::Nothing]
        };
        let (key, text) = self.keys.iter().find_map(|key| {
            let attempt =
                |cover: &Cover| open(key, *nonce, &Binding::new(*cover, from, below)?, *top);
            Some((key, covers.iter().find_map(attempt)?))
        })?;
        let (hop, expiry) = (
            u16::from_be_bytes([text[0], text[1]]),
            u16::from_be_bytes([text[2], text[3]]),
        );
        if !(1..=seconds(ROUTE_LIFETIME)).contains(&expiry.wrapping_sub(seconds(now))) {
            return None;
        }
        self.is_access.set(hop >= HOP_LIMIT);
        if hop >= HOP_LIMIT {
            return Some(Hop::Allocation(hop - HOP_LIMIT));
        }
        slots.copy_within(SLOT_LEN.., 0);
        *slots.last_chunk_mut()? =
            seal(key, *nonce, &Binding::new(Cover::Filler, from, &[])?, text)?;
        Some(Hop::Link(hop))
    }
}
