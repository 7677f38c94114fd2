#![allow(
    unsafe_code,
    reason = "an allocator is the one way to count every byte"
)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use super::phone::{Phone, longest_silence};
use super::sim::{Sim, row};

thread_local!(static FREED: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        FREED.set(FREED.get() + layout.size());
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The heap of the access relay, the middle relay and the exit: what dropping each one frees.
fn heaps_with(calls: usize, hang_up: bool) -> Vec<usize> {
    let mut sim = Sim::new(0, &row(3), 4);
    let mut live = Vec::new();
    for _ in 0..calls {
        let mut phones = Phone::call(&mut sim, [0, 0], 2);
        assert!(longest_silence(&mut sim, &phones, 200) < 200);
        if hang_up {
            for phone in &mut phones {
                phone.refresh(&mut sim, 0).unwrap();
            }
        }
        live.push(phones);
    }
    // Until the credentials have expired, the access relay counts what each has made.
    sim.run(if hang_up { 62_000 } else { 100 });
    assert_eq!(
        sim.stats(2).exit_sessions,
        if hang_up { 0 } else { 2 * live.len() }
    );
    let heap = |node| {
        let before = FREED.get();
        drop(node);
        FREED.get() - before
    };
    sim.nodes.into_iter().map(heap).collect()
}

#[test]
fn only_live_calls_take_memory_and_none_of_it_at_a_middle_relay() {
    /// The buffers of a link grow to hold its fullest frame.
    const SLACK: usize = 8 << 10;
    let (one, live, ended) = (
        heaps_with(1, false),
        heaps_with(250, false),
        heaps_with(250, true),
    );
    assert!(live[1] < one[1] + SLACK, "{one:?} {live:?}");
    assert!(live[0] > one[0] + 100_000 && live[2] > one[2] + 100_000);
    assert!(
        ended
            .iter()
            .zip(&one)
            .all(|(ended, one)| *ended < one + SLACK),
        "{one:?} {ended:?}"
    );
}
