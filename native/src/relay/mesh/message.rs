//! The messages in a link's frames.

use crate::relay::config::Tag;

pub const HEARTBEAT: u8 = 0;
const OUTWARD: u8 = 1;
const OUTWARD_WITH_HEADER: u8 = 2;
const BACK: u8 = 3;
const BACK_FROM_EXIT: u8 = 4;

pub enum Message<'a> {
    Heartbeat(&'a [u8]),
    Outward {
        /// The links that the sender's path has after this one. It falls at each relay, which ends
        /// any loop, and unlike a hop count it says nothing of the way behind.
        links_left: u8,
        exit: Tag,
        /// Empty except in a refresh.
        header: &'a mut [u8],
        body: &'a mut [u8],
    },
    Back {
        from_exit: bool,
        header: &'a mut [u8],
        body: &'a mut [u8],
    },
}

impl<'a> Message<'a> {
    pub fn parse(message: &'a mut [u8], header_length: usize) -> Option<Self> {
        let (&mut kind, rest) = message.split_first_mut()?;
        match kind {
            HEARTBEAT => Some(Self::Heartbeat(rest)),
            OUTWARD | OUTWARD_WITH_HEADER => {
                let (&mut [links_left, exit @ ..], rest) = rest.split_first_chunk_mut::<5>()?;
                let (header, body) =
                    rest.split_at_mut_checked(if kind == OUTWARD { 0 } else { header_length })?;
                Some(Self::Outward {
                    links_left,
                    exit,
                    header,
                    body,
                })
            }
            BACK | BACK_FROM_EXIT => {
                let (header, body) = rest.split_at_mut_checked(header_length)?;
                Some(Self::Back {
                    from_exit: kind == BACK_FROM_EXIT,
                    header,
                    body,
                })
            }
            _ => None,
        }
    }
}

/// What comes before the header and the body.
pub fn outward_head(links_left: u8, [a, b, c, d]: Tag, header: &[u8]) -> [u8; 6] {
    [
        if header.is_empty() {
            OUTWARD
        } else {
            OUTWARD_WITH_HEADER
        },
        links_left,
        a,
        b,
        c,
        d,
    ]
}

pub fn back_head(from_exit: bool) -> [u8; 1] {
    [if from_exit { BACK_FROM_EXIT } else { BACK }]
}

/// The messages of a frame, each of which has its length before it.
pub fn split(mut frame: &mut [u8]) -> impl Iterator<Item = &mut [u8]> {
    std::iter::from_fn(move || {
        let (length, rest) = std::mem::take(&mut frame).split_first_chunk_mut()?;
        let (message, rest) = rest.split_at_mut_checked(u16::from_be_bytes(*length).into())?;
        frame = rest;
        Some(message)
    })
}
