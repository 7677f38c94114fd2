//! All TCP and TLS clients, and the limits on them.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::net::SocketAddr;

use mio::net::{TcpListener, TcpStream};
use mio::{Interest, Registry, Token};

use super::pending::PendingStreams;
use super::stream::{Layer, Stream, Tls};
use crate::relay::config::Limits;
use crate::relay::context::{Client, Dropped, Outcome, Via};
use crate::relay::limits::{
    MAX_PENDING_MESSAGES, MAX_PENDING_STREAMS, PENDING_LIFETIME, TLS_HANDSHAKES,
};
use crate::relay::node::Node;
use crate::relay::rate::TieredLimiter;

/// Numbers below it are those of the listening sockets. None is used twice.
pub const FIRST_STREAM: usize = 1 << 16;

pub struct Streams {
    pub tls: Option<Tls>,
    limits: Limits,
    open: HashMap<usize, Stream>,
    next: usize,
    pending: PendingStreams,
    handshakes: TieredLimiter,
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
            pending: PendingStreams::default(),
            handshakes: TieredLimiter::new(TLS_HANDSHAKES),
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
                let layer = if is_tls {
                    Layer::greeting()
                } else {
                    Layer::Plain
                };
                let outcome = self.admit(node, registry, socket, address, layer);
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
        read: Vec<u8>,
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
        // The socket is writable, so the next turn serves it.
        let outcome = self.admit(node, registry, socket, address, Layer::greeting());
        node.cx
            .counters
            .note(outcome.map(|stream| stream.early = read.into()));
    }

    fn admit(
        &mut self,
        node: &mut Node,
        registry: &Registry,
        mut socket: TcpStream,
        address: SocketAddr,
        layer: Layer,
    ) -> Outcome<&mut Stream> {
        if let Some(other) = self.pending.in_the_way() {
            node.cx.counters.note(Err(Dropped::Rate));
            self.close(node, other);
        }
        Dropped::Rate.unless(self.open.len() < self.limits.allocations + MAX_PENDING_STREAMS)?;
        let number = self.next;
        self.next += 1;
        registry
            .register(
                &mut socket,
                Token(number),
                Interest::READABLE | Interest::WRITABLE,
            )
            .or(Err(Dropped::Congestion))?;
        let via = Via::Stream(number);
        let stream = Stream::new(node.cx.now, Client { via, address }, socket, layer)
            .or(Err(Dropped::Congestion))?;
        self.pending.enter(address.ip(), number);
        Ok(self.open.entry(number).or_insert(stream))
    }

    /// Tells whether more may be waiting.
    pub fn serve(&mut self, node: &mut Node, number: usize) -> bool {
        let Some(stream) = self.open.get_mut(&number) else {
            return false;
        };
        let (now, client, mut strays) = (node.cx.now, stream.client, stream.strays);
        let is_stranger = !node.serves(client);
        let greet = || {
            self.handshakes
                .pass(now, client.address.ip())
                .or(Err(ErrorKind::QuotaExceeded))?;
            Ok(self.tls.clone().ok_or(ErrorKind::Unsupported)?)
        };
        let more = stream.read(greet, |message| {
            strays += usize::from(is_stranger);
            if strays > MAX_PENDING_MESSAGES {
                return Err(ErrorKind::QuotaExceeded.into());
            }
            node.on_client(client, message);
            Ok(())
        });
        stream.strays = strays;
        if is_stranger && node.serves(client) {
            self.pending.leave(client.address.ip(), number);
        }
        self.dirty.push(number);
        more.unwrap_or_else(|error| {
            node.cx
                .counters
                .note(Dropped::Rate.unless(error.kind() != ErrorKind::QuotaExceeded));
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
            } else if now >= stream.useful_at + PENDING_LIFETIME {
                idle.push(*number);
            } else {
                self.pending.enter(stream.client.address.ip(), *number);
            }
        }
        for number in idle {
            self.close(node, number);
        }
    }

    fn close(&mut self, node: &mut Node, number: usize) {
        if let Some(stream) = self.open.remove(&number) {
            self.pending.leave(stream.client.address.ip(), number);
            node.on_disconnect(stream.client);
        }
    }
}
