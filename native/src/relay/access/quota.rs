//! How many allocations one party may hold (RFC 8656 section 7.2, step 10).
//!
//! A pool is what this relay may take of an exit's ports, or of its other sessions. Its members are
//! users and call links. Nobody has a quota, and least of all an address, which many people can be
//! behind. When a pool is full, a newcomer takes the place of whoever holds the most of it, so that
//! holding on to allocations keeps nobody out.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::net::IpAddr;

use ipnet::IpNet;

use super::auth::Login;
use super::grant::{Grant, Pseudonym};
use crate::relay::config::Tag;
use crate::relay::context::Millis;
use crate::relay::rate::{Tally, site, subscriber};

/// An exit, and whether the allocations take its ports.
type Pool = (Tag, bool);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Pool(Pool),
    Member(Pool, Pseudonym),
    Source(Pool, Pseudonym, IpNet),
}

/// Who holds an allocation, from the widest to the narrowest: the pool, its member, and that
/// member's site and subscriber.
#[derive(Clone, Copy)]
pub struct Claim([Holder; 4]);

impl Claim {
    pub fn new(grant: &Grant, address: IpAddr) -> Self {
        let (pool, member) = ((grant.exit, grant.outside), grant.member);
        Self([
            Holder::Pool(pool),
            Holder::Member(pool, member),
            Holder::Source(pool, member, site(address)),
            Holder::Source(pool, member, subscriber(address)),
        ])
    }
}

/// An allocation, as far as it matters for who must make room.
#[derive(Clone, Copy)]
pub struct Tenant {
    pub claim: Claim,
    pub is_idle: bool,
    pub born_at: Millis,
}

pub enum Room {
    Free,
    /// Once the allocation with this handle is gone.
    InPlaceOf(u16),
    None,
}

#[derive(Default)]
pub struct Quotas {
    held: Tally<Holder>,
    /// By username: how many allocations each live credential has made, and when it expires.
    spent: HashMap<String, (usize, Millis)>,
}

impl Quotas {
    /// Ending an allocation gives nothing back to its credential. Otherwise one credential could
    /// turn out allocation after allocation, and use up the rate of new ones at its address.
    pub fn is_spent(&self, login: &Login, limit: usize) -> bool {
        self.spent
            .get(&login.username)
            .is_some_and(|(made, _)| *made >= limit)
    }

    pub fn spend(&mut self, login: &Login) {
        let entry = self.spent.entry(login.username.clone());
        entry.or_insert((0, login.expires_at)).0 += 1;
    }

    pub fn expire(&mut self, now: Millis) {
        self.spent.retain(|_, (_, expires_at)| now < *expires_at);
        self.spent.shrink_to(2 * self.spent.len());
    }

    /// In a full pool, the member with the most gives way, there the site with the most, and there
    /// the subscriber with the most: with an idle allocation if it has one, and with its oldest.
    /// The newcomer counts too, as idle and the youngest. If that makes it the one, there is no room.
    /// If only the relay is full, the same happens in the pool with the most.
    pub fn room_for(
        &self,
        newcomer: Claim,
        pool_size: u16,
        is_relay_full: bool,
        tenants: impl Iterator<Item = (u16, Tenant)>,
    ) -> Room {
        let [pool, ..] = newcomer.0;
        let is_pool_full = self.held.of(&pool) >= pool_size.into();
        if !is_pool_full && !is_relay_full {
            return Room::Free;
        }
        let rank = |tenant: &Tenant| {
            let holdings = tenant
                .claim
                .0
                .map(|holder| self.held.of(&holder) + usize::from(newcomer.0.contains(&holder)));
            (holdings, tenant.is_idle, Reverse(tenant.born_at))
        };
        let own_rank = rank(&Tenant {
            claim: newcomer,
            is_idle: true,
            born_at: Millis::MAX,
        });
        tenants
            .filter(|(_, tenant)| !is_pool_full || tenant.claim.0[0] == pool)
            .map(|(handle, tenant)| (rank(&tenant), handle))
            .max()
            .filter(|(rank, _)| *rank > own_rank)
            .map_or(Room::None, |(_, handle)| Room::InPlaceOf(handle))
    }

    pub fn hold(&mut self, claim: Claim) {
        for holder in claim.0 {
            self.held.add(holder);
        }
    }

    pub fn release(&mut self, claim: Claim) {
        for holder in &claim.0 {
            self.held.remove(holder);
        }
    }
}
