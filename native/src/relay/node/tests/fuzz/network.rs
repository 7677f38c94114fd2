//! Three whole relays in a row, with a call on them. The sender of the input holds real keys: those
//! of a client, of a link or of a session.

use std::cell::RefCell;
use std::net::SocketAddr;

use turn_types::AddressFamily;
use turn_types::attribute::{
    ChannelNumber, Data, Lifetime, RequestedAddressFamily, XorPeerAddress,
};
use turn_types::message::{ALLOCATE, CHANNEL_BIND, CREATE_PERMISSION, REFRESH, SEND};
use turn_types::stun::attribute::{AttributeWrite, MessageIntegrity};
use turn_types::stun::message::{BINDING, Message, MessageClass};

use super::Reused;
use crate::fuzz::Input;
use crate::relay::access::tunnel::Tunnel;
use crate::relay::access::wire::{encode, frame_length};
use crate::relay::config::tag_of;
use crate::relay::context::{Counters, Destination, MAX_DATAGRAM};
use crate::relay::mesh::message;
use crate::relay::node::Node;
use crate::relay::node::tests::phone::{Phone, UDP, longest_silence};
use crate::relay::node::tests::sim::{Sim, id, ip, row};
use crate::relay::session::Content;

const ACCESS: usize = 0;
const EXIT: usize = 2;
/// Of MESSAGE-INTEGRITY, with its type and length (RFC 8489 section 14.5).
const INTEGRITY: [u8; 4] = [0, 8, 0, 20];
const INTEGRITY_LEN: usize = 24;

struct World {
    sim: Sim,
    /// Two in a call, one that may reach outside, and one with a nonce but no allocation.
    phones: [Phone; 4],
    /// Public as far as the guard can tell. The simulation has no sockets.
    peer: SocketAddr,
}

impl World {
    /// Whatever the old one was fed, it must still carry a new call.
    fn renew(old: Option<Self>) -> Self {
        if let Some(Self { mut sim, .. }) = old {
            sim.run(2000);
            let phones = Phone::call(&mut sim, [ACCESS; 2], EXIT);
            assert!(longest_silence(&mut sim, &phones, 400) < 200);
        }
        let (mut sim, peer) = (Sim::new(0, &row(3), 4), ([13, 0, 0, 1], 4000).into());
        let [a, b] = Phone::call(&mut sim, [ACCESS; 2], EXIT);
        let mut outside = Phone::allocated(&mut sim, ACCESS, EXIT, "outside");
        outside.bind(&mut sim, peer).unwrap();
        let mut idle = Phone::new(&mut sim, ACCESS, EXIT, "joined");
        idle.refresh(&mut sim, 1).unwrap_err();
        sim.run(100);
        let phones = [a, b, outside, idle];
        Self { sim, phones, peer }
    }

    /// Feeds one input, lets some time pass, and checks all that has left the relays.
    fn feed(bytes: &[u8], step: fn(&mut Self, &mut Input) -> bool) -> bool {
        thread_local!(static WORLD: RefCell<Reused<World>> = const { RefCell::new(Reused::NEW) });
        WORLD.with_borrow_mut(|world| {
            let world = world.get(Self::renew);
            let accepted = step(world, &mut Input(bytes));
            world.sim.run(10);
            for packet in world.sim.to_clients.drain().flat_map(|(_, all)| all) {
                let padded = [packet.as_slice(), &[0; 3]].concat();
                let length = packet.len().next_multiple_of(4);
                assert_eq!(frame_length(&padded), Ok(Some(length)));
            }
            for (to, _) in world.sim.to_peers.drain(..) {
                let is_private = |ip: std::net::Ipv4Addr| {
                    ip.is_private() || ip.is_loopback() || ip.is_link_local() || ip.is_multicast()
                };
                assert!(matches!(to, SocketAddr::V4(to) if !is_private(*to.ip())));
                assert!(to.ip() != ip(EXIT) && to.port() != 0);
            }
            accepted
        })
    }

    /// Does `act` to a relay, and carries the result from link to link at once. `edit` is given
    /// each frame's plaintext. Tells whether anything reached a client or a peer.
    fn carry(
        &mut self,
        relay: usize,
        act: impl FnOnce(&mut Node),
        mut edit: impl FnMut(&[u8]) -> Vec<u8>,
    ) -> bool {
        let (mut sent, mut arrived) = (self.sim.provoke(relay, act), false);
        for _ in 0..64 {
            let Some((to, mut bytes)) = sent.pop() else {
                return arrived;
            };
            match to {
                Destination::Client(to) => self.sim.to_clients.entry(to).or_default().push(bytes),
                Destination::Peer { address, .. } => self.sim.to_peers.push((address, bytes)),
                Destination::Neighbour(to) => {
                    let relay = (ACCESS..=EXIT).find(|relay| ip(*relay) == to.ip());
                    sent.extend(self.sim.provoke(relay.unwrap(), |node| {
                        let (link, frame) = node.mesh.receive(&mut node.cx, &mut bytes).unwrap();
                        let mut frame = edit(frame);
                        frame.truncate(MAX_DATAGRAM);
                        for message in message::split(&mut frame) {
                            let outcome = node.dispatch(link, message);
                            node.settle(outcome);
                        }
                    }));
                    continue;
                }
            }
            arrived = true;
        }
        panic!("one packet has become a storm")
    }

    /// One of the addresses that matter here, or any.
    fn address(&self, input: &mut Input) -> SocketAddr {
        let (ip, port) = (input.array::<4>(), input.number());
        let mapped = std::net::Ipv4Addr::from(ip).to_ipv6_mapped();
        let [a, b, ..] = self.phones.each_ref().map(|phone| phone.relayed);
        let near = SocketAddr::new(self.peer.ip(), port);
        let any = [(ip, port).into(), (mapped, port).into()];
        input.pick(&[self.peer, self.peer, near, a, b, any[0], any[1]])
    }

    /// A request of any kind, which is edited and then signed.
    fn request(&self, phone: &Phone, input: &mut Input) -> Vec<u8> {
        let id = u128::from(input.byte()).into();
        let (peer, channel, lifetime, family) = (
            XorPeerAddress::new(self.address(input), id),
            ChannelNumber::new(0x4000 + input.number() % 128),
            Lifetime::new(u32::from(input.byte() ^ 1)),
            RequestedAddressFamily::new(input.pick(&[AddressFamily::IPV4, AddressFamily::IPV6])),
        );
        let (method, attributes): (_, &[&dyn AttributeWrite]) = match input.byte() % 5 {
            0 => (CHANNEL_BIND, &[&channel, &peer]),
            1 => (CREATE_PERMISSION, &[&peer]),
            2 => (REFRESH, &[&lifetime]),
            3 => (ALLOCATE, &[&UDP(), &family, &lifetime]),
            _ => (BINDING, &[]),
        };
        let signed = phone.signed(method, id, attributes);
        let mut request = input.edit(&signed[..signed.len() - INTEGRITY_LEN]);
        request.resize(request.len().next_multiple_of(4).max(20), 0);
        let length = u16::try_from(request.len() + INTEGRITY_LEN - 20).unwrap();
        request[2..4].copy_from_slice(&length.to_be_bytes());
        let mac = MessageIntegrity::compute(&[&request], &phone.key).unwrap();
        [request.as_slice(), &INTEGRITY, &mac].concat()
    }
}

fn binding(class: MessageClass) -> Vec<u8> {
    encode(class, BINDING, 1.into(), &[], None).unwrap()
}

fn channel_data(payload: &[u8]) -> Vec<u8> {
    let length = u16::try_from(payload.len()).unwrap().to_be_bytes();
    [&[0x40, 0], &length, payload].concat()
}

fn send_indication(peer: SocketAddr, payload: &[u8]) -> Vec<u8> {
    let id = 1.into();
    let (peer, data) = (XorPeerAddress::new(peer, id), Data::new(payload));
    encode(MessageClass::Indication, SEND, id, &[&peer, &data], None).unwrap()
}

/// Requests, indications and `ChannelData` from a client. None draws more than one response.
pub fn turn_server(bytes: &[u8]) -> bool {
    World::feed(bytes, |world, input| {
        let phone = &world.phones[input.below(4)];
        let mut packet = match input.byte() % 4 {
            0 => channel_data(b"media"),
            1 => send_indication(world.address(input), b"media"),
            _ => world.request(phone, input),
        };
        if packet.len() < 64 || input.byte() % 4 == 1 {
            packet = input.edit(&packet);
        }
        let client = phone.client;
        let relayed = world.sim.node(ACCESS).cx.counters.from_clients;
        phone.transmit(&mut world.sim, &packet);
        let responses = world.sim.to_clients.get(&client).map_or(&[][..], |all| all);
        assert!(responses.len() <= 1);
        let class = |response: &Vec<u8>| Message::from_bytes(response).unwrap().class();
        responses.first().map(class) == Some(MessageClass::Success)
            || world.sim.node(ACCESS).cx.counters.from_clients > relayed
    })
}

/// Data, refreshes, handshakes and heartbeats, edited by the neighbour that seals them.
pub fn mesh(bytes: &[u8]) -> bool {
    World::feed(bytes, |world, input| {
        let (client, kind) = (world.phones[input.below(3)].client, input.byte() % 16);
        let (mut hops, relay) = (input.below(4), input.below(3));
        let drops = |world: &mut World| {
            let sum = |counters: &Counters| counters.dropped.iter().sum::<u64>();
            [0, 1, 2].map(|relay| sum(&world.sim.node(relay).cx.counters))
        };
        if (10..15).contains(&kind) {
            // To just when the relay has a heartbeat or a refresh to send.
            let due = world.sim.node(relay).deadline();
            world.sim.run((due - world.sim.now).saturating_sub(1));
            world.sim.now = due;
        }
        let before = drops(world);
        let act = |node: &mut Node| match kind {
            0..10 => node.on_client(client, &channel_data(&binding(MessageClass::Request))),
            10..15 => node.finish(),
            _ => {
                let (outside, family) = (false, 4);
                let tag = tag_of(&id(EXIT));
                let exit = (tag, node.mesh.key_of(tag).unwrap());
                let request = Content::Request { outside, family };
                let mut tunnel = Tunnel::new(node.cx.now, 0, exit, request).unwrap();
                let _ = tunnel.refresh(&mut node.cx, &mut node.mesh, &[]);
            }
        };
        let edit = |frame: &[u8]| {
            hops = hops.wrapping_sub(1);
            match (hops, input.byte() % 2) {
                (usize::MAX, 0) if frame.len() > 2 => {
                    // One message, under its right length.
                    let message = input.edit(&frame[2..]);
                    let length = u16::try_from(message.len()).unwrap().to_be_bytes();
                    [length.as_slice(), &message].concat()
                }
                (usize::MAX, _) => input.edit(frame),
                _ => frame.to_vec(),
            }
        };
        world.carry(if kind < 10 { ACCESS } else { relay }, act, edit);
        drops(world) == before
    })
}

/// The exit's guard, consent and filter: a client names any peer, and any peer sends anything.
pub fn exit(bytes: &[u8]) -> bool {
    World::feed(bytes, |world, input| {
        let (peer, class) = (
            world.address(input),
            input.pick(&[MessageClass::Request, MessageClass::Success]),
        );
        let (phone, payload) = (&world.phones[2], input.edit(&binding(class)));
        let (client, port) = (phone.client, phone.relayed.port());
        if input.byte() % 2 == 1 {
            let act = |node: &mut Node| node.on_peer(port, peer, &payload);
            return world.carry(EXIT, act, <[u8]>::to_vec);
        }
        let id = 1.into();
        let permit = phone.signed(CREATE_PERMISSION, id, &[&XorPeerAddress::new(peer, id)]);
        let act = |node: &mut Node| node.on_client(client, &permit);
        world.carry(ACCESS, act, <[u8]>::to_vec);
        let act = |node: &mut Node| node.on_client(client, &send_indication(peer, &payload));
        world.carry(ACCESS, act, <[u8]>::to_vec)
    })
}
