//! Each wire format by itself.

use std::cell::RefCell;

use aws_lc_rs::hmac;
use turn_types::attribute::Data;
use turn_types::channel::ChannelData;
use turn_types::message::SEND;
use turn_types::stun::message::{Message, MessageClass};

use super::Reused;
use crate::fuzz::Input;
use crate::relay::access::wire::{encode, frame_length};
use crate::relay::context::{Context, MAX_DATAGRAM};
use crate::relay::crypto::Secret;
use crate::relay::limits::MAX_PERMISSIONS;
use crate::relay::mesh::header::{
    self, ACCESS_SLOT_LIFETIME, HOP_LIMIT, HeaderKeys, Hop, ROUTE_LIFETIME,
};
use crate::relay::mesh::link::{DEAD_AFTER, Link};
use crate::relay::node::tests::sim::identity;
use crate::relay::session::Content;

/// A header that is edited on its way back leads along the way that it came, or nowhere.
pub fn route_header(bytes: &[u8]) -> bool {
    thread_local!(static RELAYS: [HeaderKeys; 6] = std::array::from_fn(|_| HeaderKeys::new(0)));
    let mut input = Input(bytes);
    let longest_path = 2 + input.byte() % 6;
    let links = 1 + input.byte() % (longest_path - 1);
    let (sent_at, delay) = (u64::from(input.number()), input.below(32_000) as u64);
    let (edited_at, number) = (input.byte() % links, input.number() % HOP_LIMIT);
    let hop = |relay| [Hop::Allocation, Hop::Link][usize::from(relay > 0)](number);
    let (next, left) = (|relay: u8| [relay; 4], |relay: u8| links - relay - 1);
    RELAYS.with(|relays| {
        let mut header = header::fresh(longest_path);
        for (relay, keys) in (0..links).zip(relays) {
            keys.push(sent_at, &mut header, hop(relay), next(relay), left(relay))
                .unwrap();
        }
        let mut is_whole = delay < ACCESS_SLOT_LIFETIME.start;
        (0..links).zip(relays).rev().all(|(relay, keys)| {
            if relay == edited_at {
                let edited = input.edit(&header);
                is_whole &= edited == header;
                header = edited;
                keys.push(
                    sent_at,
                    &mut header.clone(),
                    hop(relay),
                    next(relay),
                    left(relay),
                );
            }
            let popped = keys.pop(sent_at + delay, &mut header, next(relay), left(relay) == 0);
            assert!(popped.map_or(!is_whole, |to| to == hop(relay)));
            assert!(popped.is_none() || delay < ROUTE_LIFETIME);
            popped.is_some()
        })
    })
}

struct Ends {
    cx: Context,
    links: [Link; 2],
    /// Each end's key for handshakes, with which a neighbour that has turned bad signs anything.
    macs: [hmac::Key; 2],
}

impl Ends {
    fn new() -> Self {
        let ends = [[0, 1], [1, 0]].map(|pair| pair.map(identity));
        Self {
            cx: Context::default(),
            macs: ends.each_ref().map(|[me, other]| {
                let (from, to) = (&me.keys.public, &other.keys.public);
                Secret::new("link", &[&me.keys.agree(to).unwrap(), from, to, &[4]])
                    .mac_key("handshake")
            }),
            links: ends.map(|[me, other]| Link::new(&me, &other.keys.public, 4).unwrap()),
        }
    }

    fn shake_hands(&mut self, input: &mut Input) -> Option<()> {
        self.cx.now += DEAD_AFTER;
        self.cx.wall_clock += 1;
        let mut edit = |datagram: Vec<u8>, mac| {
            if input.byte() % 4 == 1 {
                return input.edit(&datagram);
            }
            let signed = input.edit(&datagram[..datagram.len() - 32]);
            [&signed, hmac::sign(mac, &signed).as_ref()].concat()
        };
        let offer = edit(self.links[0].offer(&self.cx, false)?, &self.macs[0]);
        let answer = self.links[1].on_offer(self.cx.now, &offer).ok()?;
        self.links[0].on_answer(self.cx.now, &edit(answer, &self.macs[1]))
    }
}

/// Offers and answers, edited before or after they are signed, and frames, which open only whole.
pub fn link(bytes: &[u8]) -> bool {
    thread_local!(static ENDS: RefCell<Reused<Ends>> = const { RefCell::new(Reused::NEW) });
    let mut input = Input(bytes);
    ENDS.with_borrow_mut(|ends| {
        let ends = ends.get(|_| {
            let mut ends = Ends::new();
            ends.shake_hands(&mut Input(&[])).unwrap();
            ends
        });
        if input.byte() % 8 == 1 {
            return ends.shake_hands(&mut input).is_some();
        }
        let ([sender, receiver], mut frame) = (&mut ends.links, Vec::new());
        sender.seal(bytes, &mut frame).unwrap();
        let mut edited = input.edit(&frame);
        let is_whole = edited == frame;
        let opened = receiver.open(ends.cx.now, &mut edited);
        let accepted = opened.inspect(|text| assert!(is_whole && **text == *bytes));
        assert!(accepted.is_none() || receiver.open(ends.cx.now, &mut frame).is_none());
        accepted.is_some()
    })
}

/// What an access relay and an exit say, edited before it is sealed. It is written as it was read.
pub fn session(bytes: &[u8]) -> bool {
    thread_local!(static SECRET: Secret = Secret::new("fuzz", &[]));
    let mut input = Input(bytes);
    let (mut sealer, mut opener) = SECRET.with(|key| (key.sealer("a"), key.opener("a")));
    let length = input.pick(&[0, 18, 16 * MAX_PERMISSIONS, 100]);
    let sample = [vec![input.byte() % 7], vec![1; length]].concat();
    let (mut first, mut second) = (Vec::new(), Vec::new());
    sealer.seal(&[], &[&input.edit(&sample)], &mut first);
    let Some((_, content)) = Content::open(&mut opener, &[], &mut first) else {
        return false;
    };
    assert!(!matches!(content, Content::Refresh(all) if all.len() > MAX_PERMISSIONS));
    content.seal(&mut sealer, &[], &mut second);
    assert_eq!(
        Content::open(&mut opener, &[], &mut second),
        Some((1, content))
    );
    true
}

/// STUN and `ChannelData` on a stream. Wherever a read ends, a message has the same end, and the
/// library that then reads it sees no byte of the next.
pub fn turn_framing(bytes: &[u8]) -> bool {
    let mut input = Input(bytes);
    let data = Data::new(b"media");
    let indication = encode(MessageClass::Indication, SEND, 1.into(), &[&data], None).unwrap();
    let samples: [&[u8]; 3] = [&indication, &[0x40, 0, 0, 1, 7, 0, 0, 0], &[0x7f, 9, 0, 0]];
    let sample = [(); 3].map(|()| input.pick(&samples)).concat();
    let stream = input.edit(&sample);
    let mut rest = stream.as_slice();
    loop {
        let (whole, cut) = (frame_length(rest), input.below(rest.len() + 1));
        let early = frame_length(&rest[..cut]);
        assert!(early == whole || early == Ok(None) && cut < MAX_DATAGRAM);
        let Ok(Some(length)) = whole else {
            return rest.is_empty();
        };
        assert!((4..=MAX_DATAGRAM).contains(&length));
        assert_eq!(early == whole, cut >= length);
        let message = rest.split_off(..length).unwrap();
        if message[0] >> 6 == 1 {
            let data = ChannelData::parse(message).map(|data| data.data().len());
            assert_eq!(4 + data.unwrap().next_multiple_of(4), length);
        } else if let Ok(message) = Message::from_bytes(message) {
            assert!(message.iter_attributes().all(|(at, _)| at < length));
        }
    }
}
