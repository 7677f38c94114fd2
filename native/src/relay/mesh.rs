//! The overlay: links to neighbours, paths around those that are down, and forwarding. This is all
//! of the middle role, and nothing in it belongs to a call.

mod forward;
pub mod header;
pub mod link;
pub mod message;
pub mod neighbour;
pub mod paths;

use std::collections::VecDeque;

pub use self::forward::{Arrival, Route};
use self::header::{HOP_LIMIT, HeaderKeys};
use self::link::Link;
use self::neighbour::{Neighbour, Outages};
use self::paths::Paths;
use super::config::{Identity, Network, Tag, edge};
use super::context::{Context, Dropped, Millis, Outcome};
use super::crypto::PublicKey;

/// The number of the link from a relay to itself, for allocations whose exit is their access.
pub const LOCAL: u16 = 0;

pub struct Mesh {
    pub me: Identity,
    network: Network,
    neighbours: Vec<Neighbour>,
    last_number: u16,
    outages: Outages,
    paths: Paths,
    keys: HeaderKeys,
    /// Messages on the `LOCAL` link.
    pub local: VecDeque<Vec<u8>>,
}

impl Mesh {
    pub fn new(now: Millis, me: Identity, network: Network) -> Self {
        let mut mesh = Self {
            me,
            network: network.clone(),
            neighbours: Vec::new(),
            last_number: LOCAL,
            outages: Outages::new(),
            paths: Paths::default(),
            keys: HeaderKeys::new(now),
            local: VecDeque::new(),
        };
        mesh.set_network(now, network);
        mesh
    }

    pub fn set_network(&mut self, now: Millis, network: Network) {
        let linked: Vec<_> = network.neighbours(self.me.tag).collect();
        let same_headers = network.longest_path == self.network.longest_path;
        let stays = |old: &Neighbour| {
            linked
                .iter()
                .any(|(tag, new)| (*tag, new.key) == (old.tag, old.key))
        };
        self.neighbours.retain(|old| same_headers && stays(old));
        for (tag, member) in linked {
            let Some(address) = member.address else {
                continue;
            };
            if let Some(known) = self.neighbours.iter_mut().find(|known| known.tag == tag) {
                known.address = address;
            } else if let Some(link) = Link::new(&self.me, &member.key, network.longest_path) {
                let number = self.unused_number();
                self.neighbours
                    .push(Neighbour::new(number, tag, member.key, address, link));
            }
        }
        self.network = network;
        self.survey(now);
        self.find_paths();
    }

    /// Numbers go round, so that the slots of a neighbour that is gone lead nowhere.
    fn unused_number(&mut self) -> u16 {
        loop {
            self.last_number = self.last_number % (HOP_LIMIT - 1) + 1;
            if self
                .neighbours
                .iter()
                .all(|neighbour| neighbour.number != self.last_number)
            {
                return self.last_number;
            }
        }
    }

    pub fn header_length(&self) -> usize {
        header::length(self.network.longest_path)
    }

    /// The key of a relay, if it is this one or in the network.
    pub fn key_of(&self, relay: Tag) -> Option<PublicKey> {
        if relay == self.me.tag {
            return Some(self.me.keys.public);
        }
        Some(self.network.members.get(&relay)?.key)
    }

    /// Gives the number of the link that a datagram came over, and its messages.
    pub fn receive<'a>(
        &mut self,
        cx: &mut Context,
        datagram: &'a mut [u8],
    ) -> Outcome<(u16, &'a mut [u8])> {
        let sender = datagram.get(1..5).ok_or(Dropped::Link)?;
        let neighbour = self
            .neighbours
            .iter_mut()
            .find(|neighbour| neighbour.tag == sender);
        let neighbour = neighbour.ok_or(Dropped::Link)?;
        Ok((neighbour.number, neighbour.receive(cx, datagram)?))
    }

    pub fn flush(&mut self, cx: &mut Context) {
        for neighbour in &mut self.neighbours {
            neighbour.flush(cx);
        }
    }

    pub fn tick(&mut self, cx: &mut Context) {
        self.keys.tick(cx.now);
        self.survey(cx.now);
        let none = Outages::new();
        for neighbour in &mut self.neighbours {
            if neighbour.beat_at <= cx.now {
                let is_ours = !self.network.foreign.contains_key(&neighbour.tag);
                neighbour.beat(cx, if is_ours { &self.outages } else { &none });
            }
        }
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.neighbours
            .iter()
            .map(|neighbour| neighbour.beat_at)
            .min()
    }

    /// Works out which links are down: our own as we see them, others as the neighbours tell. News
    /// travels no further than a path can reach, which also ends an echo of it once a link is back.
    /// None passes between domains: it would show the graph, and let the other domain cut links in it.
    fn survey(&mut self, now: Millis) {
        let mut outages = Outages::new();
        for neighbour in &self.neighbours {
            if !neighbour.is_up(now) {
                outages.insert(edge(self.me.tag, neighbour.tag), 0);
                continue;
            }
            if self.network.foreign.contains_key(&neighbour.tag) {
                continue;
            }
            for (link, distance) in &neighbour.outages {
                let distance = distance.saturating_add(1);
                let is_near = distance < self.network.longest_path - 1;
                if is_near && !link.contains(&self.me.tag) && self.network.costs.contains_key(link)
                {
                    let known = outages.entry(*link).or_insert(distance);
                    *known = distance.min(*known);
                }
            }
        }
        if outages != self.outages {
            self.outages = outages;
            let ours = self
                .neighbours
                .iter_mut()
                .filter(|each| !self.network.foreign.contains_key(&each.tag));
            ours.for_each(Neighbour::hurry);
            self.find_paths();
        }
    }

    fn find_paths(&mut self) {
        self.paths = Paths::new(&self.network, self.me.tag, |link| {
            self.outages.contains_key(link)
        });
    }

    fn id_of(&self, tag: Tag) -> String {
        self.network
            .members
            .get(&tag)
            .map(|member| member.id.clone())
            .unwrap_or_default()
    }

    pub fn neighbour_states(&self, now: Millis) -> Vec<(String, bool)> {
        let state = |neighbour: &Neighbour| (self.id_of(neighbour.tag), neighbour.is_up(now));
        self.neighbours.iter().map(state).collect()
    }

    /// Each ends with its destination.
    pub fn live_paths(&self) -> Vec<Vec<String>> {
        let others = self
            .network
            .members
            .keys()
            .filter(|tag| **tag != self.me.tag);
        let paths = others.filter_map(|tag| self.paths.to(*tag, self.network.longest_path - 1));
        paths
            .map(|path| path.iter().map(|tag| self.id_of(*tag)).collect())
            .collect()
    }
}
