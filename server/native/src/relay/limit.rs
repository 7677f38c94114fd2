//! Rates and quotas.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::context::{Dropped, Millis, Outcome};

#[derive(Clone, Copy)]
pub struct Rate {
    pub per_second: u64,
    pub burst: u64,
}

/// A token bucket, full at first.
#[derive(Clone, Copy, Default)]
pub struct Bucket {
    /// In thousandths of a token.
    spent: u64,
    at: Millis,
}

impl Bucket {
    pub fn take(&mut self, now: Millis, rate: Rate, tokens: u64) -> Outcome {
        let earned = now.saturating_sub(self.at).saturating_mul(rate.per_second);
        self.spent = self.spent.saturating_sub(earned);
        self.at = now;
        Dropped::Rate.unless(self.spent + tokens * 1000 <= rate.burst * 1000)?;
        self.spent += tokens * 1000;
        Ok(())
    }

    /// A small packet counts as 100 bytes, so a cap on bytes caps packets too.
    pub fn take_bytes(&mut self, now: Millis, per_second: u64, length: usize) -> Outcome {
        self.take(
            now,
            Rate {
                per_second,
                burst: per_second,
            },
            length.max(100) as u64,
        )
    }
}

/// How many things each owner holds. It forgets an owner who holds none.
pub struct Tally<Owner>(HashMap<Owner, usize>);

impl<Owner> Default for Tally<Owner> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<Owner: Hash + Eq> Tally<Owner> {
    pub fn of(&self, owner: &Owner) -> usize {
        self.0.get(owner).copied().unwrap_or(0)
    }

    pub fn add(&mut self, owner: Owner) {
        *self.0.entry(owner).or_default() += 1;
    }

    pub fn remove(&mut self, owner: &Owner) {
        match self.0.get_mut(owner) {
            Some(count) if *count > 1 => *count -= 1,
            _ => drop(self.0.remove(owner)),
        }
    }
}

/// What one subscriber has: an IPv4 address, or an IPv6 /64.
pub fn subscriber(address: IpAddr) -> IpAddr {
    prefix(address, 32, 64)
}

/// What a flood would congest as one.
pub fn site(address: IpAddr) -> IpAddr {
    prefix(address, 24, 48)
}

fn prefix(address: IpAddr, v4_bits: u32, v6_bits: u32) -> IpAddr {
    match address {
        IpAddr::V4(ip) => Ipv4Addr::from(ip.to_bits() & u32::MAX << (32 - v4_bits)).into(),
        IpAddr::V6(ip) => Ipv6Addr::from(ip.to_bits() & u128::MAX << (128 - v6_bits)).into(),
    }
}
