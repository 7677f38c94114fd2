//! The rules of RFC 8489 and RFC 8656 that the STUN library leaves to its caller.

use turn_types::AddressFamily;
use turn_types::attribute::{Data, DontFragment, Lifetime, RequestedAddressFamily, XorPeerAddress};
use turn_types::message::{ALLOCATE, CREATE_PERMISSION, REFRESH, SEND};
use turn_types::stun::attribute::{
    AttributeStaticType, AttributeWrite, MessageIntegritySha256, RawAttribute,
};
use turn_types::stun::message::MessageClass;

use super::phone::{Phone, UDP, error_of};
use super::sim::{Sim, row};
use crate::relay::access::auth::integrity_key;
use crate::relay::access::wire::encode;

/// With one more attribute, which its length covers.
fn extended(message: &[u8], attribute: &dyn AttributeWrite) -> Vec<u8> {
    let mut message = [message, &attribute.to_raw().to_bytes()].concat();
    let length = u16::try_from(message.len() - 20).unwrap();
    message[2..4].copy_from_slice(&length.to_be_bytes());
    message
}

#[test]
fn another_credential_cannot_use_an_allocation_and_is_told_why() {
    let mut sim = Sim::new(0, &row(1), 4);
    let mut owner = Phone::allocated(&mut sim, 0, 0, "joined");
    let mut other = Phone {
        client: owner.client,
        ..Phone::new(&mut sim, 0, 0, "joined")
    };
    assert_eq!(other.allocate(&mut sim), Err(437));
    assert_eq!(other.bind(&mut sim, owner.relayed), Err(441));
    assert_eq!(other.refresh(&mut sim, 0), Err(441));
    other.username.clone_from(&owner.username);
    other.key = integrity_key("a guess at the secret", &other.username);
    assert_eq!(other.refresh(&mut sim, 0), Err(401));
    assert_eq!(owner.refresh(&mut sim, 600), Ok(()));
}

#[test]
fn an_address_family_must_be_known_and_the_allocations_own() {
    let mut sim = Sim::new(0, &row(1), 4);
    let mut phone = Phone::new(&mut sim, 0, 0, "joined");
    let unknown = RawAttribute::new(RequestedAddressFamily::TYPE, &[3, 0, 0, 0]);
    assert_eq!(
        phone.request(&mut sim, ALLOCATE, 1.into(), &[&UDP(), &unknown]),
        Err(440)
    );
    phone.allocate(&mut sim).unwrap();
    for (family, error, left) in [
        (AddressFamily::IPV6, Some(443), 1),
        (AddressFamily::IPV4, None, 0),
    ] {
        let (family, end) = (RequestedAddressFamily::new(family), Lifetime::new(0));
        let response = phone.request(&mut sim, REFRESH, 2.into(), &[&family, &end]);
        assert_eq!((response.err(), sim.stats(0).allocations), (error, left));
    }
}

#[test]
fn what_follows_the_signature_has_no_say() {
    let mut sim = Sim::new(0, &row(1), 4);
    let phone = Phone::allocated(&mut sim, 0, 0, "joined");
    let peer = XorPeerAddress::new(phone.relayed, 1.into());
    let sha256 = RawAttribute::new(MessageIntegritySha256::TYPE, &[0; 32]);
    let cases: [(_, &dyn AttributeWrite, _); 3] = [
        (REFRESH, &Lifetime::new(0), None),
        (REFRESH, &sha256, None),
        (CREATE_PERMISSION, &peer, Some(400)),
    ];
    for (method, attribute, error) in cases {
        let request = extended(&phone.signed(method, 1.into(), &[]), attribute);
        let sent = sim.provoke(0, |node| node.on_client(phone.client, &request));
        assert_eq!((error_of(&sent[0].1), sim.stats(0).allocations), (error, 1));
    }
}

#[test]
fn an_indication_must_be_whole_and_understood() {
    let mut sim = Sim::new(0, &row(1), 4);
    let [a, b] = Phone::call(&mut sim, [0, 0], 0);
    let (peer, data) = (XorPeerAddress::new(b.relayed, 1.into()), Data::new(b"data"));
    let empty = encode(MessageClass::Indication, SEND, 1.into(), &[&peer], None).unwrap();
    let whole = extended(&empty, &data);
    for (indication, arrivals) in [
        ([empty, data.to_raw().to_bytes()].concat(), 0),
        (extended(&whole, &DontFragment::new()), 0),
        (
            extended(&whole, &RawAttribute::new(0xfff0.into(), b"optional")),
            1,
        ),
        (whole, 1),
    ] {
        a.transmit(&mut sim, &indication);
        assert_eq!(b.heard(&mut sim).len(), arrivals);
    }
}
