//! TURN's requests (RFC 8656), for UDP allocations.

use std::net::SocketAddr;

use turn_types::AddressFamily;
use turn_types::attribute::{
    ChannelNumber, EvenPort, Lifetime, RequestedAddressFamily, RequestedTransport, XorPeerAddress,
    XorRelayedAddress,
};
use turn_types::message::{ALLOCATE, CHANNEL_BIND, CREATE_PERMISSION, REFRESH};
use turn_types::stun::attribute::{
    AttributeFromRaw, AttributeStaticType, AttributeType, ErrorCode, MessageIntegrity, Nonce,
    Realm, UnknownAttributes, Username, XorMappedAddress,
};
use turn_types::stun::message::{BINDING, IntegrityKey, Message, MessageClass};
use turn_types::stun::prelude::Attribute;

use super::auth::{Grant, is_signed};
use super::peers::Peers;
use super::tunnel::Tunnel;
use super::wire::Transaction;
use super::{Access, Allocation};
use crate::relay::context::{Client, Context, Dropped, Millis, Outcome};
use crate::relay::limit::{Bucket, Rate, subscriber};
use crate::relay::mesh::Mesh;
use crate::relay::session::Content;

/// Section 3.2's default, which is all that is ever granted.
const LIFETIME: Millis = 600_000;
pub const LONGEST_ALLOCATION: Millis = 12 * 3_600_000;
/// For each allocation.
const REQUESTS: Rate = Rate {
    per_second: 20,
    burst: 200,
};

const UNDERSTOOD: [AttributeType; 10] = [
    Username::TYPE,
    Realm::TYPE,
    Nonce::TYPE,
    MessageIntegrity::TYPE,
    Lifetime::TYPE,
    RequestedTransport::TYPE,
    RequestedAddressFamily::TYPE,
    XorPeerAddress::TYPE,
    ChannelNumber::TYPE,
    EvenPort::TYPE,
];

impl Allocation {
    fn lifetime(&self, now: Millis) -> Lifetime {
        Lifetime::new(u32::try_from(self.ends_at.saturating_sub(now).div_ceil(1000)).unwrap_or(0))
    }

    /// Section 7.2. The relayed address stands in for the mapped one too, as a client may copy that
    /// into its candidate's related address.
    pub(super) fn grant(&self, cx: &mut Context, relayed: SocketAddr) -> Outcome {
        let id = self.request.id;
        let (relayed, mapped) = (
            XorRelayedAddress::new(relayed, id),
            XorMappedAddress::new(relayed, id),
        );
        self.request
            .succeed(cx, &[&relayed, &mapped, &self.lifetime(cx.now)], &self.key)
    }

    /// Sections 10.2 and 12.2.
    fn admit_peers(
        &mut self,
        now: Millis,
        request: &Message,
        relayed: SocketAddr,
    ) -> Result<(), u16> {
        let attributes = request
            .iter_attributes()
            .filter(|(_, raw)| raw.get_type() == XorPeerAddress::TYPE);
        let peers = attributes.map(|(_, raw)| {
            XorPeerAddress::from_raw(raw).map(|peer| peer.addr(request.transaction_id()))
        });
        let peers: Vec<_> = peers
            .collect::<Result<_, _>>()
            .or(Err(ErrorCode::BAD_REQUEST))?;
        if peers.iter().any(|peer| peer.is_ipv4() != relayed.is_ipv4()) {
            return Err(ErrorCode::PEER_ADDRESS_FAMILY_MISMATCH);
        }
        match (
            request.method(),
            peers.as_slice(),
            request.attribute::<ChannelNumber>(),
        ) {
            (CHANNEL_BIND, [peer], Ok(number)) => self.peers.bind(now, number.channel(), *peer),
            (CREATE_PERMISSION, [_, ..], _) => self
                .peers
                .permit(now, &peers.iter().map(SocketAddr::ip).collect::<Vec<_>>()),
            _ => Err(ErrorCode::BAD_REQUEST),
        }
    }
}

impl Access {
    pub(super) fn on_request(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        client: Client,
        request: &Message,
    ) -> Outcome {
        let transaction = Transaction {
            client,
            method: request.method(),
            id: request.transaction_id(),
        };
        if request.has_method(BINDING) {
            // Only for a client that has an allocation: a stranger could aim the response.
            self.allocation_of(client)?
                .requests
                .take(cx.now, REQUESTS, 1)?;
            self.auth.may_challenge(cx.now, client)?;
            let mapped = XorMappedAddress::new(client.address, transaction.id);
            return transaction.respond(cx, MessageClass::Success, &[&mapped], None);
        }
        Dropped::Malformed.unless(matches!(
            request.method(),
            ALLOCATE | REFRESH | CREATE_PERMISSION | CHANNEL_BIND
        ))?;
        let (username, key) = match self.authenticate(cx, client, request) {
            Ok(signer) => signer,
            Err(code) => {
                self.auth.may_challenge(cx.now, client)?;
                return transaction.challenge(cx, code, &self.auth.nonce(cx.now, client));
            }
        };

        // RFC 8489 section 6.3.1.
        let types = request.iter_attributes().map(|(_, raw)| raw.get_type());
        let unknown: Vec<_> = types
            .filter(|kind| kind.comprehension_required() && !UNDERSTOOD.contains(kind))
            .collect();
        if !unknown.is_empty() {
            let error = ErrorCode::builder(ErrorCode::UNKNOWN_ATTRIBUTE)
                .build()
                .or(Err(Dropped::Malformed))?;
            return transaction.respond(
                cx,
                MessageClass::Error,
                &[&error, &UnknownAttributes::new(&unknown)],
                Some(&key),
            );
        }

        if self.handles.contains_key(&client) {
            self.on_own_request(cx, mesh, transaction, request)
        } else if request.has_method(ALLOCATE) {
            self.allocate(cx, mesh, transaction, request, &username, &key)
                .or_else(|code| {
                    cx.counters.allocations_refused += 1;
                    transaction.fail(cx, code, &key)
                })
        } else {
            transaction.fail(cx, ErrorCode::ALLOCATION_MISMATCH, &key)
        }
    }

    /// RFC 8489 section 9.2.4. An allocation keeps its key, which so outlasts the credential.
    fn authenticate(
        &mut self,
        cx: &mut Context,
        client: Client,
        request: &Message,
    ) -> Result<(String, IntegrityKey), u16> {
        let (Ok(username), Some(nonce)) = (
            request.attribute::<Username>(),
            request.raw_attribute(Nonce::TYPE),
        ) else {
            return Err(ErrorCode::UNAUTHORIZED);
        };
        if !self.auth.is_fresh(cx.now, client, &nonce.value) {
            return Err(ErrorCode::STALE_NONCE);
        }
        let username = username.username();
        let key = match self.allocation_of(client) {
            Ok(own) => {
                (own.username == username && is_signed(request, &own.key)).then(|| own.key.clone())
            }
            Err(_) => Grant::read(username, cx.wall_clock)
                .and_then(|_| self.auth.key_of(request, username)),
        };
        cx.counters.auth_failures += u64::from(key.is_none());
        Ok((username.to_owned(), key.ok_or(ErrorCode::UNAUTHORIZED)?))
    }

    /// Section 7.2. The response waits for the exit.
    fn allocate(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        transaction: Transaction,
        request: &Message,
        username: &str,
        key: &IntegrityKey,
    ) -> Result<(), u16> {
        let transport = request
            .attribute::<RequestedTransport>()
            .or(Err(ErrorCode::BAD_REQUEST))?;
        if transport.protocol() != RequestedTransport::UDP {
            return Err(ErrorCode::UNSUPPORTED_TRANSPORT_PROTOCOL);
        }
        let family = match request
            .attribute::<RequestedAddressFamily>()
            .map(|asked| asked.family())
        {
            Ok(AddressFamily::IPV4) => 4,
            Ok(AddressFamily::IPV6) => 6,
            Err(_) => 0,
        };
        let (username, subscriber) = (
            username.to_owned(),
            subscriber(transaction.client.address.ip()),
        );
        if self.per_credential.of(&username) >= self.limits.allocations_per_credential
            || self.per_address.of(&subscriber) >= self.limits.allocations_per_address
        {
            return Err(ErrorCode::ALLOCATION_QUOTA_REACHED);
        }
        let handle = self.admit(cx.now).ok_or(ErrorCode::INSUFFICIENT_CAPACITY)?;
        let tunnel = Grant::read(&username, cx.wall_clock).and_then(|grant| {
            Tunnel::new(
                cx.now,
                handle,
                mesh.find(grant.exit)?,
                Content::Request {
                    outside: grant.outside,
                    family,
                },
            )
        });
        let allocation = Allocation {
            request: transaction,
            username,
            key: key.clone(),
            tunnel: tunnel.ok_or(ErrorCode::SERVER_ERROR)?,
            peers: Peers::default(),
            born_at: cx.now,
            ends_at: cx.now + LIFETIME,
            wakes_at: cx.now,
            bytes: Bucket::default(),
            requests: Bucket::default(),
        };
        self.insert(handle, allocation);
        self.wake(cx, mesh, handle);
        Ok(())
    }

    fn on_own_request(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        transaction: Transaction,
        request: &Message,
    ) -> Outcome {
        let handle = *self
            .handles
            .get(&transaction.client)
            .ok_or(Dropped::Session)?;
        let own = self.allocation_of(transaction.client)?;
        own.requests.take(cx.now, REQUESTS, 1)?;
        match (request.method(), own.tunnel.relayed()) {
            // A retransmission, before or after the response (section 7.2).
            (ALLOCATE, relayed) if transaction.id == own.request.id => {
                relayed.map_or(Ok(()), |relayed| own.grant(cx, relayed))
            }
            (ALLOCATE, _) | (_, None) => {
                transaction.fail(cx, ErrorCode::ALLOCATION_MISMATCH, &own.key)
            }
            // Section 8.2.
            (REFRESH, _) => {
                let ends = request
                    .attribute::<Lifetime>()
                    .is_ok_and(|asked| asked.seconds() == 0);
                own.ends_at = if ends {
                    cx.now
                } else {
                    (cx.now + LIFETIME).min(own.born_at + LONGEST_ALLOCATION)
                };
                let sent = transaction.succeed(cx, &[&own.lifetime(cx.now)], &own.key);
                if ends {
                    self.remove(cx, mesh, handle);
                }
                sent
            }
            (_, Some(relayed)) => {
                if let Err(code) = own.admit_peers(cx.now, request, relayed) {
                    return transaction.fail(cx, code, &own.key);
                }
                let sent = transaction.succeed(cx, &[], &own.key);
                // The exit hears of the permission ahead of the data that needs it.
                self.wake(cx, mesh, handle);
                sent
            }
        }
    }
}
