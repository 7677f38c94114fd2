//! The fuzz targets. Each takes any bytes, panics at a fault, and tells whether its input was
//! accepted. `cargo fuzz` runs them from `../fuzz`, and the test below on seeded bytes.

use std::sync::LazyLock;

pub use crate::relay::node::tests::fuzz::{
    exit, link, mesh, route_header, session, turn_framing, turn_server,
};
use crate::sealed_id::Keyring;
use crate::sealed_id::tests::{home, open, valid};

/// Bytes read as choices and as edits of valid samples, so that no corpus is needed to get past
/// a parser's first check. After its end it gives zeros, which change nothing.
pub struct Input<'a>(pub &'a [u8]);

impl<'a> Input<'a> {
    pub fn take(&mut self, count: usize) -> &'a [u8] {
        self.0.split_off(..count.min(self.0.len())).unwrap()
    }

    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        let bytes = self.take(N);
        std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0))
    }

    pub fn byte(&mut self) -> u8 {
        u8::from_be_bytes(self.array())
    }

    pub fn number(&mut self) -> u16 {
        u16::from_le_bytes(self.array())
    }

    pub fn below(&mut self, limit: usize) -> usize {
        usize::from(self.number()) % limit
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Makes up to three edits.
    pub fn edit(&mut self, sample: &[u8]) -> Vec<u8> {
        let mut bytes = sample.to_vec();
        for _ in 0..self.byte() % 4 {
            let (at, value) = (self.below(bytes.len() + 1), self.byte());
            let end = bytes.len().min(at + usize::from(value % 32));
            match (self.byte() % 10, bytes.get_mut(at)) {
                (0..3, Some(byte)) => *byte = value,
                (3 | 4, Some(byte)) => *byte ^= 1 << (value % 8),
                (5, Some(byte)) => *byte = byte.wrapping_add(value % 9).wrapping_sub(4),
                (6, _) => drop(bytes.drain(at..end)),
                (7, _) => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
                (8, _) => drop(bytes.splice(at.., self.take(value.into()).to_vec())),
                _ => bytes.resize(self.below(2100), value),
            }
        }
        bytes
    }
}

/// All three suites, and so HPKE. Only the very bytes that were sealed open.
pub fn sealed_id(bytes: &[u8]) -> bool {
    static SAMPLES: LazyLock<Vec<(Vec<u8>, Vec<u8>)>> = LazyLock::new(|| valid().collect());
    thread_local!(static KEYRING: Keyring = home());
    let mut input = Input(bytes);
    // RSA takes twenty times as long as the others, so it gets fewer turns.
    let suite = input.pick(&[3, 2, 3, 2, 3, 2, 3, 2, 3, 2, 3, 2, 3, 2, 3, 1]);
    let (sample, plaintext) = SAMPLES.iter().find(|each| each.0[0] == suite).unwrap();
    let sealed = input.edit(sample);
    let opened = KEYRING.with(|keyring| open(keyring, &sealed));
    assert_eq!(opened.first(), (sealed == *sample).then_some(plaintext));
    !opened.is_empty()
}

#[test]
fn every_target_withstands_seeded_inputs_and_accepts_some() {
    use crate::relay::node::tests::sim::Seeded;
    const RUNS: usize = 3000;
    type Target = fn(&[u8]) -> bool;
    let targets: [(&str, Target); 8] = [
        ("sealed_id", sealed_id),
        ("route_header", route_header),
        ("link", link),
        ("session", session),
        ("turn_framing", turn_framing),
        ("turn_server", turn_server),
        ("mesh", mesh),
        ("exit", exit),
    ];
    for (name, target) in targets {
        let mut random = Seeded(1984);
        let accepted = (0..RUNS).filter(|run| {
            let bytes = random.bytes(run % 200);
            std::panic::catch_unwind(|| target(&bytes))
                .unwrap_or_else(|_| panic!("{name} failed on {}", hex::encode(&bytes)))
        });
        let percent = 100 * accepted.count() / RUNS;
        println!("{name} accepted {percent}%");
        assert!((3..97).contains(&percent), "{name} accepted {percent}%");
    }
}
