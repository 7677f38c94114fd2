//! The paper's test network (its section 4.1) on loopback: two hosts, with two routers between.
//!
//! The routers are ordinary relays that wake for every packet, as a wait would hide the option's
//! cost. "Without the option" is a message that goes outward with no header, as all media does; the
//! far host is named as its exit.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use mio::net::UdpSocket;
use mio::{Events, Interest, Poll, Token};

use super::config::{Config, ExitConfig, Identity, Limits, Member, Network, Tag};
use super::context::{Context, Destination};
use super::crypto::random;
use super::io::Running;
use super::io::batch::{self, BATCH, Inbox};
use super::io::sockets::{Sockets, bind_udp};
use super::io::streams::Streams;
use super::mesh::message::{self, Message};
use super::mesh::{Arrival, Mesh, Route};
use super::node::Node;

/// Packets under way in a test of throughput: enough to keep every relay busy, too few to be lost.
const WINDOW: u32 = 64;
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    Plain,
    /// Each relay seals a slot of a new header: the paper's encryption option.
    Sealing,
    /// Each relay opens its slot: the paper's decryption option.
    Opening,
}

struct Host {
    socket: UdpSocket,
    mesh: Mesh,
    cx: Context,
    other: Tag,
    route: Option<Route>,
    received: u32,
}

impl Host {
    fn queue(&mut self, treatment: Treatment, payload: &[u8]) -> io::Result<()> {
        let (mesh, cx) = (&mut self.mesh, &mut self.cx);
        let sent = match (treatment, &self.route) {
            (Treatment::Plain, _) => mesh.send_outward(cx, 0, self.other, &mut [], payload),
            (Treatment::Opening, Some(route)) => mesh.send_back(cx, route, payload),
            _ => mesh.send_outward(cx, 0, self.other, &mut mesh.fresh_header(), payload),
        };
        sent.map_err(|why| io::Error::other(format!("a host could not send: {why:?}")))
    }

    fn flush(&mut self) {
        if self.mesh.deadline().is_some_and(|time| time <= self.cx.now) {
            self.mesh.tick(&mut self.cx);
        }
        self.mesh.flush(&mut self.cx);
        let packets = self.cx.out.iter().filter_map(|(to, bytes)| match to {
            Destination::Neighbour(address) => Some((address, bytes)),
            _ => None,
        });
        for run in packets.collect::<Vec<_>>().chunks(BATCH) {
            batch::send(&self.socket, run);
        }
        self.cx.out.clear();
    }

    fn receive(&mut self, datagram: &mut [u8]) {
        let Ok((link, frame)) = self.mesh.receive(&mut self.cx, datagram) else {
            return;
        };
        let length = self.mesh.header_length();
        for message in message::split(frame).filter_map(|bytes| Message::parse(bytes, length)) {
            let Ok(Some(arrival)) = self.mesh.forward(&mut self.cx, link, message) else {
                continue;
            };
            self.received += 1;
            if let Arrival::AtExit {
                route: route @ Some(_),
                ..
            } = arrival
            {
                self.route = route;
            }
        }
    }
}

pub struct Testbed {
    near: Host,
    far: Host,
    _routers: [Running; 2],
    poll: Poll,
    events: Events,
    inbox: Inbox,
    started: Instant,
}

impl Testbed {
    pub fn new() -> io::Result<Self> {
        let invalid = |_| io::Error::other("the test network is invalid");
        let any = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
        let mut members = Vec::new();
        let mut enrol = |id: &str, address| {
            let identity = Identity::new(id, &random()).map_err(invalid)?;
            members.push(Member {
                id: id.into(),
                key: identity.keys.public,
                address: Some(address),
            });
            io::Result::Ok(identity)
        };
        let (near_socket, far_socket) = (bind_udp(any)?, bind_udp(any)?);
        let (m1, m2) = (
            enrol("m1", near_socket.local_addr()?)?,
            enrol("m2", far_socket.local_addr()?)?,
        );
        let (mut first, mut second) = (Sockets::default(), Sockets::default());
        let (r1, r2) = (
            enrol("r1", first.add_link(any)?)?,
            enrol("r2", second.add_link(any)?)?,
        );
        let links = [("m1", "r1", 1), ("r1", "r2", 1), ("r2", "m2", 1)];
        let network =
            Network::new(members, &links, Network::DEFAULT_LONGEST_PATH).map_err(invalid)?;

        let router = |identity, sockets| {
            let (network, exit, limits) =
                (network.clone(), ExitConfig::default(), Limits::default());
            let node = Node::new(
                0,
                Config {
                    identity,
                    network,
                    secrets: Vec::new(),
                    exit,
                    limits,
                },
            );
            Running::start(
                node.map_err(invalid)?,
                sockets,
                Streams::new(None, limits),
                Duration::ZERO,
            )
        };
        let poll = Poll::new()?;
        let host = |identity, mut socket: UdpSocket, other, token| {
            poll.registry()
                .register(&mut socket, Token(token), Interest::READABLE)?;
            let mesh = Mesh::new(0, identity, network.clone());
            io::Result::Ok(Host {
                socket,
                mesh,
                cx: Context::default(),
                other,
                route: None,
                received: 0,
            })
        };
        let (near_tag, far_tag) = (m1.tag, m2.tag);
        Ok(Self {
            near: host(m1, near_socket, far_tag, 0)?,
            far: host(m2, far_socket, near_tag, 1)?,
            _routers: [router(r1, first)?, router(r2, second)?],
            poll,
            events: Events::with_capacity(2),
            inbox: Inbox::default(),
            started: Instant::now(),
        })
    }

    /// `count` round trips without the option, and as many with it, turn about (section 4.2).
    pub fn round_trips(&mut self, size: usize, count: u32) -> io::Result<[Vec<Duration>; 2]> {
        self.prepare()?;
        let (payload, mut times) = (vec![0; size], [Vec::new(), Vec::new()]);
        let kinds = [
            (Treatment::Plain, Treatment::Plain),
            (Treatment::Sealing, Treatment::Opening),
        ];
        for _ in 0..count {
            for ((ping, pong), times) in kinds.iter().zip(&mut times) {
                let start = Instant::now();
                self.near.queue(*ping, &payload)?;
                self.run_until(|bed| std::mem::take(&mut bed.far.received) > 0)?;
                self.far.queue(*pong, &payload)?;
                self.run_until(|bed| std::mem::take(&mut bed.near.received) > 0)?;
                times.push(start.elapsed());
            }
        }
        Ok(times)
    }

    /// The time in which `count` packets get from the far host to the near one (section 4.3).
    pub fn transfer(
        &mut self,
        size: usize,
        count: u32,
        treatment: Treatment,
    ) -> io::Result<Duration> {
        self.prepare()?;
        let (payload, start, mut sent) = (vec![0; size], Instant::now(), 0);
        while self.near.received < count {
            let before = self.near.received;
            while sent < count.min(before + WINDOW) {
                self.far.queue(treatment, &payload)?;
                sent += 1;
            }
            self.run_until(|bed| bed.near.received > before)?;
        }
        self.near.received = 0;
        Ok(start.elapsed())
    }

    /// Brings the links up, which lapse between calls, and gives the far host a new route.
    fn prepare(&mut self) -> io::Result<()> {
        let reaches = |host: &Host| host.mesh.live_paths().len() == 3;
        self.run_until(|_| true)?;
        self.run_until(|bed| reaches(&bed.near) && reaches(&bed.far))?;
        self.near.queue(Treatment::Sealing, &[])?;
        self.run_until(|bed| std::mem::take(&mut bed.far.received) > 0)
    }

    fn run_until(&mut self, mut done: impl FnMut(&mut Self) -> bool) -> io::Result<()> {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            self.near.flush();
            self.far.flush();
            // It fails only when a signal interrupts it.
            let _ = self
                .poll
                .poll(&mut self.events, Some(Duration::from_millis(20)));
            let now =
                u64::try_from(self.started.elapsed().as_millis()).map_err(io::Error::other)?;
            (self.near.cx.now, self.far.cx.now) = (now, now);
            for event in &self.events {
                let host = if event.token() == Token(0) {
                    &mut self.near
                } else {
                    &mut self.far
                };
                loop {
                    batch::receive(&host.socket, &mut self.inbox);
                    self.inbox
                        .iter_mut()
                        .for_each(|(_, datagram)| host.receive(datagram));
                    if !self.inbox.is_full() {
                        break;
                    }
                }
            }
            if done(self) {
                return Ok(());
            }
        }
        Err(io::Error::other("a packet was lost in the test network"))
    }
}
