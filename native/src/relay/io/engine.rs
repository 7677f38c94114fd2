//! The packet loop: it reads a batch from each ready socket, runs the node, and sends.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant, SystemTime};

use mio::{Events, Interest, Poll, Token, Waker};

use super::batch::{self, BATCH, Inbox};
use super::sockets::{Purpose, Sockets};
use super::streams::{FIRST_STREAM, Streams};
use crate::relay::context::{Client, Destination, Dropped, Millis, Via};
use crate::relay::node::Node;

const WAKER: Token = Token(FIRST_STREAM - 1);
const SWEEP_EVERY: Millis = 1000;

pub struct Engine {
    pub node: Node,
    pub streams: Streams,
    sockets: Sockets,
    poll: Poll,
    events: Events,
    /// Sockets that may have more to read. Each gets one batch a turn, so none starves another.
    ready: Vec<usize>,
    inbox: Inbox,
    started: Instant,
    woken: Instant,
    wake_gap: Duration,
    sweep_at: Millis,
}

fn millis(time: Duration) -> Millis {
    time.as_secs() * 1000 + u64::from(time.subsec_millis())
}

impl Engine {
    /// UDP sockets are numbered first, then listeners.
    pub fn new(
        node: Node,
        mut sockets: Sockets,
        streams: Streams,
        wake_gap: Duration,
    ) -> io::Result<(Self, Waker)> {
        let poll = Poll::new()?;
        for (number, (socket, _)) in sockets.udp.iter_mut().enumerate() {
            poll.registry()
                .register(socket, Token(number), Interest::READABLE)?;
        }
        for (number, (listener, _)) in (sockets.udp.len()..).zip(&mut sockets.listeners) {
            poll.registry()
                .register(listener, Token(number), Interest::READABLE)?;
        }
        let waker = Waker::new(poll.registry(), WAKER)?;
        let engine = Self {
            node,
            streams,
            sockets,
            poll,
            events: Events::with_capacity(256),
            ready: Vec::new(),
            inbox: Inbox::default(),
            started: Instant::now(),
            woken: Instant::now(),
            wake_gap,
            sweep_at: 0,
        };
        Ok((engine, waker))
    }

    /// Waits for a packet, a deadline or the waker, and deals with it.
    pub fn turn(&mut self) {
        let wait = if self.ready.is_empty() {
            std::thread::sleep(self.wake_gap.saturating_sub(self.woken.elapsed()));
            self.node.deadline().saturating_sub(self.node.cx.now)
        } else {
            0
        };
        // It fails only when a signal interrupts it, and the next turn waits again.
        let _ = self
            .poll
            .poll(&mut self.events, Some(Duration::from_millis(wait)));

        self.woken = Instant::now();
        self.node.cx.now = millis(self.woken - self.started);
        self.node.cx.wall_clock = SystemTime::UNIX_EPOCH.elapsed().map_or(0, millis);

        let mut ready = std::mem::take(&mut self.ready);
        ready.extend(self.events.iter().map(|event| event.token().0));
        if self.sweep_at <= self.node.cx.now {
            self.sweep_at = self.node.cx.now + SWEEP_EVERY;
            self.streams.close_idle(&mut self.node);
            // A listener gets no new event for connections that found no file descriptor.
            ready.extend((self.sockets.udp.len()..).take(self.sockets.listeners.len()));
        }
        ready.sort_unstable();
        ready.dedup();
        ready.retain(|number| self.serve(*number));
        self.ready = ready;
        self.send();
    }

    pub fn adopt(&mut self, socket: std::net::TcpStream, read: Vec<u8>) {
        self.streams
            .adopt(&mut self.node, self.poll.registry(), socket, read);
    }

    /// Tells whether more may be waiting.
    fn serve(&mut self, number: usize) -> bool {
        let node = &mut self.node;
        if let Some((socket, purpose)) = self.sockets.udp.get(number) {
            batch::receive(socket, &mut self.inbox);
            for (address, packet) in self.inbox.iter_mut() {
                match *purpose {
                    _ if packet.is_empty() => node.cx.counters.note(Err(Dropped::Malformed)),
                    Purpose::Turn => node.on_client(
                        Client {
                            via: Via::Udp(number),
                            address,
                        },
                        packet,
                    ),
                    Purpose::Link { .. } => node.on_link(packet),
                    Purpose::Peer { port, .. } => node.on_peer(port, address, packet),
                }
            }
            self.inbox.is_full()
        } else if let Some((listener, is_tls)) =
            self.sockets.listeners.get(number - self.sockets.udp.len())
        {
            self.streams
                .accept(node, self.poll.registry(), listener, *is_tls)
        } else {
            self.streams.serve(node, number)
        }
    }

    /// Each run of datagrams for one socket goes in one call.
    pub fn send(&mut self) {
        self.node.finish();
        let (cx, sockets) = (&mut self.node.cx, &self.sockets);
        let mut run = [(SocketAddr::from((Ipv4Addr::UNSPECIFIED, 0)), &[][..]); BATCH];
        let (mut current, mut length, mut unsent) = (None, 0, 0);
        let send_run = |socket: Option<usize>, run: Option<&[_]>| match (
            socket.and_then(|n| sockets.udp.get(n)),
            run,
        ) {
            (Some((socket, _)), Some(run)) => batch::send(socket, run),
            (_, run) => run.map_or(0, <[_]>::len),
        };
        for (destination, packet) in cx.out.iter() {
            let (socket, to) = match destination {
                Destination::Neighbour(to) => (
                    sockets.find(Purpose::Link {
                        is_ipv4: to.is_ipv4(),
                    }),
                    to,
                ),
                Destination::Peer { port, address } => (
                    sockets.find(Purpose::Peer {
                        is_ipv4: address.is_ipv4(),
                        port,
                    }),
                    address,
                ),
                Destination::Client(Client {
                    via: Via::Udp(number),
                    address,
                }) => (Some(number), address),
                Destination::Client(Client {
                    via: Via::Stream(number),
                    ..
                }) => {
                    cx.counters.note(self.streams.queue(number, packet));
                    continue;
                }
            };
            if socket != current || length == BATCH {
                unsent += send_run(current, run.get(..length));
                (current, length) = (socket, 0);
            }
            if let Some(slot) = run.get_mut(length) {
                (*slot, length) = ((to, packet), length + 1);
            }
        }
        unsent += send_run(current, run.get(..length));
        (0..unsent).for_each(|_| cx.counters.note(Err(Dropped::Congestion)));
        cx.out.clear();
        self.streams.flush(&mut self.node);
    }
}
