//! The aliases by which a browser knows its relayed address and its peers. TURN and ICE write
//! addresses in the clear, and an exit's address would tell the client's network whom it calls.
//!
//! An alias is the address and port encrypted with FF1 (NIST SP 800-38G) under a key of the call.
//! `shared/relay/alias.ts` is the client's side, and must give the same results.

use std::collections::VecDeque;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::LazyLock;

use aes::Aes128;
use fpe::ff1::{FF1, FlexibleNumeralString};
use ipnet::IpNet;

use crate::relay::limits::MAX_PERMISSIONS;

pub type AliasKey = [u8; 16];

/// Browsers treat these blocks specially, so an alias is in the same one as its address, or in none.
const KEPT_BLOCKS: [&str; 12] = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "224.0.0.0/3",
    "2000::/3",
    "fc00::/7",
    "fe80::/10",
];
/// Browsers refuse candidates below it, so a lower port has no alias and is none.
const FIRST_PORT: u16 = 1024;

static BLOCKS: LazyLock<Vec<IpNet>> =
    LazyLock::new(|| KEPT_BLOCKS.iter().flat_map(|block| block.parse()).collect());

fn block_of(address: SocketAddr) -> Option<&'static IpNet> {
    BLOCKS.iter().find(|block| block.contains(&address.ip()))
}

/// The address and then the port, the highest bit first.
fn bits_of(address: SocketAddr) -> Vec<u16> {
    let ip = match address.ip() {
        IpAddr::V4(ip) => ip.octets().to_vec(),
        IpAddr::V6(ip) => ip.octets().to_vec(),
    };
    let bytes = ip.into_iter().chain(address.port().to_be_bytes());
    bytes
        .flat_map(|byte| (0..8).rev().map(move |bit| u16::from(byte >> bit & 1)))
        .collect()
}

fn address_of(bits: &[u16]) -> Option<SocketAddr> {
    let number = |bits: &[u16]| bits.iter().fold(0, |sum, bit| sum << 1 | u128::from(*bit));
    let (ip, port) = bits.split_last_chunk::<16>()?;
    let ip: IpAddr = match ip.len() {
        32 => Ipv4Addr::from(u32::try_from(number(ip)).ok()?).into(),
        _ => Ipv6Addr::from(number(ip)).into(),
    };
    Some(SocketAddr::new(ip, number(port).try_into().ok()?))
}

#[derive(Clone, Copy)]
enum Direction {
    ToAlias,
    ToAddress,
}

/// Repeats the cipher until the result is usable, which is cycle walking (Black and Rogaway,
/// "Ciphers with Arbitrary Finite Domains"). Five times in six, once is enough.
fn convert(key: &AliasKey, direction: Direction, from: SocketAddr) -> Option<SocketAddr> {
    let block = block_of(from);
    let is_usable =
        |address: &SocketAddr| address.port() >= FIRST_PORT && block_of(*address) == block;
    let cipher = FF1::<Aes128>::new(key, 2).ok()?;
    let mut address = Some(from).filter(is_usable)?;
    loop {
        let mut bits = bits_of(address);
        let rest = bits.split_off(block.map_or(0, IpNet::prefix_len).into());
        let rest = FlexibleNumeralString::from(rest);
        let rest = match direction {
            Direction::ToAlias => cipher.encrypt(&[], &rest),
            Direction::ToAddress => cipher.decrypt(&[], &rest),
        };
        bits.extend(Vec::from(rest.ok()?));
        address = address_of(&bits)?;
        if is_usable(&address) {
            return Some(address);
        }
    }
}

/// One allocation's. Without a key, each address is its own alias.
pub struct Aliases {
    key: Option<AliasKey>,
    /// The peers that the client has named in a request, each as its alias and its address, the
    /// latest first. Packets are only looked up here, so that none costs an encryption.
    named: VecDeque<(SocketAddr, SocketAddr)>,
}

impl Aliases {
    pub fn new(key: Option<AliasKey>) -> Self {
        Self {
            key,
            named: VecDeque::new(),
        }
    }

    pub fn encrypt(&self, address: SocketAddr) -> Option<SocketAddr> {
        self.key.map_or(Some(address), |key| {
            convert(&key, Direction::ToAlias, address)
        })
    }

    /// Gives the address of a peer, and remembers both.
    pub fn learn(&mut self, alias: SocketAddr) -> Option<SocketAddr> {
        let Some(key) = &self.key else {
            return Some(alias);
        };
        let address = self
            .address_of(alias)
            .or_else(|| convert(key, Direction::ToAddress, alias))?;
        self.named.retain(|(known, _)| *known != alias);
        self.named.truncate(MAX_PERMISSIONS - 1);
        self.named.push_front((alias, address));
        Some(address)
    }

    pub fn address_of(&self, alias: SocketAddr) -> Option<SocketAddr> {
        let named = self.named.iter().find(|(known, _)| *known == alias);
        self.key.map_or(Some(alias), |_| Some(named?.1))
    }

    pub fn alias_of(&self, address: SocketAddr) -> Option<SocketAddr> {
        let named = self.named.iter().find(|(_, known)| *known == address);
        self.key.map_or(Some(address), |_| Some(named?.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The client is tested against the same file.
    #[test]
    fn aliases_are_those_that_the_client_makes() {
        let vectors: Vec<[String; 2]> =
            serde_json::from_str(include_str!("../../../../shared/relay/alias.vectors.json"))
                .unwrap();
        let key = std::array::from_fn(|index| u8::try_from(index).unwrap());
        let mut aliases = Aliases::new(Some(key));
        assert!(vectors.len() > 10);
        for pair in vectors {
            let [address, alias] = pair.map(|text| text.parse().unwrap());
            assert_eq!(aliases.encrypt(address), Some(alias));
            assert_eq!(aliases.alias_of(address), None);
            assert_eq!(aliases.learn(alias), Some(address));
            assert_eq!(aliases.alias_of(address), Some(alias));
        }
        assert_eq!(aliases.learn(([12, 0, 0, 1], 1023).into()), None);
    }
}
