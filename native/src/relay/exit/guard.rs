//! Which outside addresses an exit sends to (RFC 8656 section 21.2.2).

use std::net::{IpAddr, SocketAddr};
use std::sync::LazyLock;

use ipnet::IpNet;

/// What the IANA's special-purpose registries (RFC 6890) do not call globally reachable, and the
/// IPv6 blocks that embed an IPv4 address. Global unicast is `2000::/3` (RFC 3587 section 3).
const NOT_PUBLIC: [&str; 21] = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.88.99.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "198.51.100.0/24",
    "203.0.113.0/24",
    "240.0.0.0/4",
    "::/3",
    "4000::/2",
    "8000::/1",
    "2001::/23",
    "2001:db8::/32",
    "2002::/16",
    "3fff::/20",
];

static BLOCKS: LazyLock<Vec<IpNet>> =
    LazyLock::new(|| NOT_PUBLIC.iter().flat_map(|block| block.parse()).collect());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Refused,
    /// Gets only STUN until it answers.
    Public,
    /// By the operator.
    Listed,
}

pub struct Guard {
    pub listed: Vec<IpNet>,
    /// This relay's addresses and ports.
    pub own: Vec<SocketAddr>,
    /// The link addresses of the network.
    pub relays: Vec<SocketAddr>,
}

impl Guard {
    pub fn judge(&self, peer: SocketAddr) -> Verdict {
        let (ip, port) = (peer.ip().to_canonical(), peer.port());
        let is_broadcast = matches!(ip, IpAddr::V4(ip) if ip.is_broadcast());
        let is_one_host = !(ip.is_unspecified() || ip.is_multicast() || is_broadcast);
        let within = |blocks: &[IpNet]| blocks.iter().any(|block| block.contains(&ip));
        if !is_one_host || port == 0 || self.relays.contains(&SocketAddr::new(ip, port)) {
            Verdict::Refused
        } else if within(&self.listed) {
            // By port alone: a wildcard socket, or NAT, hides which listed addresses are ours.
            if self.own.iter().any(|own| own.port() == port) {
                Verdict::Refused
            } else {
                Verdict::Listed
            }
        } else if within(&BLOCKS) || self.own.iter().any(|own| own.ip() == ip) {
            Verdict::Refused
        } else {
            Verdict::Public
        }
    }
}
