//! The exit's end of a session with an access relay.

use std::net::{IpAddr, SocketAddr};

use super::consent::Consent;
use super::filter::Filter;
use crate::relay::config::Limits;
use crate::relay::context::{Context, Dropped, MAX_PAYLOAD, Millis, Outcome};
use crate::relay::crypto::{Opener, PublicKey};
use crate::relay::mesh::{Mesh, Route};
use crate::relay::rate::Bucket;
use crate::relay::session::{Content, Keys, SEALED, SILENCE, decode_ip};

/// For the access relay to use a new session, whose request may have been a replay.
const CONFIRM_WITHIN: Millis = 5000;
/// It does so as soon as it has the reply, which takes one round trip.
const USUALLY_WITHIN: Millis = 300;

pub struct Session {
    /// Until it is confirmed: what opens a repeated request, and our key for the reply.
    pub handshake: Option<(Opener, PublicKey)>,
    pub keys: Keys,
    pub relayed: SocketAddr,
    /// The link that brought its request.
    pub came_by: u16,
    route: Route,
    /// The counter of the refresh that brought `route`, so that a late one does not undo it.
    route_counter: u32,
    pub ends_at: Millis,
    sent_since_refresh: bool,
    permitted: Vec<IpAddr>,
    filter: Filter,
    pub consent: Consent,
    outward: Bucket,
    back: Bucket,
}

impl Session {
    pub fn new(
        now: Millis,
        handshake: (Opener, PublicKey),
        keys: Keys,
        relayed: SocketAddr,
        route: Route,
    ) -> Self {
        Self {
            handshake: Some(handshake),
            keys,
            relayed,
            came_by: route.link,
            route,
            route_counter: 0,
            ends_at: now + CONFIRM_WITHIN,
            sent_since_refresh: true,
            permitted: Vec::new(),
            filter: Filter::default(),
            consent: Consent::default(),
            outward: Bucket::default(),
            back: Bucket::default(),
        }
    }

    /// Whether it is still unconfirmed, when that should have happened.
    pub fn is_overdue(&self, now: Millis) -> bool {
        self.handshake.is_some() && self.ends_at + USUALLY_WITHIN <= now + CONFIRM_WITHIN
    }

    /// Takes a new route, and shows that the session lives if nothing else has.
    pub fn refresh(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        (route, counter): (Route, u32),
        permitted: &[[u8; 16]],
    ) -> Outcome {
        Dropped::Session.unless(counter >= self.route_counter)?;
        (self.route, self.route_counter) = (route, counter);
        self.permitted = permitted.iter().copied().map(decode_ip).collect();
        self.ends_at = cx.now + SILENCE;
        cx.counters.route_refreshes += 1;
        if std::mem::take(&mut self.sent_since_refresh) {
            Ok(())
        } else {
            self.send_back(cx, mesh, Content::Alive)
        }
    }

    /// Whether the client may send `payload` to `peer`, who may then answer.
    pub fn admit(
        &mut self,
        now: Millis,
        limits: &Limits,
        peer: SocketAddr,
        payload: &[u8],
    ) -> Outcome {
        Dropped::Malformed.unless(payload.len() <= MAX_PAYLOAD)?;
        Dropped::Permission.unless(self.permitted.contains(&peer.ip()))?;
        self.outward
            .take_bytes(now, limits.bytes_per_second, payload.len())?;
        self.filter.open_to(peer);
        Ok(())
    }

    fn send_back(&mut self, cx: &mut Context, mesh: &mut Mesh, content: Content) -> Outcome {
        let mut body = Vec::with_capacity(512);
        body.push(SEALED);
        content
            .seal(&mut self.keys.sealer, &[], &mut body)
            .ok_or(Dropped::Session)?;
        mesh.send_back(cx, &self.route, &body)
    }

    /// Passes a packet to the client, from a peer or another allocation.
    pub fn deliver(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        limits: &Limits,
        from: SocketAddr,
        payload: &[u8],
    ) -> Outcome {
        Dropped::Permission.unless(self.permitted.contains(&from.ip()))?;
        Dropped::Peer.unless(self.filter.passes(from))?;
        self.back
            .take_bytes(cx.now, limits.bytes_per_second, payload.len())?;
        self.sent_since_refresh = true;
        self.send_back(cx, mesh, Content::Data(from, payload))
    }
}
