//! What every part of the state machine is handed: the time, and a place for packets and counts.

use std::net::SocketAddr;
use std::ops::Range;

/// Milliseconds on a clock that never goes back.
pub type Millis = u64;

/// The longest packet that is relayed.
pub const MAX_PAYLOAD: usize = 1500;
/// Holds `MAX_PAYLOAD` in any of its wrappings.
pub const MAX_DATAGRAM: usize = 2048;

/// A TURN client's 5-tuple (RFC 8656 section 2).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Client {
    pub via: Via,
    pub address: SocketAddr,
}

/// With the adapter's number for the socket or the connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Via {
    Udp(usize),
    Stream(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    Neighbour(SocketAddr),
    Client(Client),
    /// Sent from the exit's `port`.
    Peer {
        port: u16,
        address: SocketAddr,
    },
}

/// Why a packet was dropped; `../../relay-types.ts` describes each. Its sender is never told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dropped {
    Malformed,
    Link,
    Header,
    NoPath,
    Session,
    Permission,
    Peer,
    Rate,
    Congestion,
}

impl Dropped {
    /// In the order of the variants.
    pub const NAMES: [&str; 9] = [
        "malformed",
        "link",
        "header",
        "noPath",
        "session",
        "permission",
        "peer",
        "rate",
        "congestion",
    ];

    pub fn unless(self, condition: bool) -> Outcome {
        if condition { Ok(()) } else { Err(self) }
    }
}

pub type Outcome<T = ()> = Result<T, Dropped>;

#[derive(Clone, Default)]
pub struct Counters {
    pub allocations_granted: u64,
    pub allocations_refused: u64,
    pub auth_failures: u64,
    pub from_clients: u64,
    pub to_clients: u64,
    pub forwarded_out: u64,
    pub forwarded_back: u64,
    pub joined: u64,
    pub to_peers: u64,
    pub from_peers: u64,
    pub route_refreshes: u64,
    pub heartbeats: u64,
    pub internal_errors: u64,
    pub dropped: [u64; Dropped::NAMES.len()],
}

impl Counters {
    pub fn note(&mut self, outcome: Outcome) {
        if let Some(count) = outcome
            .err()
            .and_then(|why| self.dropped.get_mut(why as usize))
        {
            *count += 1;
        }
    }
}

/// Packets to send, in one buffer that is used again and again.
#[derive(Default)]
pub struct Outbox {
    bytes: Vec<u8>,
    packets: Vec<(Destination, Range<usize>)>,
}

impl Outbox {
    pub fn push(&mut self, to: Destination, parts: &[&[u8]]) {
        let start = self.bytes.len();
        for part in parts {
            self.bytes.extend_from_slice(part);
        }
        self.packets.push((to, start..self.bytes.len()));
    }

    pub fn iter(&self) -> impl Iterator<Item = (Destination, &[u8])> {
        let packets = self.packets.iter();
        packets.filter_map(|(to, range)| Some((*to, self.bytes.get(range.clone())?)))
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.packets.clear();
    }
}

#[derive(Default)]
pub struct Context {
    pub now: Millis,
    /// Milliseconds since 1970. Relays need not agree on it.
    pub wall_clock: u64,
    pub out: Outbox,
    pub counters: Counters,
}
