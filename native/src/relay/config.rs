//! A relay's settings, checked. `../../relay-types.ts` describes each.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;

use aws_lc_rs::digest::{SHA256, digest};
use ipnet::IpNet;

use super::crypto::{KeyPair, PublicKey};

/// Names the rule that is broken, and repeats no value: it may be a key or an address.
#[derive(Debug, PartialEq, Eq)]
pub struct Invalid(pub &'static str);

pub fn require(condition: bool, rule: &'static str) -> Result<(), Invalid> {
    if condition {
        Ok(())
    } else {
        Err(Invalid(rule))
    }
}

/// A relay's id on the wire: the first bytes of its SHA-256.
pub type Tag = [u8; 4];

pub fn tag_of(id: &str) -> Tag {
    let hash = digest(&SHA256, id.as_bytes());
    hash.as_ref().first_chunk().copied().unwrap_or_default()
}

fn require_id(id: &str) -> Result<(), Invalid> {
    let allowed = |c| matches!(c, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-');
    let valid = (1..=64).contains(&id.len()) && id.bytes().all(allowed);
    require(
        valid,
        "A relay id is 1 to 64 of a-z, 0-9, '.', '_' and '-'.",
    )
}

#[derive(Clone)]
pub struct Member {
    pub id: String,
    pub key: PublicKey,
    pub address: Option<SocketAddr>,
}

/// A relay of another domain, by its part in sharing an exit. It is only ever the end of a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Foreign {
    Lender,
    Borrower,
}

/// A link, by its two ends in ascending order.
pub type Edge = [Tag; 2];

pub fn edge(a: Tag, b: Tag) -> Edge {
    [a.min(b), a.max(b)]
}

#[derive(Clone)]
pub struct Network {
    pub members: BTreeMap<Tag, Member>,
    pub foreign: BTreeMap<Tag, Foreign>,
    pub costs: BTreeMap<Edge, u32>,
    /// In relays.
    pub longest_path: u8,
}

impl Network {
    pub const DEFAULT_LONGEST_PATH: u32 = 4;

    pub fn new(
        relays: Vec<Member>,
        links: &[(&str, &str, u32)],
        longest_path: u32,
    ) -> Result<Self, Invalid> {
        require(relays.len() <= 64, "A network has at most 64 relays.")?;
        // So that one heartbeat can name them all.
        require(links.len() <= 128, "A network has at most 128 links.")?;
        let longest_path = u8::try_from(longest_path).unwrap_or(0);
        require(
            (2..=7).contains(&longest_path),
            "The longest path is 2 to 7 relays.",
        )?;

        let (mut members, mut keys, probe) =
            (BTreeMap::new(), BTreeSet::new(), KeyPair::generate());
        for member in relays {
            require_id(&member.id)?;
            require(
                probe.agree(&member.key).is_some(),
                "A relay's public key is not usable.",
            )?;
            require(keys.insert(member.key), "Two relays have the same key.")?;
            let reachable = |at: SocketAddr| {
                at.port() != 0 && !at.ip().is_unspecified() && !at.ip().is_multicast()
            };
            require(
                member.address.is_none_or(reachable),
                "A relay's address must be one host and a port.",
            )?;
            let twin = members.insert(tag_of(&member.id), member);
            require(
                twin.is_none(),
                "Two relays have the same id, or ids that hash alike.",
            )?;
        }
        let mut costs = BTreeMap::new();
        for &(a, b, cost) in links {
            let known = |id| {
                members
                    .get(&tag_of(id))
                    .is_some_and(|member| member.id == id)
            };
            require(
                a != b && known(a) && known(b),
                "A link joins two different relays of the network.",
            )?;
            require(
                (1..=65_535).contains(&cost),
                "A link's cost is 1 to 65,535.",
            )?;
            let twin = costs.insert(edge(tag_of(a), tag_of(b)), cost);
            require(twin.is_none(), "A link is listed twice.")?;
        }
        Ok(Self {
            members,
            foreign: BTreeMap::new(),
            costs,
            longest_path,
        })
    }

    pub fn neighbours(&self, of: Tag) -> impl Iterator<Item = (Tag, &Member)> {
        let linked = self
            .members
            .iter()
            .filter(move |(tag, _)| self.costs.contains_key(&edge(of, **tag)));
        linked.map(|(tag, member)| (*tag, member))
    }
}

pub struct Identity {
    pub id: String,
    pub tag: Tag,
    pub keys: KeyPair,
}

impl Identity {
    pub fn new(id: &str, private_key: &[u8; 32]) -> Result<Self, Invalid> {
        require_id(id)?;
        Ok(Self {
            id: id.to_owned(),
            tag: tag_of(id),
            keys: KeyPair::new(private_key),
        })
    }

    pub fn require_place_in(&self, network: &Network) -> Result<(), Invalid> {
        let listed = network.members.get(&self.tag);
        let matches =
            listed.is_none_or(|member| member.id == self.id && member.key == self.keys.public);
        require(matches, "The network lists this relay with another key.")?;
        let addressed = network
            .neighbours(self.tag)
            .all(|(_, member)| member.address.is_some());
        require(addressed, "Each neighbour needs an address.")
    }
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub allocations: usize,
    pub allocations_per_credential: usize,
    pub bytes_per_second: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            allocations: 4096,
            allocations_per_credential: 16,
            bytes_per_second: 1_000_000,
        }
    }
}

#[derive(Clone, Default)]
pub struct ExitConfig {
    /// As advertised, IPv4 first. Empty without the exit role.
    pub addresses: Vec<IpAddr>,
    pub ports: Option<RangeInclusive<u16>>,
    pub permitted_peers: Vec<IpNet>,
    /// Every address that the relay has bound, with the port where it serves TURN or links.
    pub own: Vec<SocketAddr>,
}

pub struct Config {
    pub identity: Identity,
    pub network: Network,
    /// Empty without the access role.
    pub secrets: Vec<String>,
    pub exit: ExitConfig,
    pub limits: Limits,
}

#[derive(Default)]
pub struct Update {
    pub network: Option<Network>,
    pub secrets: Option<Vec<String>>,
    pub permitted_peers: Option<Vec<IpNet>>,
    /// The time at the home, in milliseconds since 1970.
    pub home_time: Option<u64>,
}
