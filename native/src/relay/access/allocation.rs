//! One TURN allocation (RFC 8656 section 6). Errors are TURN's codes.

use std::net::SocketAddr;

use turn_types::AddressFamily;
use turn_types::attribute::{
    ChannelNumber, Lifetime, RequestedAddressFamily, XorPeerAddress, XorRelayedAddress,
};
use turn_types::message::{CHANNEL_BIND, CREATE_PERMISSION};
use turn_types::stun::attribute::{
    Attribute, AttributeFromRaw, AttributeStaticType, ErrorCode, XorMappedAddress,
};
use turn_types::stun::message::{IntegrityKey, Message, StunParseError};

use super::alias::Aliases;
use super::auth::Login;
use super::peers::Peers;
use super::quota::{Claim, Tenant};
use super::tunnel::Tunnel;
use super::wire::Transaction;
use crate::relay::context::{Context, Dropped, Millis, Outcome};
use crate::relay::limits::{LONGEST_ALLOCATION, MAX_PERMISSIONS, REQUESTS};
use crate::relay::rate::Bucket;

/// Section 3.2's default, which is all that is ever granted.
const LIFETIME: Millis = 600_000;
/// A call is never silent for so long: ICE checks its path every 4 to 6 s (RFC 7675 section 5.1).
const IDLE_AFTER: Millis = 10_000;

/// 4, 6, or 0 for either. `None` for a family that is neither.
pub fn family_asked_by(request: &Message) -> Option<u8> {
    match request
        .attribute::<RequestedAddressFamily>()
        .map(|asked| asked.family())
    {
        Ok(AddressFamily::IPV4) => Some(4),
        Ok(AddressFamily::IPV6) => Some(6),
        Err(StunParseError::MissingAttribute(_)) => Some(0),
        Err(_) => None,
    }
}

pub struct Allocation {
    /// The Allocate request that made it.
    pub request: Transaction,
    pub username: String,
    pub key: IntegrityKey,
    pub claim: Claim,
    pub tunnel: Tunnel,
    pub peers: Peers,
    pub aliases: Aliases,
    /// When a peer's packet last came.
    pub heard_at: Option<Millis>,
    born_at: Millis,
    pub ends_at: Millis,
    pub wakes_at: Millis,
    pub bytes: Bucket,
    requests: Bucket,
}

impl Allocation {
    pub fn new(
        now: Millis,
        request: Transaction,
        login: &Login,
        claim: Claim,
        tunnel: Tunnel,
    ) -> Self {
        Self {
            request,
            username: login.username.clone(),
            key: login.key.clone(),
            claim,
            tunnel,
            peers: Peers::default(),
            aliases: Aliases::new(login.grant.alias_key),
            heard_at: None,
            born_at: now,
            ends_at: now + LIFETIME,
            wakes_at: now,
            bytes: Bucket::default(),
            requests: Bucket::default(),
        }
    }

    pub fn as_tenant(&self, now: Millis) -> Tenant {
        Tenant {
            claim: self.claim,
            is_idle: self.heard_at.is_none_or(|at| now >= at + IDLE_AFTER),
            born_at: self.born_at,
        }
    }

    /// Only for a request that is signed with `key`, so that nobody else can use up its rate.
    pub fn count_request(&mut self, now: Millis) -> Outcome {
        self.requests.take(now, REQUESTS, 1)
    }

    /// Section 8.2.
    pub fn refresh(
        &mut self,
        now: Millis,
        request: &Message,
        relayed: SocketAddr,
    ) -> Result<(), u16> {
        match (family_asked_by(request), relayed) {
            (Some(0), _) | (Some(4), SocketAddr::V4(_)) | (Some(6), SocketAddr::V6(_)) => {}
            _ => return Err(ErrorCode::PEER_ADDRESS_FAMILY_MISMATCH),
        }
        self.ends_at = match request.attribute::<Lifetime>() {
            Ok(asked) if asked.seconds() == 0 => now,
            _ => (now + LIFETIME).min(self.born_at + LONGEST_ALLOCATION),
        };
        Ok(())
    }

    pub fn lifetime(&self, now: Millis) -> Lifetime {
        Lifetime::new(u32::try_from(self.ends_at.saturating_sub(now).div_ceil(1000)).unwrap_or(0))
    }

    /// Section 7.2. The relayed address stands in for the mapped one too, as a client may copy that
    /// into its candidate's related address.
    pub fn grant(&self, cx: &mut Context, relayed: SocketAddr) -> Outcome {
        let id = self.request.id;
        let relayed = self.aliases.encrypt(relayed).ok_or(Dropped::Malformed)?;
        let (relayed, mapped) = (
            XorRelayedAddress::new(relayed, id),
            XorMappedAddress::new(relayed, id),
        );
        self.request
            .succeed(cx, &[&relayed, &mapped, &self.lifetime(cx.now)], &self.key)
    }

    /// Sections 10.2 and 12.2.
    pub fn admit_peers(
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
        if peers.len() > MAX_PERMISSIONS {
            return Err(ErrorCode::INSUFFICIENT_CAPACITY);
        }
        let peers = peers.into_iter().map(|alias| self.aliases.learn(alias));
        let peers: Vec<_> = peers.collect::<Option<_>>().ok_or(ErrorCode::FORBIDDEN)?;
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
