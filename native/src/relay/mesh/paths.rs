//! The cheapest live paths from one relay, for each number of links that a path may have.

use std::collections::BTreeMap;

use crate::relay::config::{Edge, Network, Tag};

#[derive(Clone)]
struct Path {
    cost: u32,
    /// Without the start.
    relays: Vec<Tag>,
}

/// Entry `n` holds the paths of at most `n` links.
#[derive(Default)]
pub struct Paths(Vec<BTreeMap<Tag, Path>>);

impl Paths {
    /// Bellman-Ford, whose rounds are just these tables. Of equal paths the shorter is kept.
    pub fn new(network: &Network, start: Tag, is_down: impl Fn(&Edge) -> bool) -> Self {
        let mut best = BTreeMap::from([(
            start,
            Path {
                cost: 0,
                relays: Vec::new(),
            },
        )]);
        let mut rounds = Vec::new();
        for _ in 1..network.longest_path {
            let before = best.clone();
            for (&[a, b], cost) in network.costs.iter().filter(|(edge, _)| !is_down(edge)) {
                for (from, to) in [(a, b), (b, a)] {
                    let Some(path) = before.get(&from) else {
                        continue;
                    };
                    if from != start && network.foreign.contains_key(&from) {
                        continue;
                    }
                    let cost = path.cost + cost;
                    if best.get(&to).is_none_or(|known| cost < known.cost) {
                        best.insert(
                            to,
                            Path {
                                cost,
                                relays: [path.relays.as_slice(), &[to]].concat(),
                            },
                        );
                    }
                }
            }
            rounds.push(before);
        }
        rounds.push(best);
        Self(rounds)
    }

    pub fn to(&self, exit: Tag, most_links: u8) -> Option<&[Tag]> {
        Some(&self.0.get(usize::from(most_links))?.get(&exit)?.relays)
    }
}
