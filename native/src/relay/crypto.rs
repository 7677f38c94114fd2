//! The pieces that links and sessions share: X25519, HKDF-SHA256, and AES-128-GCM with counted
//! nonces and a replay window.
//!
//! AWS-LC fails to draw a key, or to set one up from bytes of the right length, only when the
//! system is broken. Nothing can go on safely then, so those calls panic.
#![allow(clippy::expect_used)]

use std::ops::Range;

use aws_lc_rs::aead::{AES_128_GCM, Aad, Algorithm, LessSafeKey, Nonce, UnboundKey};
use aws_lc_rs::agreement::{self, PrivateKey, UnparsedPublicKey, X25519};
use aws_lc_rs::hkdf::{HKDF_SHA256, Prk, Salt};
use aws_lc_rs::hmac::{self, HMAC_SHA256};
use zeroize::Zeroizing;

pub const TAG_LEN: usize = 16;
pub const COUNTER_LEN: usize = 4;

pub type PublicKey = [u8; 32];
/// What X25519 gives. Like AWS-LC's own keys it is on the heap, so that a move leaves no copy, and
/// is erased when it is dropped.
pub type Shared = Zeroizing<Vec<u8>>;

pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    aws_lc_rs::rand::fill(&mut bytes).expect("random bytes");
    bytes
}

pub fn random_in(range: Range<u64>) -> u64 {
    range.start + u64::from_ne_bytes(random()) % (range.end - range.start)
}

pub struct KeyPair {
    private: PrivateKey,
    pub public: PublicKey,
}

impl KeyPair {
    pub fn new(private: &[u8; 32]) -> Self {
        Self::of(PrivateKey::from_private_key(&X25519, private).expect("32 bytes"))
    }

    pub fn generate() -> Self {
        Self::of(PrivateKey::generate(&X25519).expect("random bytes"))
    }

    fn of(private: PrivateKey) -> Self {
        let public = private.compute_public_key().expect("a public key");
        Self {
            public: public.as_ref().try_into().expect("32 bytes"),
            private,
        }
    }

    /// `None` for a point of small order (RFC 7748 section 6.1).
    pub fn agree(&self, other: &PublicKey) -> Option<Shared> {
        let other = UnparsedPublicKey::new(&X25519, other);
        agreement::agree(&self.private, other, (), |shared| {
            Ok(shared.to_vec().into())
        })
        .ok()
    }
}

/// HKDF (RFC 5869), from which keys are drawn by name.
pub struct Secret(Prk);

impl Secret {
    /// `inputs` are the shared secrets and the public values that they belong to, each of a length
    /// that `purpose` fixes.
    pub fn new(purpose: &str, inputs: &[&[u8]]) -> Self {
        let salt = format!("sotto relay v1 {purpose}");
        Self(Salt::new(HKDF_SHA256, salt.as_bytes()).extract(&Zeroizing::new(inputs.concat())))
    }

    pub fn mac_key(&self, name: &str) -> hmac::Key {
        self.0
            .expand(&[name.as_bytes()], HMAC_SHA256)
            .expect("one block")
            .into()
    }

    pub fn aead_key(&self, name: &str, algorithm: &'static Algorithm) -> LessSafeKey {
        let info = [name.as_bytes()];
        LessSafeKey::new(UnboundKey::from(
            self.0.expand(&info, algorithm).expect("one block"),
        ))
    }

    /// To be called once for each secret and name, as the nonces start anew.
    pub fn sealer(&self, name: &str) -> Sealer {
        Sealer {
            key: self.aead_key(name, &AES_128_GCM),
            next: 0,
        }
    }

    pub fn opener(&self, name: &str) -> Opener {
        Opener {
            key: self.aead_key(name, &AES_128_GCM),
            window: Window::default(),
        }
    }
}

fn nonce(counter: u32) -> Nonce {
    let [a, b, c, d] = counter.to_be_bytes();
    Nonce::assume_unique_for_key([0, 0, 0, 0, 0, 0, 0, 0, a, b, c, d])
}

/// Makes `counter ‖ ciphertext ‖ tag`.
pub struct Sealer {
    key: LessSafeKey,
    next: u32,
}

impl Sealer {
    /// Appends to `out`. `None` once the nonces are used up.
    pub fn seal(
        &mut self,
        associated: &[u8],
        plaintext: &[&[u8]],
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let counter = self.next;
        self.next = counter.checked_add(1)?;
        out.extend(counter.to_be_bytes());
        let start = out.len();
        for part in plaintext {
            out.extend_from_slice(part);
        }
        let text = out.get_mut(start..)?;
        let tag = self
            .key
            .seal_in_place_separate_tag(nonce(counter), Aad::from(associated), text);
        out.extend_from_slice(tag.ok()?.as_ref());
        Some(())
    }
}

/// Opens each of a `Sealer`'s messages once at most.
pub struct Opener {
    key: LessSafeKey,
    window: Window,
}

impl Opener {
    /// Gives the counter and the plaintext.
    pub fn open<'a>(
        &mut self,
        associated: &[u8],
        sealed: &'a mut [u8],
    ) -> Option<(u32, &'a mut [u8])> {
        let (counter, text) = sealed.split_first_chunk_mut()?;
        let counter = u32::from_be_bytes(*counter);
        if !self.window.is_new(counter) {
            return None;
        }
        let text = self
            .key
            .open_in_place(nonce(counter), Aad::from(associated), text)
            .ok()?;
        self.window.mark(counter);
        Some((counter, text))
    }
}

/// The ring of RFC 6479 section 2: it tells apart at least the latest 960 counters.
#[derive(Default)]
struct Window {
    newest_block: u32,
    blocks: [u64; Self::BLOCKS as usize],
}

#[allow(
    clippy::indexing_slicing,
    reason = "each index is a remainder of the length"
)]
impl Window {
    const BLOCKS: u32 = 16;

    fn is_new(&self, counter: u32) -> bool {
        let block = counter / 64;
        block > self.newest_block
            || self.newest_block - block < Self::BLOCKS
                && self.blocks[(block % Self::BLOCKS) as usize] & 1 << (counter % 64) == 0
    }

    fn mark(&mut self, counter: u32) {
        let block = counter / 64;
        for entered in (self.newest_block + 1..=block).take(Self::BLOCKS as usize) {
            self.blocks[(entered % Self::BLOCKS) as usize] = 0;
        }
        self.newest_block = self.newest_block.max(block);
        self.blocks[(block % Self::BLOCKS) as usize] |= 1 << (counter % 64);
    }
}
