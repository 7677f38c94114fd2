//! Moves a message one link on: outward by the paths, back by its header.

use super::header::{self, Hop};
use super::message::{Message, back_head, outward_head};
use super::neighbour::Neighbour;
use super::{LOCAL, Mesh};
use crate::relay::config::{Foreign, Tag};
use crate::relay::context::{Context, Dropped, Outcome};

/// All that an exit knows of the way back.
#[derive(Clone)]
pub struct Route {
    pub link: u16,
    pub header: Vec<u8>,
}

/// A message that ends at this relay. Its body is not yet authenticated.
pub enum Arrival<'a> {
    AtExit {
        route: Option<Route>,
        body: &'a mut [u8],
    },
    AtAccess {
        handle: u16,
        body: &'a mut [u8],
    },
}

impl Mesh {
    /// Passes on, or hands over, a message that came over link `from`.
    pub fn forward<'a>(
        &mut self,
        cx: &mut Context,
        from: u16,
        message: Message<'a>,
    ) -> Outcome<Option<Arrival<'a>>> {
        if let Message::Outward { exit, .. } = message {
            Dropped::NoPath.unless(self.may_reach(from, exit))?;
        }
        match message {
            Message::Heartbeat(body) => {
                self.neighbour(from)?.on_heartbeat(cx, body)?;
                self.survey(cx.now);
            }
            Message::Outward {
                exit, header, body, ..
            } if exit == self.me.tag => {
                let route = (!header.is_empty()).then(|| Route {
                    link: from,
                    header: header.to_vec(),
                });
                return Ok(Some(Arrival::AtExit { route, body }));
            }
            Message::Outward {
                links_left,
                exit,
                header,
                body,
            } => {
                Dropped::NoPath.unless(links_left < self.network.longest_path - 1)?;
                self.outward(cx, Hop::Link(from), links_left, exit, header, body)?;
                cx.counters.forwarded_out += 1;
            }
            Message::Back {
                from_exit,
                header,
                body,
            } => {
                let tag = if from == LOCAL {
                    self.me.tag
                } else {
                    self.neighbour(from)?.tag
                };
                let hop = self.keys.pop(cx.now, header, tag, from_exit);
                match hop.ok_or(Dropped::Header)? {
                    Hop::Allocation(handle) => return Ok(Some(Arrival::AtAccess { handle, body })),
                    Hop::Link(link) => self.send(cx, link, &[&back_head(false), header, body])?,
                }
                cx.counters.forwarded_back += 1;
            }
        }
        Ok(None)
    }

    pub fn fresh_header(&self) -> Vec<u8> {
        header::fresh(self.network.longest_path)
    }

    /// Sends from the access role. `header` is a fresh one, or empty.
    pub fn send_outward(
        &mut self,
        cx: &mut Context,
        handle: u16,
        exit: Tag,
        header: &mut [u8],
        body: &[u8],
    ) -> Outcome {
        self.outward(
            cx,
            Hop::Allocation(handle),
            self.network.longest_path - 1,
            exit,
            header,
            body,
        )
    }

    /// Sends from the exit role.
    pub fn send_back(&mut self, cx: &mut Context, route: &Route, body: &[u8]) -> Outcome {
        Dropped::Header.unless(route.header.len() == self.header_length())?;
        self.send(cx, route.link, &[&back_head(true), &route.header, body])
    }

    fn outward(
        &mut self,
        cx: &mut Context,
        back: Hop,
        most_links: u8,
        exit: Tag,
        header: &mut [u8],
        body: &[u8],
    ) -> Outcome {
        let (link, tag, links_left) =
            match self.paths.to(exit, most_links).ok_or(Dropped::NoPath)? {
                [] => (LOCAL, exit, 0),
                [next, rest @ ..] => {
                    let neighbour = self
                        .neighbours
                        .iter()
                        .find(|neighbour| neighbour.tag == *next);
                    (
                        neighbour.ok_or(Dropped::NoPath)?.number,
                        *next,
                        rest.iter().map(|_| 1).sum(),
                    )
                }
            };
        Dropped::NoPath.unless(back != Hop::Link(link))?;
        if !header.is_empty() {
            self.keys
                .push(cx.now, header, back, tag, links_left)
                .ok_or(Dropped::Header)?;
        }
        self.send(
            cx,
            link,
            &[&outward_head(links_left, exit, header), header, body],
        )
    }

    /// Another domain reaches the exit that is lent to it, and nothing else.
    fn may_reach(&mut self, link: u16, exit: Tag) -> bool {
        let sender = self.neighbour(link).map(|neighbour| neighbour.tag);
        match sender.ok().and_then(|tag| self.network.foreign.get(&tag)) {
            None => true,
            Some(Foreign::Borrower) => exit == self.me.tag,
            Some(Foreign::Lender) => false,
        }
    }

    /// If `link` leads to a relay of a domain that borrows this exit: how many such links there are.
    pub fn borrowers_beside(&self, link: u16) -> Option<usize> {
        let borrowers = self
            .neighbours
            .iter()
            .filter(|each| self.network.foreign.get(&each.tag) == Some(&Foreign::Borrower));
        let is_one = borrowers.clone().any(|each| each.number == link);
        is_one.then(|| borrowers.count())
    }

    fn send(&mut self, cx: &mut Context, link: u16, parts: &[&[u8]]) -> Outcome {
        if link == LOCAL {
            self.local.push_back(parts.concat());
        } else {
            self.neighbour(link)?.queue(cx, parts);
        }
        Ok(())
    }

    fn neighbour(&mut self, number: u16) -> Outcome<&mut Neighbour> {
        self.neighbours
            .iter_mut()
            .find(|neighbour| neighbour.number == number)
            .ok_or(Dropped::NoPath)
    }
}
