use turn_types::AddressFamily;
use turn_types::attribute::{
    RequestedAddressFamily, RequestedTransport, ReservationToken, XorRelayedAddress,
};
use turn_types::message::ALLOCATE;
use turn_types::stun::attribute::{AttributeWrite, XorMappedAddress};
use turn_types::stun::message::Message;

use super::phone::{Phone, UDP, grant_at, longest_silence};
use super::sim::{EPOCH, SECRET, Sim, ip, row};
use crate::relay::access::auth::integrity_key;
use crate::relay::config::Update;
use crate::relay::limits::LONGEST_ALLOCATION;

#[test]
fn only_a_live_credential_of_a_known_home_allocates() {
    const OTHER: &str = "the secret of another home";
    let mut sim = Sim::new(0, &row(1), 4);
    let sealed = |exit, secret| grant_at(exit).seal(secret);
    for (expiry, rest, secret, outcome) in [
        (EPOCH + 60, sealed(0, SECRET), SECRET, Ok(())),
        (EPOCH + 60, sealed(0, SECRET), OTHER, Err(401)),
        (EPOCH + 60, sealed(0, OTHER), SECRET, Err(401)),
        (EPOCH, sealed(0, SECRET), SECRET, Err(401)),
        (EPOCH + 26 * 3600, sealed(0, SECRET), SECRET, Err(401)),
        (EPOCH + 60, "r0:joined:x".into(), SECRET, Err(401)),
        (EPOCH + 60, sealed(9, SECRET), SECRET, Err(500)),
    ] {
        let username = format!("{expiry}:{rest}");
        let mut phone = Phone {
            key: integrity_key(secret, &username),
            username,
            ..Phone::new(&mut sim, 0, 0, "")
        };
        assert_eq!(phone.allocate(&mut sim), outcome, "{expiry}:{rest}");
    }
}

#[test]
fn credentials_expire_by_the_homes_clock_whatever_the_relays_own_shows() {
    for home_time in [EPOCH - 86_400, EPOCH + 30 * 86_400] {
        let mut sim = Sim::new(0, &row(1), 4);
        let update = Update {
            home_time: Some(home_time * 1000),
            ..Update::default()
        };
        sim.node(0).update(update).unwrap();
        for (wait, outcome) in [(0, Ok(())), (119_000, Ok(())), (1000, Err(401))] {
            sim.run(wait);
            let username = format!("{}:{}", home_time + 120, grant_at(0).seal(SECRET));
            let mut phone = Phone {
                key: integrity_key(SECRET, &username),
                username,
                ..Phone::new(&mut sim, 0, 0, "")
            };
            assert_eq!(phone.allocate(&mut sim), outcome);
        }
    }
}

#[test]
fn a_call_outlasts_its_credential_for_twelve_hours() {
    let mut sim = Sim::new(0, &row(1), 4);
    let mut phones = Phone::call(&mut sim, [0, 0], 0);
    let end = sim.now + LONGEST_ALLOCATION;
    while sim.now + 250_000 < end {
        sim.run(240_000);
        for (own, other) in [(0, 1), (1, 0)] {
            let peer = phones[other].relayed;
            phones[own].refresh(&mut sim, 3600).unwrap();
            phones[own].bind(&mut sim, peer).unwrap();
        }
        assert!(longest_silence(&mut sim, &phones, 100) <= 20);
    }
    sim.run(end - sim.now);
    assert_eq!(
        (sim.stats(0).allocations, sim.stats(0).exit_sessions),
        (0, 0)
    );
    assert_eq!(phones[0].allocate(&mut sim), Err(401));
}

#[test]
fn a_permission_and_then_an_allocation_lapse_unless_refreshed() {
    let mut sim = Sim::new(0, &row(1), 4);
    let mut phones = Phone::call(&mut sim, [0, 0], 0);
    sim.run(299_000);
    let peer = phones[1].relayed;
    phones[0].bind(&mut sim, peer).unwrap();
    sim.run(2000);
    assert_eq!(longest_silence(&mut sim, &phones, 1000), 1000);
    assert_eq!(sim.stats(0).counters.to_clients, 0);
    sim.run(298_000);
    assert_eq!(
        (sim.stats(0).allocations, sim.stats(0).exit_sessions),
        (0, 0)
    );
}

#[test]
fn a_retransmitted_allocate_makes_one_allocation_even_if_the_exits_reply_is_lost() {
    let mut sim = Sim::new(0, &row(3), 4);
    let mut phone = Phone::new(&mut sim, 0, 2, "joined");
    assert_eq!(phone.refresh(&mut sim, 600), Err(437));
    let request = phone.signed(ALLOCATE, 1.into(), &[&UDP()]);
    sim.cut.push((2, 1));
    for _ in 0..5 {
        phone.transmit(&mut sim, &request);
        sim.run(100);
    }
    sim.cut.clear();
    sim.run(400);
    phone.transmit(&mut sim, &request);
    let responses = sim.to_clients.remove(&phone.client).unwrap();
    assert!(responses.len() == 2 && responses[0] == responses[1]);
    assert_eq!(
        (sim.stats(0).allocations, sim.stats(2).exit_sessions),
        (1, 1)
    );
    assert_eq!(phone.allocate(&mut sim), Err(437));

    let granted = Message::from_bytes(&responses[0]).unwrap();
    assert_eq!(
        granted
            .attribute::<XorRelayedAddress>()
            .unwrap()
            .addr(1.into())
            .ip(),
        ip(2)
    );
    assert_eq!(
        granted
            .attribute::<XorMappedAddress>()
            .unwrap()
            .addr(1.into())
            .ip(),
        ip(2)
    );
}

#[test]
fn what_is_not_offered_is_refused_with_its_code() {
    let mut sim = Sim::new(0, &row(1), 4);
    let mut phone = Phone::new(&mut sim, 0, 0, "joined");
    let requests: [(&[&dyn AttributeWrite], u16); 4] = [
        (&[], 400),
        (&[&RequestedTransport::new(RequestedTransport::TCP)], 442),
        (
            &[&UDP(), &RequestedAddressFamily::new(AddressFamily::IPV6)],
            440,
        ),
        (&[&UDP(), &ReservationToken::new(1)], 420),
    ];
    for (attributes, code) in requests {
        assert_eq!(
            phone.request(&mut sim, ALLOCATE, 1.into(), attributes),
            Err(code)
        );
    }
    phone.allocate(&mut sim).unwrap();
    assert_eq!(
        phone.bind(&mut sim, "[2a00::1]:4000".parse().unwrap()),
        Err(443)
    );
    assert_eq!(
        phone.bind_channel(&mut sim, 0x3fff, (ip(1), 1).into()),
        Err(400)
    );
    for n in 0..=32u8 {
        let outcome = phone.bind_channel(&mut sim, 0x4000 + u16::from(n), (ip(n.into()), 1).into());
        assert_eq!(outcome, if n < 32 { Ok(()) } else { Err(508) });
    }
    assert_eq!(phone.bind(&mut sim, (ip(1), 2).into()), Err(400));
}
