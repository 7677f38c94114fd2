//! A relay's listening sockets.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;

use mio::net::{TcpListener, UdpSocket};
use socket2::{Domain, Socket, Type};

/// Asked for; the system may give less. It rides out a burst, or a wait for the processor.
const RECEIVE_BUFFER: usize = 2 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transport {
    Udp,
    Tcp,
    Tls,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Turn,
    Link { is_ipv4: bool },
    Peer { is_ipv4: bool, port: u16 },
}

#[derive(Default)]
pub struct Sockets {
    pub udp: Vec<(UdpSocket, Purpose)>,
    /// With whether each speaks TLS.
    pub listeners: Vec<(TcpListener, bool)>,
    by_purpose: HashMap<Purpose, usize>,
}

fn open(address: SocketAddr, kind: Type) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    socket.set_nonblocking(true)?;
    if address.is_ipv6() {
        socket.set_only_v6(true)?;
    }
    socket.set_reuse_address(kind == Type::STREAM)?;
    socket.bind(&address.into())?;
    Ok(socket)
}

pub fn bind_udp(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = open(address, Type::DGRAM)?;
    socket.set_recv_buffer_size(RECEIVE_BUFFER)?;
    Ok(UdpSocket::from_std(socket.into()))
}

/// Says which of the relay's own addresses could not be bound.
fn naming(address: SocketAddr, protocol: &str) -> impl Fn(io::Error) -> io::Error {
    move |error| {
        io::Error::new(
            error.kind(),
            format!("The relay cannot listen on {protocol} {address}: {error}."),
        )
    }
}

impl Sockets {
    /// Gives the address that was bound, as does `add_link`.
    pub fn add_turn(
        &mut self,
        transport: Transport,
        address: SocketAddr,
    ) -> io::Result<SocketAddr> {
        if transport == Transport::Udp {
            return self.add_udp(address, Purpose::Turn);
        }
        let socket = open(address, Type::STREAM).map_err(naming(address, "TCP"))?;
        socket.listen(1024).map_err(naming(address, "TCP"))?;
        let listener = TcpListener::from_std(socket.into());
        let bound = listener.local_addr();
        self.listeners.push((listener, transport == Transport::Tls));
        bound
    }

    pub fn add_link(&mut self, address: SocketAddr) -> io::Result<SocketAddr> {
        self.add_udp(
            address,
            Purpose::Link {
                is_ipv4: address.is_ipv4(),
            },
        )
    }

    pub fn add_peer_ports(&mut self, ip: IpAddr, ports: RangeInclusive<u16>) -> io::Result<()> {
        for port in ports {
            self.add_udp(
                SocketAddr::new(ip, port),
                Purpose::Peer {
                    is_ipv4: ip.is_ipv4(),
                    port,
                },
            )?;
        }
        Ok(())
    }

    /// The place in `udp`.
    pub fn find(&self, purpose: Purpose) -> Option<usize> {
        self.by_purpose.get(&purpose).copied()
    }

    fn add_udp(&mut self, address: SocketAddr, purpose: Purpose) -> io::Result<SocketAddr> {
        let socket = bind_udp(address).map_err(naming(address, "UDP"))?;
        let bound = socket.local_addr();
        self.by_purpose.insert(purpose, self.udp.len());
        self.udp.push((socket, purpose));
        bound
    }
}
