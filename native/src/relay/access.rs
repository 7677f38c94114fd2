//! The access role: a TURN server whose relayed addresses are at exits.

mod alias;
pub mod allocation;
pub mod auth;
pub mod grant;
mod peers;
mod quota;
mod requests;
pub mod tunnel;
pub mod wire;

use std::collections::{BTreeSet, HashMap};
use std::net::SocketAddr;
use std::ops::Range;

use turn_types::attribute::{Data, XorPeerAddress};
use turn_types::channel::ChannelData;
use turn_types::message::SEND;
use turn_types::stun::attribute::ErrorCode;
use turn_types::stun::message::MessageClass;

use self::allocation::Allocation;
use self::auth::Auth;
use self::quota::Quotas;
use super::config::Limits;
use super::context::{Client, Context, Dropped, MAX_PAYLOAD, Millis, Outcome};
use super::crypto::{random, random_in};
use super::mesh::Mesh;
use super::mesh::header::HOP_LIMIT;
use super::rate::TieredLimiter;
use super::session::Content;
use crate::relay::limits::NEW_ALLOCATIONS;

/// Between refreshes. A change of path sends none of its own, but waits for the next, so the exit
/// cannot tell the two apart.
pub const REFRESH_AFTER: Range<Millis> = 200..700;
/// Between requests to an exit.
const RETRY_AFTER: Range<Millis> = 150..250;

pub struct Access {
    pub auth: Auth,
    limits: Limits,
    allocations: HashMap<u16, Box<Allocation>>,
    handles: HashMap<Client, u16>,
    /// Each allocation has its own time: a shared tick would show the exit which have one relay.
    timers: BTreeSet<(Millis, u16)>,
    quotas: Quotas,
    new_allocations: TieredLimiter,
}

impl Access {
    pub fn new(secrets: Vec<String>, limits: Limits) -> Self {
        Self {
            auth: Auth::new(secrets),
            limits,
            allocations: HashMap::new(),
            handles: HashMap::new(),
            timers: BTreeSet::new(),
            quotas: Quotas::default(),
            new_allocations: TieredLimiter::new(NEW_ALLOCATIONS),
        }
    }

    /// One datagram, or one message of a stream.
    pub fn on_client(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        client: Client,
        packet: &[u8],
    ) -> Outcome {
        // RFC 8656 section 12.6.
        if packet.first().is_some_and(|first| first >> 6 == 1) {
            let data = ChannelData::parse(packet).or(Err(Dropped::Malformed))?;
            let now = cx.now;
            return self.relay(
                cx,
                mesh,
                client,
                |own| own.peers.peer_on(now, data.id()),
                data.data(),
            );
        }
        let message = wire::decode(packet).ok_or(Dropped::Malformed)?;
        match (message.class(), message.method()) {
            (MessageClass::Request, _) => self.on_request(cx, mesh, client, &message),
            // Section 11.2, and RFC 8489 section 6.3.2.
            (MessageClass::Indication, SEND) if wire::unknown_attributes(&message).is_empty() => {
                let (Ok(peer), Ok(data)) = (
                    message.attribute::<XorPeerAddress>(),
                    message.attribute::<Data>(),
                ) else {
                    return Err(Dropped::Malformed);
                };
                self.relay(
                    cx,
                    mesh,
                    client,
                    |own| own.aliases.address_of(peer.addr(message.transaction_id())),
                    data.data(),
                )
            }
            _ => Err(Dropped::Malformed),
        }
    }

    fn relay(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        client: Client,
        peer: impl Fn(&Allocation) -> Option<SocketAddr>,
        payload: &[u8],
    ) -> Outcome {
        Dropped::Malformed.unless(payload.len() <= MAX_PAYLOAD)?;
        let cap = self.limits.bytes_per_second;
        let own = self.allocation_of(client)?;
        let peer = peer(own)
            .filter(|peer| own.peers.permits(cx.now, peer.ip()))
            .ok_or(Dropped::Permission)?;
        own.bytes.take_bytes(cx.now, cap, payload.len())?;
        own.tunnel
            .send(cx, mesh, &mut [], Content::Data(peer, payload))?;
        cx.counters.from_clients += 1;
        Ok(())
    }

    pub fn on_back(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        handle: u16,
        body: &mut [u8],
    ) -> Outcome {
        let own = self.allocations.get_mut(&handle).ok_or(Dropped::Session)?;
        match own.tunnel.receive(cx.now, body).ok_or(Dropped::Session)? {
            Content::Data(peer, payload) => {
                Dropped::Permission.unless(own.peers.permits(cx.now, peer.ip()))?;
                let channel = own.peers.channel_to(cx.now, peer);
                let alias = own.aliases.alias_of(peer).ok_or(Dropped::Permission)?;
                wire::send_data(cx, own.request.client, channel, alias, payload)
                    .ok_or(Dropped::Malformed)?;
                own.heard_at = Some(cx.now);
                cx.counters.to_clients += 1;
            }
            Content::Granted(relayed) => {
                own.grant(cx, relayed)?;
                cx.counters.allocations_granted += 1;
                self.wake(cx, mesh, handle);
            }
            Content::Refused(ErrorCode::ADDRESS_FAMILY_NOT_SUPPORTED) => {
                self.refuse(cx, mesh, handle, ErrorCode::ADDRESS_FAMILY_NOT_SUPPORTED);
            }
            Content::Refused(_) => self.refuse(cx, mesh, handle, ErrorCode::INSUFFICIENT_CAPACITY),
            _ => {}
        }
        Ok(())
    }

    pub fn tick(&mut self, cx: &mut Context, mesh: &mut Mesh) {
        while let Some(&(time, handle)) = self.timers.first().filter(|(time, _)| *time <= cx.now) {
            self.timers.remove(&(time, handle));
            self.wake(cx, mesh, handle);
        }
    }

    pub fn expire(&mut self, now: Millis) {
        self.quotas.expire(now);
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.timers.first().map(|(time, _)| *time)
    }

    pub fn on_disconnect(&mut self, cx: &mut Context, mesh: &mut Mesh, client: Client) {
        if let Some(&handle) = self.handles.get(&client) {
            self.remove(cx, mesh, handle);
        }
    }

    pub fn close(&mut self, cx: &mut Context, mesh: &mut Mesh) {
        for handle in self.allocations.keys().copied().collect::<Vec<_>>() {
            self.remove(cx, mesh, handle);
        }
    }

    pub fn serves(&self, client: Client) -> bool {
        self.handles.contains_key(&client)
    }

    pub fn allocation_count(&self) -> usize {
        self.allocations.len()
    }

    /// Ends an allocation whose time has come, or sends its exit a new route.
    fn wake(&mut self, cx: &mut Context, mesh: &mut Mesh, handle: u16) {
        let Some(own) = self.allocations.get_mut(&handle) else {
            return;
        };
        let (is_open, ends_at) = (
            own.tunnel.relayed().is_some(),
            own.ends_at.min(own.tunnel.gives_up_at),
        );
        if cx.now >= ends_at {
            if is_open {
                return self.remove(cx, mesh, handle);
            }
            return self.refuse(cx, mesh, handle, ErrorCode::SERVER_ERROR);
        }
        let sent = own.tunnel.refresh(cx, mesh, &own.peers.permitted(cx.now));
        cx.counters.note(sent);
        self.timers.remove(&(own.wakes_at, handle));
        own.wakes_at =
            ends_at.min(cx.now + random_in(if is_open { REFRESH_AFTER } else { RETRY_AFTER }));
        self.timers.insert((own.wakes_at, handle));
    }

    fn allocation_of(&mut self, client: Client) -> Outcome<&mut Allocation> {
        let own = self
            .handles
            .get(&client)
            .and_then(|handle| self.allocations.get_mut(handle));
        Ok(own.ok_or(Dropped::Session)?)
    }

    fn free_handle(&self) -> Option<u16> {
        let start = u16::from_ne_bytes(random()) % HOP_LIMIT;
        (start..HOP_LIMIT)
            .chain(0..start)
            .find(|handle| !self.allocations.contains_key(handle))
    }

    fn insert(&mut self, handle: u16, allocation: Allocation) {
        self.quotas.hold(allocation.claim);
        self.handles.insert(allocation.request.client, handle);
        self.allocations.insert(handle, Box::new(allocation));
    }

    fn refuse(&mut self, cx: &mut Context, mesh: &mut Mesh, handle: u16, code: u16) {
        if let Some(own) = self.allocations.get(&handle) {
            let sent = own.request.fail(cx, code, &own.key);
            cx.counters.note(sent);
            cx.counters.allocations_refused += 1;
        }
        self.remove(cx, mesh, handle);
    }

    fn remove(&mut self, cx: &mut Context, mesh: &mut Mesh, handle: u16) {
        let Some(mut own) = self.allocations.remove(&handle) else {
            return;
        };
        // If this cannot be sent, or is lost, the exit misses the refreshes and ends the session.
        let _ = own.tunnel.send(cx, mesh, &mut [], Content::Close);
        self.timers.remove(&(own.wakes_at, handle));
        self.handles.remove(&own.request.client);
        self.quotas.release(own.claim);
    }
}
