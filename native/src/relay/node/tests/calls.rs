use super::phone::{Phone, longest_silence};
use super::sim::{Links, Seeded, Sim, id, network, row};
use crate::relay::config::{Update, tag_of};
use crate::relay::context::Dropped;
use crate::relay::mesh::header::KEY_LIFETIME;
use crate::relay::mesh::link::REKEY_AFTER;
use crate::relay::mesh::neighbour::LINK_MTU;
use crate::relay::mesh::paths::Paths;
use crate::relay::session::SILENCE;

/// From 0 to 3 the cheapest way is by 1 and 2. Relay 4 is a way around 2, and 5 around both.
const LADDER: &Links = &[
    (0, 1, 1),
    (1, 2, 1),
    (2, 3, 1),
    (1, 4, 5),
    (4, 3, 5),
    (0, 5, 20),
    (5, 3, 20),
];

#[test]
fn a_video_packet_crosses_every_length_of_path_whole_and_unread() {
    for relays in 1..=7 {
        let mut sim = Sim::new(0, &row(relays), 7);
        let phones = Phone::call(&mut sim, [0, 0], relays - 1);
        sim.capture = Some(Vec::new());
        let video = sim.random.bytes(1251);
        (0..3).for_each(|_| phones[0].say(&mut sim, &video));
        sim.run(300);
        assert_eq!(phones[1].heard(&mut sim), [&video[..]; 3]);
        for datagram in sim.capture.unwrap() {
            assert!(datagram.bytes.len() <= LINK_MTU);
            assert!(
                !datagram
                    .bytes
                    .windows(16)
                    .any(|bytes| bytes == &video[..16])
            );
        }
    }
}

#[test]
fn a_dead_middle_relay_costs_under_two_seconds() {
    for seed in 0..40 {
        let mut sim = Sim::new(seed, LADDER, 4);
        let phones = Phone::call(&mut sim, [0, 3], 3);
        assert!(longest_silence(&mut sim, &phones, 500 + 13 * seed) < 200);
        sim.nodes[if seed % 2 == 0 { 1 } else { 2 }] = None;
        assert!(
            (500..2000).contains(&longest_silence(&mut sim, &phones, 4000)),
            "seed {seed}"
        );
    }
}

#[test]
fn a_restarted_middle_relay_costs_under_two_seconds() {
    for seed in 0..40 {
        let mut sim = Sim::new(seed, &row(4), 4);
        let phones = Phone::call(&mut sim, [0, 3], 3);
        sim.run(37 * seed);
        sim.start(if seed % 2 == 0 { 1 } else { 2 });
        assert!(
            longest_silence(&mut sim, &phones, 4000) < 2000,
            "seed {seed}"
        );
    }
}

#[test]
fn a_call_outlives_dead_and_restarted_relays_on_lossy_links() {
    for seed in 0..20 {
        let mut sim = Sim::new(seed, LADDER, 4);
        let phones = Phone::call(&mut sim, [0, 3], 3);
        sim.loss_percent = 5;
        sim.nodes[2] = None;
        // Each lost refresh adds to the silence, so the bound is loose.
        assert!(
            longest_silence(&mut sim, &phones, 8000) < 6000,
            "seed {seed}"
        );
        sim.start(1);
        assert!(
            longest_silence(&mut sim, &phones, 8000) < 6000,
            "seed {seed}"
        );
    }
}

#[test]
fn a_link_that_fails_one_way_is_avoided_until_it_is_back() {
    for cut in [(2, 3), (3, 2)] {
        let mut sim = Sim::new(0, LADDER, 4);
        let phones = Phone::call(&mut sim, [0, 3], 3);
        sim.cut.push(cut);
        assert!(longest_silence(&mut sim, &phones, 4000) < 2000);
        assert!(sim.stats(0).paths.contains(&[1, 4, 3].map(id).into()));
        sim.cut.clear();
        assert!(longest_silence(&mut sim, &phones, 4000) < 200);
        assert!(sim.stats(0).paths.contains(&[1, 2, 3].map(id).into()));
    }
}

#[test]
fn new_keys_and_a_new_network_cost_no_packet() {
    let mut sim = Sim::new(0, &row(4), 4);
    let phones = Phone::call(&mut sim, [0, 0], 3);
    let packets = (REKEY_AFTER + KEY_LIFETIME) / 20;
    for packet in 0..packets {
        if packet == 100 {
            for relay in 0..4 {
                let update = Update {
                    network: Some(network(LADDER, 4)),
                    ..Update::default()
                };
                sim.node(relay).update(update).unwrap();
            }
            sim.nodes.extend([None, None]);
        }
        phones[0].say(&mut sim, b"sound");
        sim.run(20);
    }
    sim.run(200);
    assert_eq!(phones[1].heard(&mut sim).len() as u64, packets);
}

#[test]
fn each_end_forgets_a_call_whose_other_end_is_gone() {
    for (dead, alive) in [(0, 2), (2, 0)] {
        let mut sim = Sim::new(0, &row(3), 4);
        Phone::allocated(&mut sim, 0, 2, "outside");
        sim.run(2 * SILENCE);
        assert_eq!(
            (sim.stats(0).allocations, sim.stats(2).outside_ports),
            (1, 1)
        );
        sim.nodes[dead] = None;
        sim.run(SILENCE + 1100);
        let stats = sim.stats(alive);
        assert_eq!(
            (stats.allocations, stats.exit_sessions, stats.outside_ports),
            (0, 0, 0)
        );
    }
}

#[test]
fn an_exit_beyond_the_longest_path_is_refused_within_two_seconds() {
    let mut sim = Sim::new(0, &row(5), 4);
    let start = sim.now;
    assert_eq!(
        Phone::new(&mut sim, 0, 4, "joined").allocate(&mut sim),
        Err(500)
    );
    assert!(sim.now - start <= 2000);
    Phone::allocated(&mut sim, 0, 3, "joined");
}

#[test]
fn relays_that_disagree_on_the_network_do_not_loop() {
    // Each relay of the ring 0, 1, 2 believes that only the next one has a cheap link to relay 3.
    let ring = [(0, 1, 1), (1, 2, 1), (2, 0, 1)];
    let mut sim = Sim::new(
        0,
        &[&ring[..], &[(0, 3, 99), (1, 3, 99), (2, 3, 99)]].concat(),
        7,
    );
    for relay in 0..3 {
        let spokes = [0, 1, 2].map(|n| (n, 3, if n == (relay + 1) % 3 { 1 } else { 99 }));
        let update = Update {
            network: Some(network(&[ring, spokes].concat(), 7)),
            ..Update::default()
        };
        sim.node(relay).update(update).unwrap();
    }
    sim.act(0, |node| {
        node.mesh
            .send_outward(&mut node.cx, 0, tag_of("r3"), &mut [], b"x")
            .unwrap();
    });
    sim.run(1000);
    assert_eq!(
        (0..3)
            .map(|relay| sim.stats(relay).counters.forwarded_out)
            .sum::<u64>(),
        1
    );
    assert_eq!(sim.dropped(3, Dropped::Malformed), 1);
}

fn cheapest(links: &Links, from: usize, to: usize, most_links: u8) -> Option<u32> {
    let onward = |&(a, b, cost): &(usize, usize, u32)| {
        let next = [(a, b), (b, a)]
            .into_iter()
            .find(|(start, _)| *start == from)?
            .1;
        Some(cost + cheapest(links, next, to, most_links.checked_sub(1)?)?)
    };
    if from == to {
        Some(0)
    } else {
        links.iter().filter_map(onward).min()
    }
}

#[test]
fn paths_are_as_cheap_as_a_search_of_all_finds() {
    for seed in 0..100 {
        let mut random = Seeded(seed);
        let pairs = (0..7).flat_map(|a| (0..a).map(move |b| (a, b)));
        let links: Vec<_> = pairs
            .map(|(a, b)| (a, b, u32::try_from(random.below(60)).unwrap() + 1))
            .filter(|link| link.2 < 25)
            .collect();
        let network = network(&links, 5);
        let paths = Paths::new(&network, tag_of("r0"), |_| false);
        for (to, most_links) in (0..7).flat_map(|to| (0..5).map(move |most| (to, most))) {
            let cost = paths.to(tag_of(&id(to)), most_links).map(|path| {
                assert!(path.len() <= most_links.into());
                let stops = [&[tag_of("r0")], path].concat();
                stops
                    .windows(2)
                    .map(|ends| network.costs[&[ends[0].min(ends[1]), ends[0].max(ends[1])]])
                    .sum()
            });
            assert_eq!(cost, cheapest(&links, 0, to, most_links), "seed {seed}");
        }
    }
}
