//! One relay in its three roles, without I/O. Feed it any number of packets, then call `finish`
//! and send what is in `cx.out`.

use std::net::SocketAddr;

use super::access::Access;
use super::config::{Config, Invalid, Network, Update};
use super::context::{Client, Context, Counters, Dropped, Millis, Outcome};
use super::exit::Exit;
use super::mesh::message::{self, Message};
use super::mesh::{Arrival, LOCAL, Mesh};

const SWEEP_EVERY: Millis = 1000;

pub struct Stats {
    pub allocations: usize,
    pub exit_sessions: usize,
    pub outside_ports: usize,
    pub counters: Counters,
    pub neighbours: Vec<(String, bool)>,
    pub paths: Vec<Vec<String>>,
}

pub struct Node {
    pub cx: Context,
    mesh: Mesh,
    access: Access,
    exit: Exit,
    sweep_at: Millis,
}

fn link_addresses(network: &Network) -> Vec<SocketAddr> {
    network
        .members
        .values()
        .filter_map(|member| member.address)
        .collect()
}

impl Node {
    pub fn new(now: Millis, config: Config) -> Result<Self, Invalid> {
        config.identity.require_place_in(&config.network)?;
        let mut exit = Exit::new(config.exit, config.limits);
        exit.guard.relays = link_addresses(&config.network);
        Ok(Self {
            cx: Context {
                now,
                ..Context::default()
            },
            mesh: Mesh::new(now, config.identity, config.network),
            access: Access::new(config.secrets, config.limits),
            exit,
            sweep_at: now,
        })
    }

    /// Applies all of it or none.
    pub fn update(&mut self, update: Update) -> Result<(), Invalid> {
        if let Some(network) = update.network {
            self.mesh.me.require_place_in(&network)?;
            self.exit.guard.relays = link_addresses(&network);
            self.mesh.set_network(self.cx.now, network);
        }
        if let Some(secrets) = update.secrets {
            self.access.auth.secrets = secrets;
        }
        if let Some(time) = update.home_time {
            self.access.auth.hear_time(self.cx.now, time);
        }
        if let Some(listed) = update.permitted_peers {
            self.exit.guard.listed = listed;
        }
        Ok(())
    }

    pub fn on_link(&mut self, datagram: &mut [u8]) {
        match self.mesh.receive(&mut self.cx, datagram) {
            Ok((link, frame)) => {
                for message in message::split(frame) {
                    let outcome = self.dispatch(link, message);
                    self.settle(outcome);
                }
            }
            Err(why) => self.settle(Err(why)),
        }
    }

    pub fn on_client(&mut self, client: Client, packet: &[u8]) {
        let outcome = self
            .access
            .on_client(&mut self.cx, &mut self.mesh, client, packet);
        self.settle(outcome);
    }

    pub fn on_disconnect(&mut self, client: Client) {
        self.access
            .on_disconnect(&mut self.cx, &mut self.mesh, client);
        self.settle(Ok(()));
    }

    pub fn on_peer(&mut self, port: u16, peer: SocketAddr, packet: &[u8]) {
        let outcome = self
            .exit
            .on_peer(&mut self.cx, &mut self.mesh, port, peer, packet);
        self.settle(outcome);
    }

    /// Runs the timers that are due, and seals what waits for the neighbours.
    pub fn finish(&mut self) {
        let now = self.cx.now;
        let sweep = self.sweep_at <= now;
        if sweep || self.mesh.deadline().is_some_and(|time| time <= now) {
            self.mesh.tick(&mut self.cx);
        }
        if sweep {
            self.sweep_at = now + SWEEP_EVERY;
            self.exit.expire(now);
            self.access.expire(now);
        }
        self.access.tick(&mut self.cx, &mut self.mesh);
        self.settle(Ok(()));
        self.mesh.flush(&mut self.cx);
    }

    /// When `finish` is due even if no packet comes.
    pub fn deadline(&self) -> Millis {
        [self.mesh.deadline(), self.access.deadline()]
            .into_iter()
            .flatten()
            .fold(self.sweep_at, Millis::min)
    }

    /// Ends every allocation, so that the exits need not wait to find out.
    pub fn close(&mut self) {
        self.access.close(&mut self.cx, &mut self.mesh);
    }

    pub fn serves(&self, client: Client) -> bool {
        self.access.serves(client)
    }

    pub fn stats(&self) -> Stats {
        Stats {
            allocations: self.access.allocation_count(),
            exit_sessions: self.exit.session_count(),
            outside_ports: self.exit.outside_ports(),
            counters: self.cx.counters.clone(),
            neighbours: self.mesh.neighbour_states(self.cx.now),
            paths: self.mesh.live_paths(),
        }
    }

    fn dispatch(&mut self, link: u16, message: &mut [u8]) -> Outcome {
        let message = Message::parse(message, self.mesh.header_length());
        let (cx, mesh) = (&mut self.cx, &mut self.mesh);
        match mesh.forward(cx, link, message.ok_or(Dropped::Malformed)?)? {
            Some(Arrival::AtExit { route, body }) => self.exit.on_outward(cx, mesh, route, body),
            Some(Arrival::AtAccess { handle, body }) => self.access.on_back(cx, mesh, handle, body),
            None => Ok(()),
        }
    }

    /// Counts a drop, and delivers what the access and exit roles have sent each other.
    fn settle(&mut self, outcome: Outcome) {
        self.cx.counters.note(outcome);
        while let Some(mut message) = self.mesh.local.pop_front() {
            let outcome = self.dispatch(LOCAL, &mut message);
            self.cx.counters.note(outcome);
        }
    }
}

#[cfg(test)]
pub mod tests;
