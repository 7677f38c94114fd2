//! What an exit, or another neighbour, can do with a route header.

use std::collections::HashSet;

use super::phone::Phone;
use super::sim::{Sim, id, row};
use crate::relay::access::REFRESH_AFTER;
use crate::relay::config::{Tag, tag_of};
use crate::relay::context::Dropped;
use crate::relay::mesh::header::{self, HeaderKeys, Hop, KEY_LIFETIME, ROUTE_LIFETIME, SLOT_LEN};
use crate::relay::mesh::message::{self, Message};
use crate::relay::mesh::{Arrival, Route};

/// Walks a refresh along `path`, and gives its route and its length as they reach the end.
fn route_along(sim: &mut Sim, path: &[usize]) -> (Route, usize) {
    let (&exit, before) = path.split_last().unwrap();
    let mut sent = sim.provoke(path[0], |node| {
        let mut header = node.mesh.fresh_header();
        node.mesh
            .send_outward(&mut node.cx, 0, tag_of(&id(exit)), &mut header, b"body")
            .unwrap();
    });
    for relay in &before[1..] {
        sent = sim.provoke(*relay, |node| node.on_link(&mut sent[0].1));
    }
    let (node, length) = (sim.node(exit), sent[0].1.len());
    let (link, frame) = node.mesh.receive(&mut node.cx, &mut sent[0].1).unwrap();
    let message = Message::parse(
        message::split(frame).next().unwrap(),
        node.mesh.header_length(),
    )
    .unwrap();
    let Ok(Some(Arrival::AtExit { route, .. })) = node.mesh.forward(&mut node.cx, link, message)
    else {
        panic!()
    };
    (route.unwrap(), length)
}

/// Whether `to` passes on what `from` sends it with `route`. If not, it must send nothing at all.
fn passes(sim: &mut Sim, from: usize, to: usize, route: &Route) -> bool {
    let refused = sim.dropped(to, Dropped::Header);
    let mut sent = sim.provoke(from, |node| {
        node.mesh.send_back(&mut node.cx, route, b"body").unwrap();
    });
    let onward = sim.provoke(to, |node| node.on_link(&mut sent[0].1));
    assert_eq!(
        onward.len() as u64 + sim.dropped(to, Dropped::Header) - refused,
        1
    );
    assert!(
        onward
            .iter()
            .all(|(_, bytes)| bytes.len() == sent[0].1.len())
    );
    !onward.is_empty()
}

/// Sends `route` back from the end of `path`, and tells whether the start of it takes the header.
/// With `altered`, the relay at that place in the path alters that slot before it passes it on.
fn returns(sim: &mut Sim, path: &[usize], route: &Route, altered: Option<(usize, usize)>) -> bool {
    let (&exit, before) = path.split_last().unwrap();
    let mut sent = sim.provoke(exit, |node| {
        node.mesh.send_back(&mut node.cx, route, b"body").unwrap();
    });
    for (place, relay) in before.iter().enumerate().rev() {
        let mut is_taken = false;
        sent = sim.provoke(*relay, |node| {
            let (link, frame) = node.mesh.receive(&mut node.cx, &mut sent[0].1).unwrap();
            let bytes = message::split(frame).next().unwrap();
            if let Some((_, slot)) = altered.filter(|(at, _)| *at == place + 1) {
                bytes[1 + 12 + slot * SLOT_LEN] ^= 1;
            }
            let message = Message::parse(bytes, node.mesh.header_length()).unwrap();
            is_taken = node.mesh.forward(&mut node.cx, link, message).is_ok();
        });
        if !is_taken {
            return false;
        }
    }
    true
}

#[test]
fn the_slots_that_a_middle_relay_can_alter_do_not_show_how_far_the_access_relay_is() {
    for links_ahead in 1..=4 {
        let mut findings = HashSet::new();
        for links_behind in 1..=6 - links_ahead {
            let path: Vec<_> = (0..=links_behind + links_ahead).collect();
            let mut sim = Sim::new(0, &row(path.len()), 7);
            let (route, _) = route_along(&mut sim, &path);
            assert!(returns(&mut sim, &path, &route, None));
            let is_harmless =
                |slot: &usize| returns(&mut sim, &path, &route, Some((links_behind, *slot)));
            findings.insert((0..6).filter(is_harmless).collect::<Vec<_>>());
        }
        assert_eq!(findings.len(), 1, "{findings:?}");
    }
}

#[test]
fn headers_do_not_expire_at_moments_that_belong_to_a_relay() {
    let (mut sim, path) = (Sim::new(0, &row(4), 4), [0, 1, 2, 3]);
    let mut routes = Vec::new();
    for _ in 0..20 {
        routes.push((route_along(&mut sim, &path).0, sim.now));
        sim.run(50);
    }
    sim.run(18_000);
    // The exit keeps each header, and notes when it last worked.
    for _ in 0..700 {
        sim.run(20);
        for (route, worked_at) in &mut routes {
            if returns(&mut sim, &path, route, None) {
                *worked_at = sim.now;
            }
        }
    }
    let moments: HashSet<_> = routes.iter().map(|(_, worked_at)| worked_at).collect();
    assert!(moments.len() > 5, "{moments:?}");
}

#[test]
fn a_change_to_any_bit_stops_at_the_first_relay_whatever_the_hop_count() {
    for relays in 3..=7 {
        let mut sim = Sim::new(0, &row(relays), 7);
        let (route, _) = route_along(&mut sim, &(0..relays).collect::<Vec<_>>());
        assert!(passes(&mut sim, relays - 1, relays - 2, &route));
        for bit in 0..8 * route.header.len() {
            let mut altered = route.clone();
            altered.header[bit / 8] ^= 1 << (bit % 8);
            assert!(
                !passes(&mut sim, relays - 1, relays - 2, &altered),
                "bit {bit}"
            );
        }
    }
}

#[test]
fn an_expired_header_is_dropped() {
    let mut sim = Sim::new(0, &row(4), 4);
    let (route, _) = route_along(&mut sim, &[0, 1, 2, 3]);
    sim.run(ROUTE_LIFETIME - 1000);
    assert!(passes(&mut sim, 3, 2, &route));
    sim.run(1000);
    assert!(!passes(&mut sim, 3, 2, &route));
}

#[test]
fn a_spliced_header_is_dropped() {
    let mut sim = Sim::new(0, &[(0, 1, 1), (1, 2, 1), (2, 3, 1), (4, 1, 1)], 4);
    let (one, other) = (
        route_along(&mut sim, &[0, 1, 2, 3]).0,
        route_along(&mut sim, &[4, 1, 2, 3]).0,
    );
    for cut in (12..one.header.len()).step_by(SLOT_LEN) {
        let header = [&one.header[..cut], &other.header[cut..]].concat();
        assert!(!passes(&mut sim, 3, 2, &Route { header, ..one }));
    }
}

#[test]
fn a_header_from_the_wrong_neighbour_is_dropped() {
    let mut sim = Sim::new(0, &[(0, 1, 1), (1, 2, 1), (1, 3, 1)], 4);
    let (right, wrong) = (
        route_along(&mut sim, &[0, 1, 2]).0,
        route_along(&mut sim, &[0, 1, 3]).0,
    );
    assert!(passes(&mut sim, 2, 1, &right) && passes(&mut sim, 3, 1, &wrong));
    assert!(!passes(
        &mut sim,
        3,
        1,
        &Route {
            link: wrong.link,
            ..right
        }
    ));
}

const MIDDLE: Tag = *b"next";

#[test]
fn a_middle_relay_cannot_splice_even_under_one_nonce() {
    let (keys, mut one, mut other) = (HeaderKeys::new(0), header::fresh(4), header::fresh(4));
    other[..12].copy_from_slice(&one[..12]);
    keys.push(0, &mut one, Hop::Link(1), MIDDLE, 1).unwrap();
    keys.push(0, &mut other, Hop::Link(2), MIDDLE, 1).unwrap();
    let mut spliced = [&one[..12 + SLOT_LEN], &other[12 + SLOT_LEN..]].concat();
    assert_eq!(keys.pop(0, &mut spliced, MIDDLE, false), None);
    assert_eq!(keys.pop(0, &mut one, MIDDLE, false), Some(Hop::Link(1)));
}

#[test]
fn a_key_opens_slots_after_one_rotation_but_not_two() {
    let (mut keys, mut header) = (HeaderKeys::new(0), header::fresh(4));
    keys.push(0, &mut header, Hop::Allocation(9), MIDDLE, 1)
        .unwrap();
    // Opened as at time 0, so that the expiry plays no part.
    keys.tick(KEY_LIFETIME);
    assert_eq!(
        keys.pop(0, &mut header, MIDDLE, false),
        Some(Hop::Allocation(9))
    );
    keys.tick(2 * KEY_LIFETIME);
    assert_eq!(keys.pop(0, &mut header, MIDDLE, false), None);
}

#[test]
fn refreshes_share_nothing_and_their_length_hides_the_hop_count() {
    let mut lengths = HashSet::new();
    for relays in 2..=7 {
        let mut sim = Sim::new(0, &row(relays), 7);
        let routes: Vec<_> = (0..400)
            .map(|_| route_along(&mut sim, &(0..relays).collect::<Vec<_>>()))
            .collect();
        lengths.extend(
            routes
                .iter()
                .map(|(route, length)| (route.header.len(), *length)),
        );
        let mut seen = HashSet::new();
        assert!(
            routes
                .iter()
                .flat_map(|(route, _)| route.header.windows(8))
                .all(|bytes| seen.insert(bytes))
        );
        // Eight standard deviations: no bit is fixed, as a count or an unused slot would be.
        for bit in 0..8 * routes[0].0.header.len() {
            let ones = routes
                .iter()
                .filter(|(route, _)| route.header[bit / 8] >> (bit % 8) & 1 == 1)
                .count();
            assert!((120..=280).contains(&ones), "bit {bit}");
        }
    }
    assert_eq!(Vec::from_iter(lengths), [(132, 170)]);
}

#[test]
fn refreshes_come_at_random_times_even_when_the_path_changes() {
    let mut sim = Sim::new(0, &[(0, 1, 1), (1, 3, 1), (0, 2, 5), (2, 3, 5)], 4);
    Phone::allocated(&mut sim, 0, 3, "joined");
    let mut gaps = HashSet::new();
    for refresh in 0..100 {
        if refresh % 20 == 10 {
            sim.cut = if sim.cut.is_empty() {
                vec![(1, 3)]
            } else {
                Vec::new()
            };
        }
        let due = sim.node(0).access.deadline().unwrap();
        sim.run(due - sim.now - 1);
        assert_eq!(sim.node(0).access.deadline(), Some(due));
        sim.run(1);
        gaps.insert(sim.node(0).access.deadline().unwrap() - due);
    }
    assert!(gaps.len() > 60 && gaps.iter().all(|gap| REFRESH_AFTER.contains(gap)));
    assert!(sim.stats(2).counters.forwarded_out > 0);
}
