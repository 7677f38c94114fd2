//! One neighbour: the messages that wait for it, and the heartbeats that say which links are down.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use super::link::{self, FRAME_OVERHEAD, Link};
use super::message::HEARTBEAT;
use crate::relay::config::{Edge, Tag};
use crate::relay::context::{Context, Destination, Dropped, Millis, Outcome};
use crate::relay::crypto::PublicKey;
use crate::relay::rate::{Bucket, Rate};

const BEAT_EVERY: Millis = 200;
/// News goes out early, but no sooner than this after the last heartbeat.
const BEAT_GAP: Millis = 10;
/// What is taken from a neighbour, as each may cost a search for paths.
const BEATS: Rate = Rate::new(1000 / BEAT_GAP, 20);
/// What a 1,500-byte link leaves of a packet after the IPv6 and UDP headers.
pub const LINK_MTU: usize = 1452;

/// Links that are down, each with the number of relays that have passed the news on.
pub type Outages = BTreeMap<Edge, u8>;

pub struct Neighbour {
    /// Stands for the neighbour in slots, and stays with it when the network is replaced.
    pub number: u16,
    pub tag: Tag,
    pub key: PublicKey,
    pub address: SocketAddr,
    link: Link,
    /// As of its latest heartbeat.
    hears_us: bool,
    pub outages: Outages,
    beats_heard: Bucket,
    beaten_at: Millis,
    pub beat_at: Millis,
    /// Messages that are ready at once share a frame.
    queued: Vec<u8>,
    frame: Vec<u8>,
}

impl Neighbour {
    pub fn new(number: u16, tag: Tag, key: PublicKey, address: SocketAddr, link: Link) -> Self {
        Self {
            number,
            tag,
            key,
            address,
            link,
            hears_us: false,
            outages: Outages::new(),
            beats_heard: Bucket::default(),
            beaten_at: 0,
            beat_at: 0,
            queued: Vec::new(),
            frame: Vec::new(),
        }
    }

    pub fn is_up(&self, now: Millis) -> bool {
        self.hears_us && self.link.hears(now)
    }

    /// Gives a frame's messages, and none for a handshake. An answer goes to the configured
    /// address, wherever its offer came from.
    pub fn receive<'a>(
        &mut self,
        cx: &mut Context,
        datagram: &'a mut [u8],
    ) -> Outcome<&'a mut [u8]> {
        match datagram.first() {
            Some(&link::FRAME) => {
                let was_heard = self.link.hears(cx.now);
                let messages = self.link.open(cx.now, datagram).ok_or(Dropped::Link)?;
                if !was_heard {
                    self.hurry();
                }
                return Ok(messages);
            }
            Some(&link::OFFER) => {
                let answer = self.link.on_offer(cx.now, datagram)?;
                cx.out
                    .push(Destination::Neighbour(self.address), &[&answer]);
            }
            Some(&link::ANSWER) => {
                self.link.on_answer(cx.now, datagram).ok_or(Dropped::Link)?;
                self.hurry();
            }
            _ => return Err(Dropped::Link),
        }
        Ok(&mut [])
    }

    pub fn queue(&mut self, cx: &mut Context, parts: &[&[u8]]) {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        if FRAME_OVERHEAD + self.queued.len() + 2 + length > LINK_MTU {
            self.flush(cx);
        }
        let Ok(length) = u16::try_from(length) else {
            return;
        };
        self.queued.extend(length.to_be_bytes());
        for part in parts {
            self.queued.extend_from_slice(part);
        }
    }

    pub fn flush(&mut self, cx: &mut Context) {
        if self.queued.is_empty() {
            return;
        }
        self.frame.clear();
        if self.link.seal(&self.queued, &mut self.frame).is_some() {
            cx.out
                .push(Destination::Neighbour(self.address), &[&self.frame]);
        }
        self.queued.clear();
    }

    pub fn hurry(&mut self) {
        self.beat_at = self.beat_at.min(self.beaten_at + BEAT_GAP);
    }

    pub fn beat(&mut self, cx: &mut Context, outages: &Outages) {
        if let Some(offer) = self.link.offer(cx, self.is_up(cx.now)) {
            cx.out.push(Destination::Neighbour(self.address), &[&offer]);
        }
        let mut heartbeat = vec![HEARTBEAT, self.link.hears(cx.now).into()];
        for (edge, distance) in outages {
            heartbeat.extend(edge.as_flattened().iter().chain([distance]));
        }
        self.queue(cx, &[&heartbeat]);
        (self.beaten_at, self.beat_at) = (cx.now, cx.now + BEAT_EVERY);
    }

    /// Each heartbeat replaces the one before, so a lost one needs no repair.
    pub fn on_heartbeat(&mut self, cx: &mut Context, body: &[u8]) -> Outcome {
        self.beats_heard.take(cx.now, BEATS, 1)?;
        cx.counters.heartbeats += 1;
        let (hears_us, entries) = body.split_first().ok_or(Dropped::Malformed)?;
        self.hears_us = *hears_us == 1;
        let entry = |&[a, b, c, d, e, f, g, h, distance]: &[u8; 9]| {
            ([[a, b, c, d], [e, f, g, h]], distance)
        };
        self.outages = entries.as_chunks().0.iter().map(entry).collect();
        Ok(())
    }
}
