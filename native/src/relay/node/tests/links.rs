//! What someone who has recorded a link, or sits in a relay on the way, can do.

use std::collections::HashSet;

use super::phone::{Phone, longest_silence};
use super::sim::{Datagram, Seeded, Sim, identity, ip, network, row};
use crate::relay::config::{Update, tag_of};
use crate::relay::context::{Context, Destination, Dropped};
use crate::relay::crypto::{KeyPair, Secret};
use crate::relay::mesh::link::{ANSWER, FRAME, Link, OFFER, REKEY_AFTER};
use crate::relay::session::{Content, HANDSHAKE, Handshake};

/// A call through relay 1, and all that went over the links since that relay started.
fn recorded() -> (Sim, [Phone; 2], Vec<Datagram>) {
    let mut sim = Sim::new(0, &row(3), 4);
    sim.capture = Some(Vec::new());
    sim.start(1);
    sim.run(2000);
    let phones = Phone::call(&mut sim, [0, 2], 2);
    assert!(longest_silence(&mut sim, &phones, 1000) < 200);
    sim.run(100);
    let capture = sim.capture.take().unwrap();
    let received: Vec<_> = capture
        .into_iter()
        .filter(|datagram| datagram.to == 1)
        .collect();
    assert_eq!(
        received
            .iter()
            .map(|datagram| datagram.bytes[0])
            .collect::<HashSet<_>>(),
        HashSet::from([OFFER, ANSWER, FRAME])
    );
    sim.run(20);
    (sim, phones, received)
}

#[test]
fn replayed_or_altered_datagrams_draw_nothing() {
    let (mut sim, _, recording) = recorded();
    for Datagram { mut bytes, .. } in recording {
        let (mut altered, at, before) = (
            bytes.clone(),
            sim.random.below(bytes.len()),
            sim.dropped(1, Dropped::Link),
        );
        altered[at] ^= 1 << sim.random.below(8);
        assert_eq!(sim.provoke(1, |node| node.on_link(&mut altered)), []);
        assert_eq!(sim.provoke(1, |node| node.on_link(&mut bytes)), []);
        assert_eq!(sim.dropped(1, Dropped::Link), before + 2);
    }
}

#[test]
fn a_frame_that_is_altered_on_its_way_is_dropped_and_does_not_spoil_the_real_one() {
    let mut sim = Sim::new(0, &row(3), 4);
    let mut frame = sim
        .provoke(0, |node| {
            node.mesh
                .send_outward(&mut node.cx, 0, tag_of("r2"), &mut [], b"x")
                .unwrap();
        })
        .remove(0)
        .1;
    for bit in 0..8 * frame.len() {
        let mut altered = frame.clone();
        altered[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(sim.provoke(1, |node| node.on_link(&mut altered)), []);
    }
    assert_eq!(sim.provoke(1, |node| node.on_link(&mut frame)).len(), 1);
}

#[test]
fn a_recording_opens_nothing_after_a_restart_and_does_not_keep_the_link_down() {
    let (mut sim, phones, recording) = recorded();
    sim.start(1);
    for Datagram {
        from, mut bytes, ..
    } in recording.clone()
    {
        for (to, answer) in sim.provoke(1, |node| node.on_link(&mut bytes)) {
            let neighbour = Destination::Neighbour((ip(from), 5000).into());
            assert_eq!(
                (bytes[0], to, answer.len()),
                (OFFER, neighbour, bytes.len())
            );
        }
    }
    let stats = sim.stats(1);
    assert_eq!(
        stats.counters.forwarded_out + stats.counters.forwarded_back,
        0
    );
    assert!(stats.neighbours.iter().all(|(_, up)| !up));
    for _ in 0..100 {
        for Datagram { mut bytes, .. } in recording
            .iter()
            .filter(|datagram| datagram.bytes[0] != FRAME)
            .cloned()
        {
            sim.act(1, |node| node.on_link(&mut bytes));
        }
        sim.run(20);
    }
    assert!(longest_silence(&mut sim, &phones, 1000) < 200);
}

fn link(me: usize, other: usize) -> Link {
    Link::new(&identity(me), &identity(other).keys.public, 4).unwrap()
}

#[test]
fn keys_change_although_the_senders_clock_was_set_back() {
    let (mut sender, mut receiver, mut cx) = (link(0, 1), link(1, 0), Context::default());
    let mut key_numbers = HashSet::new();
    for now in (0..5 * REKEY_AFTER).step_by(200) {
        (cx.now, cx.wall_clock) = (now, if now == 0 { u64::MAX } else { now });
        let offer = sender.offer(&cx, true);
        if let Some(answer) = offer.and_then(|offer| receiver.on_offer(now, &offer).ok()) {
            sender.on_answer(now, &answer).unwrap();
        }
        let mut frame = Vec::new();
        sender.seal(&[], &mut frame).unwrap();
        key_numbers.insert(frame[5]);
        receiver.open(now, &mut frame).unwrap();
    }
    assert_eq!(key_numbers.len(), 3);
}

#[test]
fn no_restart_brings_back_a_key() {
    let (cx, mut first_frames) = (Context::default(), HashSet::new());
    let mut old_answer = Vec::new();
    for _ in 0..20 {
        let (mut sender, mut receiver, mut frame) = (link(0, 1), link(1, 0), Vec::new());
        let offer = sender.offer(&cx, false).unwrap();
        assert_eq!(sender.on_answer(0, &old_answer), None);
        assert_eq!(sender.on_offer(0, &offer), Err(Dropped::Link));
        old_answer = receiver.on_offer(0, &offer).unwrap();
        sender.on_answer(0, &old_answer).unwrap();
        // A second copy would start the nonces anew.
        assert_eq!(sender.on_answer(0, &old_answer), None);
        sender.seal(&[0; 16], &mut frame).unwrap();
        assert!(first_frames.insert(frame));
    }
}

#[test]
fn a_link_needs_both_ends_to_list_it_alike() {
    for (links, longest_path) in [(&[(0, 1, 1)][..], 4), (&row(3), 5)] {
        let mut sim = Sim::new(0, &row(3), 4);
        let update = Update {
            network: Some(network(links, longest_path)),
            ..Update::default()
        };
        sim.node(1).update(update).unwrap();
        sim.run(3000);
        assert_eq!(sim.stats(2).neighbours, [("r1".into(), false)]);
    }
}

#[test]
fn the_window_takes_each_counter_once_in_any_order() {
    for seed in 0..20 {
        let (mut random, secret) = (Seeded(seed), Secret::new("test", &[]));
        let (mut sealer, mut opener) = (secret.sealer("a"), secret.opener("a"));
        let mut messages = vec![Vec::new(); 6000];
        for out in &mut messages {
            sealer.seal(&[], &[], out).unwrap();
        }
        let (mut taken, mut newest) = (HashSet::new(), 0);
        for step in 0..4000 {
            let counter = step + random.below(if step % 500 == 0 { 2000 } else { 100 });
            let accepted = opener.open(&[], &mut messages[counter].clone()).is_some();
            let is_new = taken.insert(counter);
            assert!(
                accepted == is_new || is_new && counter + 960 < newest,
                "seed {seed}"
            );
            newest = newest.max(counter);
        }
    }
}

#[test]
fn a_replayed_request_gets_other_keys_and_no_longer_a_reply_and_soon_lapses() {
    let mut sim = Sim::new(0, &row(1), 4);
    let (fresh, header) = (KeyPair::generate(), sim.node(0).mesh.fresh_header());
    let handshake = Handshake::at_access(&fresh, &identity(0).keys.public).unwrap();
    let mut request = [&[HANDSHAKE], &fresh.public[..]].concat();
    let content = Content::Request {
        outside: false,
        family: 0,
    };
    content
        .seal(
            &mut handshake.first_secret().sealer("outward"),
            &header[..12],
            &mut request,
        )
        .unwrap();
    let replay = |sim: &mut Sim| {
        let (node, route) = (
            sim.node(0),
            crate::relay::mesh::Route {
                link: 0,
                header: header.clone(),
            },
        );
        let outcome = node.exit.on_outward(
            &mut node.cx,
            &mut node.mesh,
            Some(route),
            &mut request.clone(),
        );
        outcome.map(|()| {
            node.mesh
                .local
                .pop_front()
                .unwrap()
                .split_off(1 + header.len())
        })
    };
    let first = replay(&mut sim).unwrap();
    assert_eq!(first.len(), request.len());
    assert_eq!(replay(&mut sim), Err(Dropped::Session));
    sim.run(6000);
    assert_eq!(sim.stats(0).exit_sessions, 0);
    assert_ne!(replay(&mut sim).unwrap()[1..33], first[1..33]);
}

#[test]
fn what_reaches_the_exit_is_alike_from_any_access_relay() {
    use crate::relay::mesh::message::split;
    let mut sim = Sim::new(0, &[(0, 1, 1), (1, 2, 1), (2, 3, 1), (4, 2, 1)], 4);
    let mut seen = HashSet::new();
    let paths: [&[usize]; 4] = [&[0, 1, 2], &[0, 1, 2], &[4, 2], &[2]];
    let shapes = paths.map(|path| {
        let mut phone = Phone::new(&mut sim, path[0], 3, "joined");
        let now = sim.now;
        phone.nonce = sim.node(path[0]).access.auth.nonce(now, phone.client);
        let request = phone.signed(
            turn_types::message::ALLOCATE,
            1.into(),
            &[&super::phone::UDP()],
        );
        let mut sent = sim.provoke(path[0], |node| node.on_client(phone.client, &request));
        for relay in &path[1..] {
            sent = sim.provoke(*relay, |node| node.on_link(&mut sent[0].1));
        }
        let exit = sim.node(3);
        let message = split(exit.mesh.receive(&mut exit.cx, &mut sent[0].1).unwrap().1)
            .next()
            .unwrap()
            .to_vec();
        // Beyond the message's head, only the body's type and a counter at 0 are not random.
        assert!(
            message[6..]
                .windows(12)
                .all(|bytes| seen.insert(bytes.to_vec()))
        );
        (message[..6].to_vec(), message.len())
    });
    assert!(shapes.iter().all(|shape| *shape == shapes[0]));
}
