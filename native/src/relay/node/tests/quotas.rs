//! One party cannot use up what all need.

use std::net::IpAddr;

use turn_types::message::ALLOCATE;
use turn_types::stun::message::{BINDING, MessageClass};

use super::phone::{Phone, UDP, grant_at, longest_silence};
use super::sim::{Sim, id, row};
use crate::relay::access::auth::integrity_key;
use crate::relay::access::grant::Grant;
use crate::relay::access::wire::encode;
use crate::relay::config::{Foreign, Limits, tag_of};
use crate::relay::limits::{CHALLENGES, NEW_ALLOCATIONS};

/// With a new credential and a new port.
fn phone_at(sim: &mut Sim, address: &str, grant: Grant) -> Phone {
    let mut phone = Phone::with(sim, 0, grant);
    let port = u16::try_from(sim.random.below(60_000)).unwrap();
    phone.client.address = (address.parse::<IpAddr>().unwrap(), port).into();
    phone
}

fn allocated_at(sim: &mut Sim, address: &str, grant: Grant) -> Result<Phone, u16> {
    let mut phone = phone_at(sim, address, grant);
    sim.run(10);
    phone.allocate(sim).map(|()| phone)
}

fn member_of(pool_size: u16, member: u8) -> Grant {
    Grant {
        pool_size,
        member: [member; 8],
        ..grant_at(0)
    }
}

fn join(sim: &mut Sim, mut phones: [Phone; 2]) -> [Phone; 2] {
    let [a, b] = phones.each_ref().map(|phone| phone.relayed);
    phones[0].bind(sim, b).unwrap();
    phones[1].bind(sim, a).unwrap();
    assert!(longest_silence(sim, &phones, 200) < 100);
    phones
}

fn lives(sim: &mut Sim, phone: &Phone) -> bool {
    sim.node(0).serves(phone.client)
}

#[test]
fn a_relay_and_an_exit_hold_no_more_than_their_limit() {
    let mut sim = Sim::new(0, &row(2), 4);
    sim.limits = Limits {
        allocations: 3,
        ..sim.limits
    };
    (0..2).for_each(|relay| sim.start(relay));
    sim.run(1000);
    let mut held = [(); 3].map(|()| allocated_at(&mut sim, "12.0.0.1", grant_at(0)).unwrap());
    assert_eq!(
        Phone::new(&mut sim, 1, 0, "joined").allocate(&mut sim),
        Err(508)
    );
    held[0].refresh(&mut sim, 0).unwrap();
    Phone::allocated(&mut sim, 1, 0, "joined");

    // The access relay is full after the first, so the pool that holds most gives way.
    for _ in 0..2 {
        Phone::allocated(&mut sim, 0, 1, "joined");
    }
    assert_eq!(sim.stats(0).allocations, 3);
    assert_eq!(
        held.map(|phone| lives(&mut sim, &phone)),
        [false, false, true]
    );
}

#[test]
fn a_user_holds_no_more_than_their_pool_and_their_address_has_no_quota() {
    let mut sim = Sim::new(0, &row(1), 4);
    let greedy = member_of(4, 1);
    let call = [(); 2].map(|()| allocated_at(&mut sim, "12.0.0.1", greedy).unwrap());
    let call = join(&mut sim, call);
    let abandoned: Vec<_> = (0..20)
        .map(|_| allocated_at(&mut sim, "12.0.0.1", greedy).unwrap())
        .collect();
    assert_eq!(sim.stats(0).allocations, 4);
    assert!(call.iter().all(|phone| lives(&mut sim, phone)));

    // With all four in use, it is the newcomer that is refused.
    let latest = abandoned.into_iter().skip(18).collect::<Vec<_>>();
    join(&mut sim, latest.try_into().ok().unwrap());
    assert_eq!(allocated_at(&mut sim, "12.0.0.1", greedy).err(), Some(486));

    for port in 0..600 {
        let mut colleague = phone_at(&mut sim, "12.0.0.1", grant_at(0));
        colleague.client.address.set_port(60_000 + port);
        sim.run(25);
        colleague.allocate(&mut sim).unwrap();
    }
}

#[test]
fn in_a_full_pool_the_link_and_the_network_that_hold_most_give_way() {
    const SIZE: u16 = 40;
    let (helpline, other_link) = (member_of(SIZE, 1), member_of(SIZE, 2));
    let addresses: [fn(u16) -> String; 3] = [
        |_| "13.0.0.1".into(),
        |n| format!("13.0.0.{n}"),
        |n| format!("2a00:0:0:{n}::1"),
    ];
    let floods = addresses.map(|address| (helpline, address));
    let from_everywhere: (_, fn(u16) -> String) = (other_link, |n| format!("13.0.{n}.1"));
    for (link, address) in floods.into_iter().chain([from_everywhere]) {
        let mut sim = Sim::new(0, &row(1), 4);
        // Its allocations talk to each other, so that none is idle.
        let flood = |sim: &mut Sim| {
            for n in 0..SIZE {
                let pair = [n, n + 100].map(|n| allocated_at(sim, &address(n), link));
                if let [Ok(a), Ok(b)] = pair
                    && lives(sim, &a)
                {
                    join(sim, [a, b]);
                }
            }
        };
        flood(&mut sim);
        assert_eq!(sim.stats(0).allocations, usize::from(SIZE));
        let guests: Vec<_> = (0..15)
            .map(|n| allocated_at(&mut sim, &format!("12.0.{n}.1"), helpline).unwrap())
            .collect();
        flood(&mut sim);
        assert!(guests.iter().all(|guest| lives(&mut sim, guest)));
        assert_eq!(sim.stats(0).allocations, usize::from(SIZE));
    }
}

#[test]
fn clients_that_leave_before_the_reply_keep_no_port_from_a_newcomer() {
    let mut sim = Sim::new(0, &row(2), 4);
    sim.run(1000);
    // The exit has two ports.
    for _ in 0..2 {
        let mut leaver = Phone::allocated(&mut sim, 0, 1, "outside");
        leaver.refresh(&mut sim, 0).unwrap();
        sim.run(100);
        let request = leaver.signed(ALLOCATE, 7.into(), &[&UDP()]);
        sim.act(0, |node| {
            node.on_client(leaver.client, &request);
            node.on_disconnect(leaver.client);
        });
        sim.run(200);
    }
    assert_eq!(sim.stats(0).allocations, 0);
    assert_eq!(sim.stats(1).outside_ports, 2);
    Phone::allocated(&mut sim, 0, 1, "outside");
}

#[test]
fn a_borrower_leaves_room_for_the_lender_and_for_another_borrower() {
    // Relay 0 is the exit, 1 its own domain's access relay, and 2 and 3 are of other domains.
    let mut sim = Sim::new(0, &[(0, 1, 1), (0, 2, 1), (0, 3, 1)], 4);
    for relay in [2, 3] {
        let tag = tag_of(&id(relay));
        sim.network.foreign.insert(tag, Foreign::Borrower);
    }
    sim.limits.allocations = 16;
    sim.start(0);
    sim.run(2000);
    let mut takes = |access, reach| {
        let allocates = |_: &u8| {
            Phone::new(&mut sim, access, 0, reach)
                .allocate(&mut sim)
                .is_ok()
        };
        (0..20).filter(allocates).count()
    };
    // The exit has two ports.
    assert_eq!([takes(2, "outside"), takes(1, "outside")], [1, 1]);
    assert_eq!([2, 3, 1].map(|access| takes(access, "joined")), [3, 4, 7]);
}

/// Whether a new allocation succeeds at once, for all of a few neighbours of 12.0.0.1 but one:
/// one in 4,096 shares its bucket.
fn neighbours_allocate(sim: &mut Sim) -> bool {
    let request = encode(MessageClass::Request, ALLOCATE, 1.into(), &[&UDP()], None).unwrap();
    let allocates = |host: &u8| {
        let mut phone = phone_at(sim, &format!("12.0.0.{host}"), grant_at(0));
        let challenges = sim.provoke(0, |node| node.on_client(phone.client, &request));
        challenges.len() == 1 && phone.allocate(sim).is_ok()
    };
    (2..6).filter(allocates).count() >= 3
}

#[test]
fn wrong_credentials_from_one_address_do_not_keep_its_neighbours_out() {
    let mut sim = Sim::new(0, &row(1), 4);
    let mut guesser = phone_at(&mut sim, "12.0.0.1", grant_at(0));
    guesser.key = integrity_key("a guess at the secret", &guesser.username);
    assert_eq!(guesser.allocate(&mut sim), Err(401));
    let guess = guesser.signed(ALLOCATE, 1.into(), &[&UDP()]);
    for _ in 0..10_000 {
        guesser.transmit(&mut sim, &guess);
        sim.run(1);
    }
    assert_eq!(sim.stats(0).counters.auth_failures, 10_001);
    assert!(neighbours_allocate(&mut sim));
}

#[test]
fn one_credential_cannot_use_up_the_rate_of_new_allocations_at_its_address() {
    let mut sim = Sim::new(0, &row(1), 4);
    let mut phone = phone_at(&mut sim, "12.0.0.1", grant_at(0));
    for _ in 0..NEW_ALLOCATIONS.all.burst {
        if phone.allocate(&mut sim).is_ok() {
            phone.refresh(&mut sim, 0).unwrap();
        }
    }
    let granted = sim.stats(0).counters.allocations_granted;
    assert_eq!(granted, sim.limits.allocations_per_credential as u64);
    phone_at(&mut sim, "12.0.0.1", grant_at(0))
        .allocate(&mut sim)
        .unwrap();
}

#[test]
fn one_address_cannot_use_up_the_rate_of_new_allocations() {
    let mut sim = Sim::new(0, &row(1), 4);
    sim.limits.allocations_per_credential = usize::MAX;
    sim.start(0);
    let mut phone = phone_at(&mut sim, "12.0.0.1", grant_at(0));
    for _ in 0..NEW_ALLOCATIONS.all.burst {
        if phone.allocate(&mut sim).is_ok() {
            phone.refresh(&mut sim, 0).unwrap();
        }
    }
    assert_eq!(
        sim.stats(0).counters.allocations_granted,
        NEW_ALLOCATIONS.subscriber.burst
    );
    assert!(neighbours_allocate(&mut sim));
}

#[test]
fn requests_forged_in_its_name_do_not_keep_a_call_from_its_next_nonce() {
    let mut sim = Sim::new(0, &row(1), 4);
    let mut phone = Phone::allocated(&mut sim, 0, 0, "joined");
    for method in [BINDING, ALLOCATE] {
        let forged = encode(MessageClass::Request, method, 1.into(), &[], None).unwrap();
        for _ in 0..CHALLENGES.all.burst {
            sim.provoke(0, |node| node.on_client(phone.client, &forged));
        }
    }
    phone.nonce = "stale".into();
    assert_eq!(phone.refresh(&mut sim, 600), Ok(()));
}
