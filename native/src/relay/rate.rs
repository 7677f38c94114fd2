//! Rates and quotas.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};
use std::net::IpAddr;

use ipnet::IpNet;

use super::context::{Dropped, Millis, Outcome};

#[derive(Clone, Copy)]
pub struct Rate {
    pub per_second: u64,
    pub burst: u64,
}

impl Rate {
    /// So many a second, after a burst.
    pub const fn new(per_second: u64, burst: u64) -> Self {
        Self { per_second, burst }
    }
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
            Rate::new(per_second, per_second),
            length.max(100) as u64,
        )
    }
}

/// Each rate is above the one before, so that no subscriber or site can use up the next.
#[derive(Clone, Copy)]
pub struct Tiers {
    pub subscriber: Rate,
    pub site: Rate,
    pub all: Rate,
}

/// Limits a rate by source. It keeps no address, so sources share a bucket where they hash alike.
pub struct TieredLimiter {
    tiers: Tiers,
    hasher: RandomState,
    subscribers: Vec<Bucket>,
    sites: Vec<Bucket>,
    all: Bucket,
}

impl TieredLimiter {
    const BUCKETS: u16 = 4096;

    pub fn new(tiers: Tiers) -> Self {
        Self {
            tiers,
            hasher: RandomState::new(),
            subscribers: vec![Bucket::default(); Self::BUCKETS.into()],
            sites: vec![Bucket::default(); Self::BUCKETS.into()],
            all: Bucket::default(),
        }
    }

    /// A refusal costs no token, or one site could empty the buckets of every subscriber.
    pub fn pass(&mut self, now: Millis, address: IpAddr) -> Outcome {
        let [of_subscriber, of_site] = [subscriber(address), site(address)].map(|source| {
            let [high, low, ..] = self.hasher.hash_one(source).to_be_bytes();
            usize::from(u16::from_be_bytes([high, low]) % Self::BUCKETS)
        });
        let subscriber = self
            .subscribers
            .get_mut(of_subscriber)
            .ok_or(Dropped::Rate)?;
        let site = self.sites.get_mut(of_site).ok_or(Dropped::Rate)?;
        let mut after = (*subscriber, *site);
        after.0.take(now, self.tiers.subscriber, 1)?;
        after.1.take(now, self.tiers.site, 1)?;
        self.all.take(now, self.tiers.all, 1)?;
        (*subscriber, *site) = after;
        Ok(())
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
pub fn subscriber(address: IpAddr) -> IpNet {
    IpNet::new_assert(address, if address.is_ipv4() { 32 } else { 64 }).trunc()
}

/// What a flood would congest as one, and what one party easily has: a /24 or a /48.
pub fn site(address: IpAddr) -> IpNet {
    IpNet::new_assert(address, if address.is_ipv4() { 24 } else { 48 }).trunc()
}
