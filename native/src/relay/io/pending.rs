//! The connections that have no allocation. Anyone can open one, so their number is bounded; but a
//! newcomer is never refused for it, or idle connections would keep every call out.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::net::IpAddr;

use ipnet::IpNet;

use crate::relay::limits::MAX_PENDING_STREAMS;
use crate::relay::rate::site;

/// By site. A lower number is an older connection.
#[derive(Default)]
pub struct PendingStreams(HashMap<IpNet, BTreeSet<usize>>);

impl PendingStreams {
    pub fn enter(&mut self, address: IpAddr, number: usize) {
        self.0.entry(site(address)).or_default().insert(number);
    }

    pub fn leave(&mut self, address: IpAddr, number: usize) {
        let site = site(address);
        if let Some(numbers) = self.0.get_mut(&site) {
            numbers.remove(&number);
            if numbers.is_empty() {
                self.0.remove(&site);
            }
        }
    }

    /// Who must go before another can enter: the oldest of the site that has the most.
    pub fn in_the_way(&self) -> Option<usize> {
        if self.0.values().map(BTreeSet::len).sum::<usize>() < MAX_PENDING_STREAMS {
            return None;
        }
        let fullest = self
            .0
            .values()
            .max_by_key(|numbers| (numbers.len(), Reverse(numbers.first())));
        fullest?.first().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_from_many_addresses_turns_out_only_its_own() {
        let address = |number: usize| {
            let [.., subnet, site] = number.to_be_bytes();
            match number {
                0 => IpAddr::from([12, 0, 0, 1]),
                _ => IpAddr::from([0x2a00, 0, site.into(), subnet.into(), 0, 0, 0, 1]),
            }
        };
        let (mut pending, mut turned_out) = (PendingStreams::default(), BTreeSet::new());
        for number in 0..3 * MAX_PENDING_STREAMS {
            if let Some(other) = pending.in_the_way() {
                pending.leave(address(other), other);
                turned_out.insert(other);
            }
            pending.enter(address(number), number);
        }
        assert_eq!(turned_out.len(), 2 * MAX_PENDING_STREAMS);
        assert!(!turned_out.contains(&0));
        (0..3 * MAX_PENDING_STREAMS).for_each(|number| pending.leave(address(number), number));
        assert!(pending.0.is_empty());
    }
}
