use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, SocketAddr};

use crate::relay::config::{Config, ExitConfig, Identity, Limits, Member, Network};
use crate::relay::context::{Client, Destination, Dropped, Millis};
use crate::relay::node::{Node, Stats};

pub const SECRET: &str = "a secret of the home";
/// The wall clock at the start, in seconds.
pub const EPOCH: u64 = 1_800_000_000;

/// Steele, Lea and Flood's `SplitMix64`.
pub struct Seeded(pub u64);

impl Seeded {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        usize::try_from((z ^ z >> 31) % limit as u64).unwrap()
    }

    pub fn bytes(&mut self, length: usize) -> Vec<u8> {
        (0..length)
            .map(|_| u8::try_from(self.below(256)).unwrap())
            .collect()
    }
}

pub fn id(relay: usize) -> String {
    format!("r{relay}")
}

/// Public as far as the guard can tell. No packet is ever sent to it.
pub fn ip(relay: usize) -> IpAddr {
    [11, 0, 0, u8::try_from(relay).unwrap()].into()
}

pub fn identity(relay: usize) -> Identity {
    Identity::new(&id(relay), &[u8::try_from(relay + 1).unwrap(); 32]).unwrap()
}

pub type Links = [(usize, usize, u32)];

pub fn network(links: &Links, longest_path: u32) -> Network {
    let count = 1 + links
        .iter()
        .map(|link| link.0.max(link.1))
        .max()
        .unwrap_or(0);
    let member = |n| Member {
        id: id(n),
        key: identity(n).keys.public,
        address: Some((ip(n), 5000).into()),
    };
    let members: Vec<_> = (0..count).map(member).collect();
    let links: Vec<_> = links
        .iter()
        .map(|&(a, b, cost)| (&*members[a].id, &*members[b].id, cost))
        .collect();
    Network::new(members.clone(), &links, longest_path).unwrap()
}

pub fn row(relays: usize) -> Vec<(usize, usize, u32)> {
    (1..relays).map(|n| (n - 1, n, 1)).collect()
}

#[derive(Clone)]
pub struct Datagram {
    pub from: usize,
    pub to: usize,
    pub bytes: Vec<u8>,
}

pub struct Sim {
    pub now: Millis,
    pub random: Seeded,
    pub loss_percent: usize,
    /// Directions, from and to, in which nothing gets through.
    pub cut: Vec<(usize, usize)>,
    pub limits: Limits,
    pub network: Network,
    pub nodes: Vec<Option<Node>>,
    in_flight: BTreeMap<Millis, Vec<Datagram>>,
    /// All that was sent over links, if it is `Some`.
    pub capture: Option<Vec<Datagram>>,
    pub to_clients: HashMap<Client, Vec<Vec<u8>>>,
    pub to_peers: Vec<(SocketAddr, Vec<u8>)>,
}

impl Sim {
    /// With every link up.
    pub fn new(seed: u64, links: &Links, longest_path: u32) -> Self {
        let network = network(links, longest_path);
        let mut sim = Self {
            now: 0,
            random: Seeded(seed),
            loss_percent: 0,
            cut: Vec::new(),
            limits: Limits::default(),
            nodes: network.members.iter().map(|_| None).collect(),
            network,
            in_flight: BTreeMap::new(),
            capture: None,
            to_clients: HashMap::new(),
            to_peers: Vec::new(),
        };
        (0..sim.nodes.len()).for_each(|relay| sim.start(relay));
        sim.run(1000);
        sim
    }

    /// Starts a relay anew, with nothing but its long-term key.
    pub fn start(&mut self, relay: usize) {
        let exit = ExitConfig {
            addresses: vec![ip(relay)],
            ports: Some(20_000..=20_001),
            ..ExitConfig::default()
        };
        let (network, secrets, limits) = (self.network.clone(), vec![SECRET.into()], self.limits);
        self.nodes[relay] = Some(
            Node::new(
                self.now,
                Config {
                    identity: identity(relay),
                    network,
                    secrets,
                    exit,
                    limits,
                },
            )
            .unwrap(),
        );
    }

    pub fn node(&mut self, relay: usize) -> &mut Node {
        let node = self.nodes[relay].as_mut().unwrap();
        (node.cx.now, node.cx.wall_clock) = (self.now, EPOCH * 1000 + self.now);
        node
    }

    pub fn stats(&mut self, relay: usize) -> Stats {
        self.node(relay).stats()
    }

    pub fn dropped(&mut self, relay: usize, why: Dropped) -> u64 {
        self.node(relay).cx.counters.dropped[why as usize]
    }

    /// Does `act` to a relay and gives all that it sends as a result, without running its timers.
    pub fn provoke(
        &mut self,
        relay: usize,
        act: impl FnOnce(&mut Node),
    ) -> Vec<(Destination, Vec<u8>)> {
        let node = self.node(relay);
        act(node);
        node.mesh.flush(&mut node.cx);
        let sent = node
            .cx
            .out
            .iter()
            .map(|(to, bytes)| (to, bytes.to_vec()))
            .collect();
        node.cx.out.clear();
        sent
    }

    /// Does `act` to a relay, if it lives, and sends the result. Links take 5 to 20 ms, and so reorder.
    pub fn act(&mut self, from: usize, act: impl FnOnce(&mut Node)) {
        if self.nodes[from].is_none() {
            return;
        }
        let sent = self.provoke(from, |node| {
            act(node);
            node.finish();
        });
        for (destination, bytes) in sent {
            match destination {
                Destination::Client(client) => {
                    self.to_clients.entry(client).or_default().push(bytes);
                }
                Destination::Peer { address, .. } => self.to_peers.push((address, bytes)),
                Destination::Neighbour(address) => {
                    let to = (0..self.nodes.len())
                        .find(|relay| ip(*relay) == address.ip())
                        .unwrap();
                    let datagram = Datagram { from, to, bytes };
                    if let Some(capture) = &mut self.capture {
                        capture.push(datagram.clone());
                    }
                    if self.random.below(100) >= self.loss_percent
                        && !self.cut.contains(&(from, to))
                    {
                        let arrival = self.now + 5 + self.random.below(16) as u64;
                        self.in_flight.entry(arrival).or_default().push(datagram);
                    }
                }
            }
        }
    }

    /// Wakes a relay only for a packet or at its own deadline, as the real loop does.
    pub fn run(&mut self, duration: Millis) {
        let end = self.now + duration;
        loop {
            for mut datagram in self.in_flight.remove(&self.now).unwrap_or_default() {
                self.act(datagram.to, |node| node.on_link(&mut datagram.bytes));
            }
            for relay in 0..self.nodes.len() {
                if self.nodes[relay]
                    .as_ref()
                    .is_some_and(|node| node.deadline() <= self.now)
                {
                    self.act(relay, |_| {});
                }
            }
            if self.now == end {
                return;
            }
            let deadlines = self.nodes.iter().flatten().map(Node::deadline);
            let next = deadlines
                .chain(self.in_flight.keys().next().copied())
                .fold(end, Millis::min);
            assert!(next > self.now, "a relay would spin");
            self.now = next;
        }
    }
}
