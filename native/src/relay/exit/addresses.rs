//! Hands out relayed addresses. Only the configured ports have sockets; any other port number just
//! names an allocation to the others of the same exit.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;

use turn_types::stun::attribute::ErrorCode;

use crate::relay::crypto::random;
use crate::relay::session::Label;

/// Browsers refuse some ports, the highest being 10080 (Fetch standard, "port blocking").
const FIRST_INNER_PORT: u16 = 16_384;

pub struct Addresses {
    ips: Vec<IpAddr>,
    real: Option<RangeInclusive<u16>>,
    taken: HashMap<SocketAddr, Label>,
}

impl Addresses {
    pub fn new(ips: Vec<IpAddr>, real: Option<RangeInclusive<u16>>) -> Self {
        Self {
            ips,
            real,
            taken: HashMap::new(),
        }
    }

    pub fn is_real(&self, port: u16) -> bool {
        self.real.as_ref().is_some_and(|real| real.contains(&port))
    }

    /// The address in `family`, which is 4, 6, or 0 for either.
    pub fn ip(&self, family: u8) -> Option<IpAddr> {
        self.ips
            .iter()
            .copied()
            .find(|ip| family == 0 || ip.is_ipv4() == (family == 4))
    }

    /// Picks at random (RFC 8656 section 7.2), or gives a TURN error code.
    pub fn take(&mut self, owner: Label, family: u8, real: bool) -> Result<SocketAddr, u16> {
        let ip = self
            .ip(family)
            .ok_or(ErrorCode::ADDRESS_FAMILY_NOT_SUPPORTED)?;
        let ports = if real {
            self.real.clone()
        } else {
            Some(FIRST_INNER_PORT..=u16::MAX)
        };
        let (first, last) = ports.ok_or(ErrorCode::INSUFFICIENT_CAPACITY)?.into_inner();
        let start = first + u16::from_ne_bytes(random()) % (last - first + 1);
        let mut candidates = (start..=last)
            .chain(first..start)
            .map(|port| SocketAddr::new(ip, port));
        let free =
            candidates.find(|at| self.is_real(at.port()) == real && !self.taken.contains_key(at));
        let address = free.ok_or(ErrorCode::INSUFFICIENT_CAPACITY)?;
        self.taken.insert(address, owner);
        Ok(address)
    }

    pub fn owner(&self, address: SocketAddr) -> Option<Label> {
        self.taken.get(&address).copied()
    }

    pub fn release(&mut self, address: SocketAddr) {
        self.taken.remove(&address);
    }

    pub fn real_count(&self) -> usize {
        self.real.as_ref().map_or(0, ExactSizeIterator::len)
    }

    pub fn real_in_use(&self) -> usize {
        self.taken
            .keys()
            .filter(|address| self.is_real(address.port()))
            .count()
    }
}
