//! The settings of `relay-types.ts` as JavaScript gives them, and their checks.

use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ipnet::IpNet;
use napi_derive::napi;

use crate::relay::config::{Foreign, Invalid, Limits, Member, Network, require, tag_of};
use crate::relay::io::sockets::Transport;
use crate::relay::io::stream::{Tls, tls_config};

type Checked<T> = Result<T, Invalid>;

#[napi(object)]
#[derive(Clone)]
pub struct Endpoint {
    pub host: String,
    pub port: f64,
}

#[napi(object)]
#[derive(Clone)]
pub struct TurnListener {
    pub transport: String,
    pub host: String,
    pub port: f64,
}

#[napi(object)]
pub struct RelayNode {
    pub id: String,
    pub public_key: String,
    pub address: Option<Endpoint>,
    pub foreign: Option<String>,
}

#[napi(object)]
pub struct RelayLink {
    pub between: Vec<String>,
    pub cost: f64,
}

#[napi(object)]
#[derive(Default)]
pub struct RelayNetwork {
    pub relays: Vec<RelayNode>,
    pub links: Vec<RelayLink>,
    pub longest_path: Option<f64>,
}

#[napi(object)]
pub struct RelayCertificate {
    pub cert: String,
    pub key: String,
}

#[napi(object)]
#[derive(Default)]
pub struct AccessConfig {
    pub listen: Vec<TurnListener>,
    pub secrets: Vec<String>,
    pub certificate: Option<RelayCertificate>,
}

#[napi(object)]
pub struct RelayedAddress {
    pub bind: String,
    pub advertise: Option<String>,
}

#[napi(object)]
pub struct PortRange {
    pub first: f64,
    pub last: f64,
}

#[napi(object)]
#[derive(Default)]
pub struct ExitConfig {
    pub addresses: Vec<RelayedAddress>,
    pub ports: Option<PortRange>,
    pub permitted_peers: Option<Vec<String>>,
}

#[napi(object)]
#[derive(Default)]
pub struct RelayLimits {
    pub allocations: Option<f64>,
    pub allocations_per_credential: Option<f64>,
    pub bytes_per_second: Option<f64>,
}

#[napi(object)]
pub struct RelayConfig {
    pub id: String,
    pub private_key: String,
    pub network: Option<RelayNetwork>,
    pub link_listen: Option<Vec<Endpoint>>,
    pub access: Option<AccessConfig>,
    pub exit: Option<ExitConfig>,
    pub limits: Option<RelayLimits>,
}

#[napi(object)]
pub struct RelayUpdate {
    pub network: Option<RelayNetwork>,
    pub permitted_peers: Option<Vec<String>>,
    pub certificate: Option<RelayCertificate>,
    pub secrets: Option<Vec<String>>,
    pub home_time: Option<f64>,
}

/// Numbers come as they are: Node-API's own conversion would round and wrap them.
#[allow(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "checked just before"
)]
fn whole<T: TryFrom<u32>>(
    value: f64,
    range: RangeInclusive<u32>,
    rule: &'static str,
) -> Checked<T> {
    require(
        value.fract() == 0.0
            && value >= f64::from(*range.start())
            && value <= f64::from(*range.end()),
        rule,
    )?;
    T::try_from(value as u32).or(Err(Invalid(rule)))
}

/// From seconds to milliseconds.
pub fn time(seconds: f64) -> Checked<u64> {
    whole::<u64>(seconds, 0..=u32::MAX, "A time is whole seconds since 1970.")
        .map(|seconds| seconds * 1000)
}

pub fn key(text: &str) -> Checked<[u8; 32]> {
    let bytes = BASE64_URL_SAFE_NO_PAD
        .decode(text)
        .ok()
        .and_then(|bytes| bytes.try_into().ok());
    bytes.ok_or(Invalid("A relay key is 32 bytes in base64url."))
}

fn ip(text: &str) -> Checked<IpAddr> {
    text.parse()
        .map(|ip: IpAddr| ip.to_canonical())
        .or(Err(Invalid("A host must be an IPv4 or IPv6 address.")))
}

pub fn address(host: &str, port: f64) -> Checked<SocketAddr> {
    Ok(SocketAddr::new(
        ip(host)?,
        whole(port, 0..=65_535, "A port is 0 to 65,535.")?,
    ))
}

pub fn one_per_family(ips: impl Iterator<Item = IpAddr>) -> Checked<()> {
    let (v4, v6): (Vec<_>, Vec<_>) = ips.partition(IpAddr::is_ipv4);
    require(
        v4.len() <= 1 && v6.len() <= 1,
        "Links and the exit each take at most one IPv4 and one IPv6 address.",
    )
}

pub fn secrets(secrets: Vec<String>) -> Checked<Vec<String>> {
    let valid = secrets.len() <= 16 && secrets.iter().all(|secret| secret.len() >= 16);
    require(
        valid,
        "There are at most 16 secrets, each of 16 characters or more.",
    )
    .map(|()| secrets)
}

pub fn permitted_peers(blocks: &[String]) -> Checked<Vec<IpNet>> {
    require(
        blocks.len() <= 256,
        "There are at most 256 permitted peers.",
    )?;
    let parse = |text: &String| text.parse().or_else(|_| ip(text).map(IpNet::from));
    blocks
        .iter()
        .map(parse)
        .collect::<Result<_, _>>()
        .or(Err(Invalid(
            "A permitted peer is an address or a CIDR block.",
        )))
}

impl TurnListener {
    pub fn check(&self) -> Checked<(Transport, SocketAddr)> {
        let transport = match self.transport.as_str() {
            "udp" => Transport::Udp,
            "tcp" => Transport::Tcp,
            "tls" => Transport::Tls,
            _ => return Err(Invalid("A transport is udp, tcp or tls.")),
        };
        Ok((transport, address(&self.host, self.port)?))
    }
}

impl RelayNetwork {
    pub fn check(&self) -> Checked<Network> {
        let mut relays = Vec::new();
        for relay in &self.relays {
            let address = relay
                .address
                .as_ref()
                .map(|at| address(&at.host, at.port))
                .transpose()?;
            relays.push(Member {
                id: relay.id.clone(),
                key: key(&relay.public_key)?,
                address,
            });
        }
        // `Network::new` refuses 0, and says what it wants.
        let number = |value| whole(value, 0..=u32::MAX, "").unwrap_or(0);
        let mut links = Vec::new();
        for link in &self.links {
            let [a, b] = link.between.as_slice() else {
                return Err(Invalid("A link has two ends."));
            };
            links.push((a.as_str(), b.as_str(), number(link.cost)));
        }
        let mut network = Network::new(
            relays,
            &links,
            self.longest_path
                .map_or(Network::DEFAULT_LONGEST_PATH, number),
        )?;
        for relay in &self.relays {
            let part = match relay.foreign.as_deref() {
                None => continue,
                Some("lender") => Foreign::Lender,
                Some("borrower") => Foreign::Borrower,
                Some(_) => return Err(Invalid("A foreign relay is a lender or a borrower.")),
            };
            network.foreign.insert(tag_of(&relay.id), part);
        }
        Ok(network)
    }
}

impl RelayCertificate {
    pub fn check(&self) -> Checked<Tls> {
        tls_config(&self.cert, &self.key)
    }
}

impl RelayedAddress {
    /// Gives the bound address, then the advertised one.
    pub fn check(&self) -> Checked<(IpAddr, IpAddr)> {
        let (bind, advertise) = (
            ip(&self.bind)?,
            ip(self.advertise.as_ref().unwrap_or(&self.bind))?,
        );
        let valid = !advertise.is_unspecified()
            && !advertise.is_multicast()
            && bind.is_ipv4() == advertise.is_ipv4();
        require(
            valid,
            "An exit advertises one host, in the family that it binds.",
        )
        .map(|()| (bind, advertise))
    }
}

impl PortRange {
    pub fn check(&self) -> Checked<RangeInclusive<u16>> {
        const RULE: &str = "An exit has 1 to 4,096 ports, from 1024 up.";
        let ports =
            whole::<u16>(self.first, 1024..=65_535, RULE)?..=whole(self.last, 1024..=65_535, RULE)?;
        require((1..=4096).contains(&ports.len()), RULE).map(|()| ports)
    }
}

impl RelayLimits {
    pub fn check(&self) -> Checked<Limits> {
        let default = Limits::default();
        let count = |value: Option<f64>, default| {
            value.map_or(Ok(default), |value| {
                whole(value, 1..=32_768, "A limit on allocations is 1 to 32,768.")
            })
        };
        let rate = |value| {
            whole(
                value,
                2000..=1_000_000_000,
                "bytesPerSecond is 2,000 to 1,000,000,000.",
            )
        };
        Ok(Limits {
            allocations: count(self.allocations, default.allocations)?,
            allocations_per_credential: count(
                self.allocations_per_credential,
                default.allocations_per_credential,
            )?,
            bytes_per_second: self
                .bytes_per_second
                .map_or(Ok(default.bytes_per_second), rate)?,
        })
    }
}
