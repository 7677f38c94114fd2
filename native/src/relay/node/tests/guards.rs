//! Reflection, amplification and the exit's peers. No address here is ever sent to.

use std::net::SocketAddr;

use turn_types::message::ALLOCATE;
use turn_types::stun::message::{BINDING, MessageClass};

use super::phone::{Phone, UDP, error_of};
use super::sim::{Sim, ip, row};
use crate::relay::access::wire::{encode, frame_length};
use crate::relay::config::tag_of;
use crate::relay::context::{Client, Destination, Dropped, Via};
use crate::relay::exit::guard::{Guard, Verdict};
use crate::relay::limits::CHALLENGES;

fn at(text: &str) -> SocketAddr {
    text.parse().unwrap()
}

fn binding(class: MessageClass) -> Vec<u8> {
    encode(class, BINDING, 1.into(), &[], None).unwrap()
}

#[test]
fn the_guard_refuses_all_but_public_and_listed_peers() {
    let mut guard = Guard {
        listed: Vec::new(),
        own: vec![at("11.0.0.1:3478")],
        relays: vec![at("11.0.0.2:5000")],
    };
    let listable = "127.0.0.1 127.255.0.9 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1 100.64.0.1 \
        0.1.2.3 192.0.0.8 198.19.0.1 240.0.0.1 11.0.0.1 [::1] [fe80::1] [fd00::1] [fec0::1] [::ffff:127.0.0.1] \
        [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::] [2001::1] [2001:db8::1]";
    let listable = listable
        .split_whitespace()
        .map(|host| at(&format!("{host}:4000")));
    let never = [
        "0.0.0.0:9",
        "[::]:9",
        "224.0.0.1:9",
        "[ff02::1]:9",
        "[::ffff:224.0.0.1]:9",
        "255.255.255.255:9",
        "11.0.0.3:0",
        "11.0.0.1:3478",
        "127.0.0.1:3478",
        "11.0.0.2:5000",
        "[::ffff:11.0.0.2]:5000",
    ];
    for peer in listable.clone().chain(never.map(at)) {
        assert_eq!(guard.judge(peer), Verdict::Refused, "{peer}");
    }
    for peer in [
        "11.0.0.2:4000",
        "172.32.0.1:1",
        "100.128.0.1:1",
        "[2a00::1]:4000",
        "[::ffff:11.0.0.3]:4000",
    ] {
        assert_eq!(guard.judge(at(peer)), Verdict::Public, "{peer}");
    }
    guard.listed = vec!["0.0.0.0/0".parse().unwrap(), "::/0".parse().unwrap()];
    assert!(
        listable
            .into_iter()
            .all(|peer| guard.judge(peer) == Verdict::Listed)
    );
    assert!(
        never
            .into_iter()
            .all(|peer| guard.judge(at(peer)) == Verdict::Refused)
    );
}

#[test]
fn a_peer_gets_only_a_little_stun_until_it_answers_and_after_it_stops() {
    let (mut sim, peer) = (Sim::new(0, &row(1), 4), at("13.0.0.1:4000"));
    let mut phone = Phone::allocated(&mut sim, 0, 0, "outside");
    phone.bind(&mut sim, peer).unwrap();
    let from_peer = |sim: &mut Sim, from, packet: &[u8]| {
        sim.act(0, |node| node.on_peer(phone.relayed.port(), from, packet));
    };
    let media_passes = |sim: &mut Sim| {
        phone.say(sim, &[0x80; 200]);
        sim.to_peers
            .drain(..)
            .any(|sent| sent == (peer, vec![0x80; 200]))
    };
    (0..100).for_each(|_| phone.say(&mut sim, &binding(MessageClass::Request)));
    assert_eq!(sim.to_peers.len(), 20);
    assert!(!media_passes(&mut sim));

    from_peer(&mut sim, peer, b"an error from some other service");
    from_peer(
        &mut sim,
        at("13.0.0.1:4001"),
        &binding(MessageClass::Success),
    );
    from_peer(
        &mut sim,
        at("13.0.0.2:4000"),
        &binding(MessageClass::Success),
    );
    assert!(!media_passes(&mut sim));
    assert_eq!(sim.dropped(0, Dropped::Permission), 1);
    from_peer(&mut sim, peer, &binding(MessageClass::Success));
    assert!(media_passes(&mut sim));
    sim.run(30_000);
    assert!(!media_passes(&mut sim));
}

#[test]
fn nothing_leaves_the_exit_for_a_refused_peer_or_from_a_joined_allocation() {
    let mut sim = Sim::new(0, &row(2), 4);
    for (reach, peer) in [
        ("outside", at("10.0.0.1:4000")),
        ("outside", (ip(0), 5000).into()),
        ("joined", at("13.0.0.1:4000")),
    ] {
        let mut phone = Phone::allocated(&mut sim, 0, 1, reach);
        phone.bind(&mut sim, peer).unwrap();
        sim.run(50);
        phone.say(&mut sim, &binding(MessageClass::Request));
        sim.run(50);
    }
    assert_eq!((sim.dropped(1, Dropped::Peer), sim.to_peers.len()), (3, 0));
}

#[test]
fn an_allocation_is_held_to_its_rate_in_each_direction() {
    let mut sim = Sim::new(0, &row(1), 4);
    let [a, b] = Phone::call(&mut sim, [0, 0], 0);
    let mut c = Phone::allocated(&mut sim, 0, 0, "joined");
    c.bind(&mut sim, b.relayed).unwrap();
    for phone in [&a, &c] {
        (0..1500).for_each(|_| phone.say(&mut sim, &[0; 1000]));
    }
    assert_eq!(
        (
            sim.stats(0).counters.from_clients,
            sim.to_clients[&b.client].len()
        ),
        (2000, 1000)
    );
}

#[test]
fn forged_requests_draw_only_a_trickle_of_challenges_and_leave_no_state() {
    let mut sim = Sim::new(0, &row(1), 4);
    let allocate = encode(MessageClass::Request, ALLOCATE, 1.into(), &[&UDP()], None).unwrap();
    let mut challenges = 0;
    for n in 0..10_000u16 {
        let client = Client {
            via: Via::Udp(0),
            address: ([13, 0, 0, n.to_be_bytes()[1]], n).into(),
        };
        assert_eq!(
            sim.provoke(0, |node| node
                .on_client(client, &binding(MessageClass::Request))),
            []
        );
        for (_, challenge) in sim.provoke(0, |node| node.on_client(client, &allocate)) {
            assert_eq!((error_of(&challenge), challenge.len()), (Some(401), 52));
            challenges += 1;
        }
        sim.now += 1;
    }
    assert_eq!(
        challenges,
        CHALLENGES.site.burst + 10 * CHALLENGES.site.per_second - 1
    );
    assert_eq!(sim.stats(0).allocations, 0);
}

#[test]
fn a_credential_cannot_allocate_for_an_address_that_has_not_answered() {
    let mut sim = Sim::new(0, &row(1), 4);
    let phone = Phone::allocated(&mut sim, 0, 0, "joined");
    let (victim, request) = (
        Client {
            address: at("13.0.0.1:4000"),
            ..phone.client
        },
        phone.signed(ALLOCATE, 1.into(), &[&UDP()]),
    );
    let sent = sim.provoke(0, |node| node.on_client(victim, &request));
    assert!(
        sent.len() == 1 && error_of(&sent[0].1) == Some(438) && sent[0].1.len() < request.len()
    );
    assert_eq!(sim.stats(0).allocations, 1);
}

#[test]
fn no_input_makes_a_relay_panic_or_send_more_than_one_packet() {
    let mut sim = Sim::new(1, &row(3), 4);
    let [phone, _] = Phone::call(&mut sim, [0, 0], 2);
    let id = 1.into();
    let (peer, data) = (
        turn_types::attribute::XorPeerAddress::new(phone.relayed, id),
        turn_types::attribute::Data::new(b"data"),
    );
    let samples = [
        phone.signed(ALLOCATE, id, &[&UDP()]),
        phone.signed(turn_types::message::CREATE_PERMISSION, id, &[&peer]),
        encode(
            MessageClass::Indication,
            turn_types::message::SEND,
            id,
            &[&peer, &data],
            None,
        )
        .unwrap(),
        vec![0x40, 0, 0, 4, 1, 2, 3, 4],
        [&[2, 1][..], &tag_of("r2"), &[0; 150]].concat(),
        [&[1, 0][..], &tag_of("r1"), &[1; 50]].concat(),
        vec![4; 150],
        vec![0; 20],
    ];
    for _ in 0..100_000 {
        let mut input = samples[sim.random.below(samples.len())].clone();
        for _ in 0..=sim.random.below(3) {
            let (at, most) = (
                sim.random.below(input.len()),
                [4, 40, 256][sim.random.below(3)],
            );
            input[at] = sim.random.below(most).try_into().unwrap();
        }
        if sim.random.below(4) == 0 {
            input.resize(sim.random.below(200), 0);
        }
        let _ = frame_length(&input);
        let sent = sim.provoke(0, |node| node.on_client(phone.client, &input));
        assert!(
            sent.iter()
                .filter(|(to, _)| matches!(to, Destination::Client(_)))
                .count()
                <= 1
        );
        assert_eq!(sim.provoke(1, |node| node.on_link(&mut input.clone())), []);
        assert_eq!(
            sim.provoke(2, |node| node.on_peer(20_000, at("13.0.0.1:4000"), &input)),
            []
        );
        // As from a neighbour that has turned bad, and so holds the link's key.
        let length = input.len();
        let sent = sim.provoke(1, |node| {
            let _ = node.dispatch(1, &mut input);
        });
        assert!(sent.len() <= 1 && sent.iter().all(|(_, frame)| frame.len() <= length + 28));
    }
}
