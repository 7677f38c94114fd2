//! What an allocation's access relay and its exit say to each other, unread by the relays between.
//!
//! The handshake has the shape of Noise's NK: the access relay knows the exit's long-term key and
//! brings only a fresh one, so the exit learns nothing of who it is.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use super::context::Millis;
use super::crypto::{KeyPair, Opener, PublicKey, Sealer, Secret, Shared};
use crate::relay::limits::MAX_PERMISSIONS;

/// The first byte of a body.
pub const HANDSHAKE: u8 = 0;
pub const SEALED: u8 = 1;

/// Either end gives a session up when it has not heard the other for so long.
pub const SILENCE: Millis = 20_000;

/// Finds a session at its exit: the start of the access relay's fresh key.
pub type Label = [u8; 8];

pub fn label_of(key: &PublicKey) -> Label {
    key.first_chunk().copied().unwrap_or_default()
}

/// One length for both families. IPv4 is mapped (RFC 4291 section 2.5.5.2).
pub fn encode_ip(ip: IpAddr) -> [u8; 16] {
    match ip {
        IpAddr::V4(ip) => ip.to_ipv6_mapped().octets(),
        IpAddr::V6(ip) => ip.octets(),
    }
}

pub fn decode_ip(bytes: [u8; 16]) -> IpAddr {
    Ipv6Addr::from(bytes).to_canonical()
}

fn encode_address(kind: u8, address: SocketAddr) -> [u8; 19] {
    let mut bytes = [kind; 19];
    bytes[1..17].copy_from_slice(&encode_ip(address.ip()));
    bytes[17..].copy_from_slice(&address.port().to_be_bytes());
    bytes
}

fn decode_address(bytes: &[u8]) -> Option<(SocketAddr, &[u8])> {
    let (&[ip @ .., high, low], rest) = bytes.split_first_chunk::<18>()?;
    Some((
        SocketAddr::new(decode_ip(ip), u16::from_be_bytes([high, low])),
        rest,
    ))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content<'a> {
    /// To or from a peer.
    Data(SocketAddr, &'a [u8]),
    /// Outward, beside a new header: the addresses that have a TURN permission.
    Refresh(&'a [[u8; 16]]),
    /// Outward: the allocation has ended.
    Close,
    /// Back, for a refresh when nothing else has gone back since the last.
    Alive,
    /// Outward, in the handshake. `family` is 4, 6, or 0 for either.
    Request {
        outside: bool,
        family: u8,
    },
    /// Back, in the handshake: the relayed address, or a TURN error code.
    Granted(SocketAddr),
    Refused(u16),
}

impl<'a> Content<'a> {
    /// Appends to `out`.
    pub fn seal(self, sealer: &mut Sealer, associated: &[u8], out: &mut Vec<u8>) -> Option<()> {
        let mut seal = |parts: &[&[u8]]| sealer.seal(associated, parts, out);
        match self {
            Self::Data(peer, payload) => seal(&[&encode_address(0, peer), payload]),
            Self::Refresh(permitted) => seal(&[&[1], permitted.as_flattened()]),
            Self::Close => seal(&[&[2]]),
            Self::Alive => seal(&[&[3]]),
            // The last three have one length, so that no reply is longer than its request.
            Self::Request { outside, family } => seal(&[&[4, outside.into(), family], &[0; 16]]),
            Self::Granted(relayed) => seal(&[&encode_address(5, relayed)]),
            Self::Refused(code) => seal(&[&[6], &code.to_be_bytes(), &[0; 16]]),
        }
    }

    /// Gives the content with its counter.
    pub fn open(
        opener: &mut Opener,
        associated: &[u8],
        sealed: &'a mut [u8],
    ) -> Option<(u32, Self)> {
        let (counter, text) = opener.open(associated, sealed)?;
        let content = match &*text {
            [0, rest @ ..] => {
                decode_address(rest).map(|(peer, payload)| Self::Data(peer, payload))?
            }
            [1, rest @ ..] if rest.len() <= 16 * MAX_PERMISSIONS => {
                Self::Refresh(rest.as_chunks().0)
            }
            [2] => Self::Close,
            [3] => Self::Alive,
            [4, outside, family, padding @ ..] if padding.len() == 16 => Self::Request {
                outside: *outside == 1,
                family: *family,
            },
            [5, rest @ ..] => Self::Granted(decode_address(rest)?.0),
            [6, high, low, ..] => Self::Refused(u16::from_be_bytes([*high, *low])),
            _ => return None,
        };
        Some((counter, content))
    }
}

/// One end's keys.
pub struct Keys {
    pub sealer: Sealer,
    pub opener: Opener,
}

/// What both ends know after the first message.
pub struct Handshake {
    shared: Shared,
    access: PublicKey,
    exit: PublicKey,
}

impl Handshake {
    pub fn at_access(fresh: &KeyPair, exit: &PublicKey) -> Option<Self> {
        Some(Self {
            shared: fresh.agree(exit)?,
            access: fresh.public,
            exit: *exit,
        })
    }

    pub fn at_exit(long_term: &KeyPair, access: &PublicKey) -> Option<Self> {
        Some(Self {
            shared: long_term.agree(access)?,
            access: *access,
            exit: long_term.public,
        })
    }

    /// Protects the request alone.
    pub fn first_secret(&self) -> Secret {
        Secret::new("request", &[&self.shared, &self.access, &self.exit])
    }

    pub fn access_keys(&self, fresh: &KeyPair, reply: &PublicKey) -> Option<Keys> {
        let secret = self.secret(&fresh.agree(reply)?, reply);
        Some(Keys {
            sealer: secret.sealer("outward"),
            opener: secret.opener("back"),
        })
    }

    /// The exit's own fresh key makes a replayed request yield other keys.
    pub fn exit_keys(&self) -> Option<(PublicKey, Keys)> {
        let fresh = KeyPair::generate();
        let secret = self.secret(&fresh.agree(&self.access)?, &fresh.public);
        Some((
            fresh.public,
            Keys {
                sealer: secret.sealer("back"),
                opener: secret.opener("outward"),
            },
        ))
    }

    fn secret(&self, fresh: &Shared, reply: &PublicKey) -> Secret {
        Secret::new(
            "session",
            &[&self.shared, fresh, &self.access, &self.exit, reply],
        )
    }
}
