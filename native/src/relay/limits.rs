//! The relay's fixed limits. A `Rate` is so many a second after a burst. `Tiers` has one rate for a source,
//! one for its site, and one for all. The limits that a home sets are in `config::Limits`.

use super::context::Millis;
use super::rate::{Rate, Tiers};

/// New allocations. Each costs three X25519 operations. More get 508.
pub const NEW_ALLOCATIONS: Tiers = Tiers {
    subscriber: Rate::new(100, 256),
    site: Rate::new(200, 512),
    all: Rate::new(1000, 1000),
};

/// Challenges over UDP, where the address may be forged. More get no answer.
pub const CHALLENGES: Tiers = Tiers {
    subscriber: Rate::new(50, 200),
    site: Rate::new(100, 400),
    all: Rate::new(5000, 5000),
};

/// The life of an allocation.
pub const LONGEST_ALLOCATION: Millis = 12 * 3_600_000;

/// Requests of one allocation. More are dropped.
pub const REQUESTS: Rate = Rate::new(20, 200);

/// Permissions of one allocation. More get 508.
pub const MAX_PERMISSIONS: usize = 32;

/// Channels of one allocation. More get 508.
pub const MAX_CHANNELS: usize = 64;

/// New sessions at an exit. Each costs three X25519 operations. More get 500.
pub const HANDSHAKES: Rate = Rate::new(1000, 1000);

/// Binding requests to a peer that has not consented. ICE sends one in 50 ms (RFC 8445 section 14.2).
pub const PROBES: Rate = Rate::new(20, 20);

/// The bytes of such a request.
pub const MAX_PROBE: usize = 256;

/// Peers of one allocation that have consented. Further peers get only Binding requests.
pub const MAX_CONSENTING_PEERS: usize = 32;

/// TCP and TLS connections without an allocation. The oldest of the busiest site gives way.
pub const MAX_PENDING_STREAMS: usize = 1024;

/// A connection is closed after this long without an allocation.
pub const PENDING_LIFETIME: Millis = 10_000;

/// It is also closed after this many messages without one. Making an allocation takes two.
pub const MAX_PENDING_MESSAGES: usize = 32;

/// TLS handshakes. Each holds up the relay's thread for as much as a millisecond.
pub const TLS_HANDSHAKES: Tiers = Tiers {
    subscriber: Rate::new(25, 50),
    site: Rate::new(50, 100),
    all: Rate::new(200, 200),
};

/// Unsent bytes on a connection. Beyond it whole messages are dropped, because late media is of no use.
pub const MAX_UNSENT: usize = 64 << 10;
