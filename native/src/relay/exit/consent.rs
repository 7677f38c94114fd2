//! Keeps an exit from being aimed at a host that takes no part in a call: until a peer has sent
//! STUN, it gets only a few small Binding requests, as under RFC 7675.

use std::net::SocketAddr;

use turn_types::stun::message::{BINDING, MessageClass};

use crate::relay::access::wire::header_of;
use crate::relay::context::{Dropped, Millis, Outcome};
use crate::relay::limits::{MAX_CONSENTING_PEERS, MAX_PROBE, PROBES};
use crate::relay::rate::Bucket;

/// RFC 7675 section 5.1.
const CONSENT_LIFETIME: Millis = 30_000;

#[derive(Default)]
pub struct Consent {
    /// With the time at which each one's consent ends.
    peers: Vec<(SocketAddr, Millis)>,
    probes: Bucket,
}

fn binding_class(packet: &[u8]) -> Option<MessageClass> {
    let kind = header_of(packet)?.get_type();
    kind.has_method(BINDING).then(|| kind.class())
}

impl Consent {
    pub fn admit(&mut self, now: Millis, peer: SocketAddr, packet: &[u8]) -> Outcome {
        if self
            .peers
            .iter()
            .any(|&(known, until)| known == peer && now < until)
        {
            return Ok(());
        }
        Dropped::Peer.unless(
            packet.len() <= MAX_PROBE && binding_class(packet) == Some(MessageClass::Request),
        )?;
        self.probes.take(now, PROBES, 1)
    }

    pub fn hear(&mut self, now: Millis, peer: SocketAddr, packet: &[u8]) {
        if matches!(
            binding_class(packet),
            Some(MessageClass::Request | MessageClass::Success)
        ) {
            self.peers
                .retain(|&(known, until)| known != peer && now < until);
            if self.peers.len() < MAX_CONSENTING_PEERS {
                self.peers.push((peer, now + CONSENT_LIFETIME));
            }
        }
    }
}
