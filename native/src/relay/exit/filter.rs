//! Narrows a TURN permission, which is for a whole host, to the ports that the client has sent to.
//!
//! The host is mostly an exit. Without this, anyone with an allocation there could try every port to
//! find the calls, time a browser's STUN errors, and use up a call's bandwidth.

use std::collections::VecDeque;
use std::net::SocketAddr;

const MAX_PEERS: usize = 64;

/// The newest first.
#[derive(Default)]
pub struct Filter(VecDeque<SocketAddr>);

impl Filter {
    pub fn open_to(&mut self, peer: SocketAddr) {
        if !self.0.contains(&peer) {
            self.0.truncate(MAX_PEERS - 1);
            self.0.push_front(peer);
        }
    }

    /// Until the client has sent to a host, any port of it passes, as in RFC 8656 section 9.
    pub fn passes(&self, peer: SocketAddr) -> bool {
        self.0.contains(&peer) || self.0.iter().all(|known| known.ip() != peer.ip())
    }
}
