//! The exit role: it owns relayed addresses, keeps the latest sealed route of each, and joins two
//! allocations that send to each other.

mod addresses;
mod consent;
mod filter;
pub mod guard;
mod session;

use std::collections::HashMap;
use std::net::SocketAddr;

use turn_types::stun::attribute::ErrorCode;

use self::addresses::Addresses;
use self::guard::{Guard, Verdict};
use self::session::Session;
use super::config::{ExitConfig, Limits};
use super::context::{Context, Destination, Dropped, MAX_PAYLOAD, Millis, Outcome};
use super::crypto::PublicKey;
use super::mesh::header::nonce_of;
use super::mesh::{Mesh, Route};
use super::rate::Bucket;
use super::session::{Content, HANDSHAKE, Handshake, Keys, Label, SEALED, label_of};
use crate::relay::limits::HANDSHAKES;

pub struct Exit {
    pub guard: Guard,
    addresses: Addresses,
    sessions: HashMap<Label, Box<Session>>,
    handshakes: Bucket,
    limits: Limits,
}

fn reply(
    cx: &mut Context,
    mesh: &mut Mesh,
    route: &Route,
    key: &PublicKey,
    keys: &mut Keys,
    content: Content,
) -> Outcome {
    let mut body = [&[HANDSHAKE], key.as_slice()].concat();
    content
        .seal(&mut keys.sealer, &[], &mut body)
        .ok_or(Dropped::Session)?;
    mesh.send_back(cx, route, &body)
}

impl Exit {
    /// A relay without the role has no addresses, and so refuses every request.
    pub fn new(config: ExitConfig, limits: Limits) -> Self {
        let advertised = config.addresses.iter().map(|ip| SocketAddr::new(*ip, 0));
        let own = config.own.into_iter().chain(advertised).collect();
        Self {
            guard: Guard {
                listed: config.permitted_peers,
                own,
                relays: Vec::new(),
            },
            addresses: Addresses::new(config.addresses, config.ports),
            sessions: HashMap::new(),
            handshakes: Bucket::default(),
            limits,
        }
    }

    pub fn on_outward(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        route: Option<Route>,
        body: &mut [u8],
    ) -> Outcome {
        match (body, route) {
            ([HANDSHAKE, rest @ ..], Some(route)) => self.on_request(cx, mesh, route, rest),
            ([SEALED, rest @ ..], route) => self.on_sealed(cx, mesh, route, rest),
            _ => Err(Dropped::Malformed),
        }
    }

    fn on_request(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        route: Route,
        body: &mut [u8],
    ) -> Outcome {
        let (access, sealed) = body.split_first_chunk_mut().ok_or(Dropped::Malformed)?;
        let (label, nonce) = (label_of(access), nonce_of(&route.header));
        if let Some(session) = self.sessions.get_mut(&label) {
            let (opener, key) = session.handshake.as_mut().ok_or(Dropped::Session)?;
            Content::open(opener, nonce, sealed).ok_or(Dropped::Session)?;
            return reply(
                cx,
                mesh,
                &route,
                key,
                &mut session.keys,
                Content::Granted(session.relayed),
            );
        }

        self.handshakes.take(cx.now, HANDSHAKES, 1)?;
        let handshake = Handshake::at_exit(&mesh.me.keys, access).ok_or(Dropped::Session)?;
        let mut opener = handshake.first_secret().opener("outward");
        let Some((_, Content::Request { outside, family })) =
            Content::open(&mut opener, nonce, sealed)
        else {
            return Err(Dropped::Session);
        };
        let (key, mut keys) = handshake.exit_keys().ok_or(Dropped::Session)?;
        let mut relayed = self.take_address(mesh, route.link, label, family, outside);
        if relayed == Err(ErrorCode::INSUFFICIENT_CAPACITY) {
            self.drop_unconfirmed(cx.now, mesh, route.link, outside);
            relayed = self.take_address(mesh, route.link, label, family, outside);
        }
        let sent = reply(
            cx,
            mesh,
            &route,
            &key,
            &mut keys,
            relayed.map_or_else(Content::Refused, Content::Granted),
        );
        if let Ok(relayed) = relayed {
            let session = Session::new(cx.now, (opener, key), keys, relayed, route);
            self.sessions.insert(label, Box::new(session));
        }
        sent
    }

    fn take_address(
        &mut self,
        mesh: &Mesh,
        link: u16,
        label: Label,
        family: u8,
        outside: bool,
    ) -> Result<SocketAddr, u16> {
        if !self.has_room(mesh, link, outside) {
            return Err(ErrorCode::INSUFFICIENT_CAPACITY);
        }
        self.addresses.take(label, family, outside)
    }

    /// An access relay cannot close a session whose client left before the reply, and no longer
    /// counts it. So the oldest of those gives way, or they could keep the exit full.
    fn drop_unconfirmed(&mut self, now: Millis, mesh: &Mesh, link: u16, outside: bool) {
        let is_borrower = mesh.borrowers_beside(link).is_some();
        let oldest = self
            .sessions
            .iter()
            .filter(|(_, each)| each.is_overdue(now) && (!is_borrower || each.came_by == link))
            .filter(|(_, each)| !outside || self.addresses.is_real(each.relayed.port()))
            .min_by_key(|(_, each)| each.ends_at)
            .map(|(label, _)| *label);
        if let Some(session) = oldest.and_then(|label| self.sessions.remove(&label)) {
            self.addresses.release(session.relayed);
        }
    }

    /// The relays of other domains get half of the sessions and half of the ports, in equal parts,
    /// so that none of them can keep out this domain's users or another borrower's.
    fn has_room(&self, mesh: &Mesh, link: u16, outside: bool) -> bool {
        let is_within_part = |borrowers: usize| {
            let part = |whole: usize| (whole / 2 / borrowers).max(1);
            let held = self.sessions.values().filter(|each| each.came_by == link);
            let ports = held
                .clone()
                .filter(|each| self.addresses.is_real(each.relayed.port()));
            held.count() < part(self.limits.allocations)
                && (!outside || ports.count() < part(self.addresses.real_count()))
        };
        self.sessions.len() < self.limits.allocations
            && self.addresses.ip(0).is_some()
            && mesh.borrowers_beside(link).is_none_or(is_within_part)
    }

    fn on_sealed(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        route: Option<Route>,
        body: &mut [u8],
    ) -> Outcome {
        let (&mut label, sealed) = body.split_first_chunk_mut().ok_or(Dropped::Malformed)?;
        let session = self.sessions.get_mut(&label).ok_or(Dropped::Session)?;
        let nonce = route
            .as_ref()
            .map_or(&[][..], |route| nonce_of(&route.header));
        let (counter, content) =
            Content::open(&mut session.keys.opener, nonce, sealed).ok_or(Dropped::Session)?;
        session.handshake = None;
        match (content, route) {
            (Content::Data(peer, payload), None) => {
                session.admit(cx.now, &self.limits, peer, payload)?;
                let from = session.relayed;
                self.send_on(cx, mesh, label, from, peer, payload)
            }
            (Content::Refresh(permitted), Some(route)) => {
                session.refresh(cx, mesh, (route, counter), permitted)
            }
            (Content::Close, None) => {
                self.addresses.release(session.relayed);
                self.sessions.remove(&label);
                Ok(())
            }
            _ => Err(Dropped::Malformed),
        }
    }

    fn send_on(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        sender: Label,
        from: SocketAddr,
        to: SocketAddr,
        payload: &[u8],
    ) -> Outcome {
        Dropped::Peer.unless(from.is_ipv4() == to.is_ipv4())?;
        if let Some(other) = self
            .addresses
            .owner(to)
            .and_then(|label| self.sessions.get_mut(&label))
        {
            other.deliver(cx, mesh, &self.limits, from, payload)?;
            cx.counters.joined += 1;
            return Ok(());
        }
        Dropped::Peer.unless(self.addresses.is_real(from.port()))?;
        match self.guard.judge(to) {
            Verdict::Refused => return Err(Dropped::Peer),
            Verdict::Public => self
                .sessions
                .get_mut(&sender)
                .ok_or(Dropped::Session)?
                .consent
                .admit(cx.now, to, payload)?,
            Verdict::Listed => {}
        }
        cx.out.push(
            Destination::Peer {
                port: from.port(),
                address: to,
            },
            &[payload],
        );
        cx.counters.to_peers += 1;
        Ok(())
    }

    /// A packet from outside, to one of the configured ports.
    pub fn on_peer(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        port: u16,
        peer: SocketAddr,
        payload: &[u8],
    ) -> Outcome {
        Dropped::Malformed.unless(payload.len() <= MAX_PAYLOAD)?;
        let ip = self.addresses.ip(if peer.is_ipv4() { 4 } else { 6 });
        let label = ip.and_then(|ip| self.addresses.owner(SocketAddr::new(ip, port)));
        let session = label
            .and_then(|label| self.sessions.get_mut(&label))
            .ok_or(Dropped::Session)?;
        Dropped::Peer.unless(self.guard.judge(peer) != Verdict::Refused)?;
        session.deliver(cx, mesh, &self.limits, peer, payload)?;
        session.consent.hear(cx.now, peer, payload);
        cx.counters.from_peers += 1;
        Ok(())
    }

    pub fn expire(&mut self, now: Millis) {
        for (_, session) in self
            .sessions
            .extract_if(|_, session| session.ends_at <= now)
        {
            self.addresses.release(session.relayed);
        }
    }

    pub fn session_count(&self) -> usize {
        self.sessions.len()
    }

    pub fn outside_ports(&self) -> usize {
        self.addresses.real_in_use()
    }
}
