//! The access relay's end of a session with an exit.

use std::net::SocketAddr;

use crate::relay::config::Tag;
use crate::relay::context::{Context, Dropped, Millis, Outcome};
use crate::relay::crypto::{KeyPair, PublicKey, Sealer};
use crate::relay::mesh::Mesh;
use crate::relay::mesh::header::nonce_of;
use crate::relay::session::{Content, HANDSHAKE, Handshake, Keys, SEALED, SILENCE, label_of};

/// An allocation fails if its exit has not replied by then.
pub const OPEN_WITHIN: Millis = 2000;

enum State {
    Opening {
        fresh: KeyPair,
        handshake: Handshake,
        sealer: Sealer,
        request: Content<'static>,
    },
    Open {
        keys: Keys,
        relayed: SocketAddr,
    },
}

pub struct Tunnel {
    /// Stands for the allocation in its slot.
    handle: u16,
    exit: Tag,
    fresh_key: PublicKey,
    state: State,
    pub gives_up_at: Millis,
}

impl Tunnel {
    pub fn new(
        now: Millis,
        handle: u16,
        (exit, key): (Tag, PublicKey),
        request: Content<'static>,
    ) -> Option<Self> {
        let fresh = KeyPair::generate();
        let handshake = Handshake::at_access(&fresh, &key)?;
        let sealer = handshake.first_secret().sealer("outward");
        let fresh_key = fresh.public;
        let state = State::Opening {
            fresh,
            handshake,
            sealer,
            request,
        };
        Some(Self {
            handle,
            exit,
            fresh_key,
            state,
            gives_up_at: now + OPEN_WITHIN,
        })
    }

    pub fn relayed(&self) -> Option<SocketAddr> {
        match self.state {
            State::Opening { .. } => None,
            State::Open { relayed, .. } => Some(relayed),
        }
    }

    /// Sends a new route: with the request until the exit has replied, and then with `permitted`.
    pub fn refresh(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        permitted: &[[u8; 16]],
    ) -> Outcome {
        let mut header = mesh.fresh_header();
        let State::Opening {
            sealer, request, ..
        } = &mut self.state
        else {
            return self.send(cx, mesh, &mut header, Content::Refresh(permitted));
        };
        let mut body = [&[HANDSHAKE], self.fresh_key.as_slice()].concat();
        request
            .seal(sealer, nonce_of(&header), &mut body)
            .ok_or(Dropped::Session)?;
        mesh.send_outward(cx, self.handle, self.exit, &mut header, &body)
    }

    pub fn send(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        header: &mut [u8],
        content: Content,
    ) -> Outcome {
        let State::Open { keys, .. } = &mut self.state else {
            return Err(Dropped::Session);
        };
        let mut body = Vec::with_capacity(512);
        body.push(SEALED);
        body.extend(label_of(&self.fresh_key));
        content
            .seal(&mut keys.sealer, nonce_of(header), &mut body)
            .ok_or(Dropped::Session)?;
        mesh.send_outward(cx, self.handle, self.exit, header, &body)
    }

    /// Gives `Granted` or `Refused` while opening, and after that only `Data` or `Alive`.
    pub fn receive<'a>(&mut self, now: Millis, body: &'a mut [u8]) -> Option<Content<'a>> {
        let content = match (&mut self.state, body) {
            (
                State::Opening {
                    fresh, handshake, ..
                },
                [HANDSHAKE, rest @ ..],
            ) => {
                let (reply, sealed) = rest.split_first_chunk_mut()?;
                let mut keys = handshake.access_keys(fresh, reply)?;
                let (_, content) = Content::open(&mut keys.opener, &[], sealed)?;
                match content {
                    Content::Granted(relayed) => self.state = State::Open { keys, relayed },
                    Content::Refused(_) => {}
                    _ => return None,
                }
                content
            }
            (State::Open { keys, .. }, [SEALED, sealed @ ..]) => {
                match Content::open(&mut keys.opener, &[], sealed)? {
                    (_, content @ (Content::Data(..) | Content::Alive)) => content,
                    _ => return None,
                }
            }
            _ => return None,
        };
        self.gives_up_at = now + SILENCE;
        Some(content)
    }
}
