//! The other side of `relay.ts`. An error's message starts with its code.

mod settings;
mod stats;

use std::net::{SocketAddr, TcpStream};
use std::os::fd::BorrowedFd;

use napi::{Error, Result};
use napi_derive::napi;

use self::settings::{
    Endpoint, PortRange, RelayCertificate, RelayConfig, RelayNetwork, RelayUpdate, RelayedAddress,
    TurnListener,
};
use self::stats::RelayStats;
use crate::relay::config::{Config, ExitConfig, Identity, Invalid, Update, require};
use crate::relay::io::sockets::{Sockets, Transport};
use crate::relay::io::streams::Streams;
use crate::relay::io::{Running, WAKE_GAP};
use crate::relay::node::Node;

impl From<Invalid> for Error {
    fn from(Invalid(rule): Invalid) -> Self {
        Self::from_reason(format!("relay_config: {rule}"))
    }
}

fn cannot_listen(error: impl std::fmt::Display) -> Error {
    Error::from_reason(format!("relay_listen: {error}"))
}

fn closed() -> Error {
    Error::from_reason("relay_closed: The relay is closed.")
}

#[napi(object)]
#[derive(Clone, Default)]
pub struct Listening {
    pub turn: Vec<TurnListener>,
    pub link: Vec<Endpoint>,
}

#[napi]
pub struct Relay {
    running: Option<Running>,
    listening: Listening,
}

#[napi]
impl Relay {
    #[napi(constructor)]
    pub fn new(config: RelayConfig) -> Result<Self> {
        let (access, exit) = (
            config.access.unwrap_or_default(),
            config.exit.unwrap_or_default(),
        );
        let identity = Identity::new(&config.id, &settings::key(&config.private_key)?)?;
        let network = config.network.unwrap_or_default().check()?;
        let limits = config.limits.unwrap_or_default().check()?;
        let secrets = settings::secrets(access.secrets)?;
        let tls = access
            .certificate
            .as_ref()
            .map(RelayCertificate::check)
            .transpose()?;
        let ports = exit.ports.as_ref().map(PortRange::check).transpose()?;
        let permitted_peers = settings::permitted_peers(&exit.permitted_peers.unwrap_or_default())?;
        let mut relayed = exit
            .addresses
            .iter()
            .map(RelayedAddress::check)
            .collect::<std::result::Result<Vec<_>, _>>()?;
        relayed.sort_unstable();
        settings::one_per_family(relayed.iter().map(|(bind, _)| *bind))?;
        require(
            access.listen.len() <= 32,
            "There are at most 32 TURN listeners.",
        )?;

        let (mut sockets, mut listening, mut own) =
            (Sockets::default(), Listening::default(), Vec::new());
        for link in config.link_listen.unwrap_or_default() {
            let bound = sockets
                .add_link(settings::address(&link.host, link.port)?)
                .map_err(cannot_listen)?;
            listening.link.push(Endpoint {
                port: bound.port().into(),
                ..link
            });
            own.push(bound);
        }
        settings::one_per_family(own.iter().map(SocketAddr::ip))?;
        for listener in access.listen {
            let (transport, address) = listener.check()?;
            require(
                transport != Transport::Tls || tls.is_some(),
                "A TLS listener needs a certificate.",
            )?;
            let bound = sockets
                .add_turn(transport, address)
                .map_err(cannot_listen)?;
            listening.turn.push(TurnListener {
                port: bound.port().into(),
                ..listener
            });
            own.extend((transport == Transport::Udp).then_some(bound));
        }
        for (bind, _) in &relayed {
            if let Some(ports) = ports.clone() {
                sockets
                    .add_peer_ports(*bind, ports)
                    .map_err(cannot_listen)?;
            }
            own.push(SocketAddr::new(*bind, 0));
        }

        let addresses = relayed
            .into_iter()
            .map(|(_, advertise)| advertise)
            .collect();
        let exit = ExitConfig {
            addresses,
            ports,
            permitted_peers,
            own,
        };
        let node = Node::new(
            0,
            Config {
                identity,
                network,
                secrets,
                exit,
                limits,
            },
        )?;
        let running = Running::start(node, sockets, Streams::new(tls, limits), WAKE_GAP)
            .map_err(cannot_listen)?;
        Ok(Self {
            running: Some(running),
            listening,
        })
    }

    #[napi(getter)]
    pub fn listening(&self) -> Listening {
        self.listening.clone()
    }

    #[napi]
    pub fn update(&self, changes: RelayUpdate) -> Result<()> {
        let tls = changes
            .certificate
            .as_ref()
            .map(RelayCertificate::check)
            .transpose()?;
        let update = Update {
            network: changes
                .network
                .as_ref()
                .map(RelayNetwork::check)
                .transpose()?,
            home_time: changes.home_time.map(settings::time).transpose()?,
            secrets: changes.secrets.map(settings::secrets).transpose()?,
            permitted_peers: changes
                .permitted_peers
                .as_deref()
                .map(settings::permitted_peers)
                .transpose()?,
        };
        let applied = self.running()?.ask(|node, streams| {
            node.update(update)
                .map(|()| streams.tls = tls.or(streams.tls.take()))
        });
        Ok(applied.ok_or_else(closed)??)
    }

    /// A connection that cannot be taken, for want of a descriptor, is refused like one over a limit.
    #[napi]
    pub fn adopt(&self, descriptor: i32, read: &[u8]) -> Result<()> {
        require(descriptor >= 0, "The socket is closed.")?;
        #[allow(unsafe_code, reason = "Node knows its sockets by number")]
        // SAFETY: the caller's socket owns the descriptor, and only this thread could close it.
        let borrowed = unsafe { BorrowedFd::borrow_raw(descriptor) };
        if let Ok(own) = borrowed.try_clone_to_owned() {
            self.running()?.adopt(TcpStream::from(own), read.to_vec());
        }
        Ok(())
    }

    #[napi]
    pub fn stats(&self) -> Result<RelayStats> {
        self.running()?
            .ask(|node, streams| RelayStats::new(node.stats(), streams.count()))
            .ok_or_else(closed)
    }

    #[napi]
    pub fn close(&mut self) {
        self.running = None;
    }

    fn running(&self) -> Result<&Running> {
        self.running.as_ref().ok_or_else(closed)
    }
}
