//! All TCP and TLS clients, and the limits on them.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr};

use mio::net::{TcpListener, TcpStream};
use mio::{Interest, Registry, Token};

use super::stream::{Stream, Tls};
use crate::relay::config::Limits;
use crate::relay::context::{Client, Dropped, Millis, Outcome, Via};
use crate::relay::limit::{Bucket, Rate, Tally, subscriber};
use crate::relay::node::Node;

/// Numbers below it are those of the listening sockets. None is used twice.
pub const FIRST_STREAM: usize = 1 << 16;
/// A connection is closed after so long without an allocation.
const IDLE: Millis = 10_000;
/// Connections beyond the limit on allocations.
const SPARE: usize = 256;
/// A handshake holds up the relay's thread for as much as a millisecond.
const TLS_HANDSHAKES: Rate = Rate {
    per_second: 200,
    burst: 200,
};

pub struct Streams {
    pub tls: Option<Tls>,
    limits: Limits,
    open: HashMap<usize, Stream>,
    next: usize,
    per_address: Tally<IpAddr>,
    handshakes: Bucket,
    /// Those with something new to write.
    dirty: Vec<usize>,
}

impl Streams {
    pub fn new(tls: Option<Tls>, limits: Limits) -> Self {
        Self {
            tls,
            limits,
            open: HashMap::new(),
            next: FIRST_STREAM,
            per_address: Tally::default(),
            handshakes: Bucket::default(),
            dirty: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.open.len()
    }

    /// Accepts one, and tells whether more may be waiting.
    pub fn accept(
        &mut self,
        node: &mut Node,
        registry: &Registry,
        listener: &TcpListener,
        is_tls: bool,
    ) -> bool {
        match listener.accept() {
            Ok((socket, address)) => {
                let outcome = self.admit(node.cx.now, registry, socket, address, is_tls);
                node.cx.counters.note(outcome.map(drop));
                true
            }
            Err(error) => error.kind() == ErrorKind::ConnectionAborted,
        }
    }

    /// Takes a TLS client from a port that is shared, under the limits that hold for all others.
    pub fn adopt(
        &mut self,
        node: &mut Node,
        registry: &Registry,
        socket: std::net::TcpStream,
        read: &[u8],
    ) {
        let Ok(peer) = socket
            .set_nonblocking(true)
            .and_then(|()| socket.peer_addr())
        else {
            return;
        };
        // That port may serve both families, and then shows IPv4 as IPv6 (RFC 4291 section 2.5.5.2).
        let address = SocketAddr::new(peer.ip().to_canonical(), peer.port());
        let socket = TcpStream::from_std(socket);
        match self.admit(node.cx.now, registry, socket, address, true) {
            // The socket is writable, so the next turn sends the answer.
            Ok(number) => {
                let stream = self.open.get_mut(&number);
                if stream.is_some_and(|stream| stream.catch_up(read).is_err()) {
                    self.close(node, number);
                }
            }
            Err(reason) => node.cx.counters.note(Err(reason)),
        }
    }

    /// Gives the new stream's number.
    fn admit(
        &mut self,
        now: Millis,
        registry: &Registry,
        mut socket: TcpStream,
        address: SocketAddr,
        is_tls: bool,
    ) -> Result<usize, Dropped> {
        let owner = subscriber(address.ip());
        Dropped::Rate.unless(self.open.len() < self.limits.allocations + SPARE)?;
        Dropped::Rate.unless(self.per_address.of(&owner) < self.limits.allocations_per_address)?;
        let mut tls = None;
        if is_tls {
            self.handshakes.take(now, TLS_HANDSHAKES, 1)?;
            tls = Some(self.tls.clone().ok_or(Dropped::Session)?);
        }
        let number = self.next;
        self.next += 1;
        registry
            .register(
                &mut socket,
                Token(number),
                Interest::READABLE | Interest::WRITABLE,
            )
            .or(Err(Dropped::Congestion))?;
        let stream = Stream::new(
            now,
            Client {
                via: Via::Stream(number),
                address,
            },
            socket,
            tls,
        );
        self.open
            .insert(number, stream.or(Err(Dropped::Congestion))?);
        self.per_address.add(owner);
        Ok(number)
    }

    /// Tells whether more may be waiting.
    pub fn serve(&mut self, node: &mut Node, number: usize) -> bool {
        let Some(stream) = self.open.get_mut(&number) else {
            return false;
        };
        let client = stream.client;
        self.dirty.push(number);
        stream
            .read(|message| node.on_client(client, message))
            .unwrap_or_else(|_| {
                self.close(node, number);
                false
            })
    }

    pub fn queue(&mut self, number: usize, message: &[u8]) -> Outcome {
        self.dirty.push(number);
        self.open
            .get_mut(&number)
            .ok_or(Dropped::Session)?
            .queue(message)
    }

    pub fn flush(&mut self, node: &mut Node) {
        while let Some(number) = self.dirty.pop() {
            if self
                .open
                .get_mut(&number)
                .is_some_and(|stream| stream.flush().is_err())
            {
                self.close(node, number);
            }
        }
    }

    pub fn close_idle(&mut self, node: &mut Node) {
        let (now, mut idle) = (node.cx.now, Vec::new());
        for (number, stream) in &mut self.open {
            if node.serves(stream.client) {
                stream.useful_at = now;
            } else if now >= stream.useful_at + IDLE {
                idle.push(*number);
            }
        }
        for number in idle {
            self.close(node, number);
        }
    }

    fn close(&mut self, node: &mut Node, number: usize) {
        if let Some(stream) = self.open.remove(&number) {
            self.per_address
                .remove(&subscriber(stream.client.address.ip()));
            node.on_disconnect(stream.client);
        }
    }
}
