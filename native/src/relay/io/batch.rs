//! Receives and sends several datagrams at a time: in one system call on Linux, one by one elsewhere.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;

use std::net::SocketAddr;

#[cfg(target_os = "linux")]
pub use linux::{receive, send};
#[cfg(not(target_os = "linux"))]
pub use portable::{receive, send};

use crate::relay::context::MAX_DATAGRAM;

pub const BATCH: usize = 32;

pub struct Inbox {
    /// A byte too long, which is how a datagram that was cut shows.
    buffers: Vec<[u8; MAX_DATAGRAM + 1]>,
    received: Vec<(SocketAddr, usize)>,
}

impl Default for Inbox {
    fn default() -> Self {
        Self {
            buffers: vec![[0; MAX_DATAGRAM + 1]; BATCH],
            received: Vec::with_capacity(BATCH),
        }
    }
}

impl Inbox {
    /// Whether more may be waiting.
    pub fn is_full(&self) -> bool {
        self.received.len() == BATCH
    }

    /// A datagram that is too long comes out empty.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (SocketAddr, &mut [u8])> {
        self.received
            .iter()
            .zip(&mut self.buffers)
            .map(|(&(from, length), buffer)| {
                (
                    from,
                    buffer[..MAX_DATAGRAM].get_mut(..length).unwrap_or_default(),
                )
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::relay::io::sockets::bind_udp;
    use mio::net::UdpSocket;

    type Packets<'a> = [(SocketAddr, &'a [u8])];

    fn carries_datagrams(
        send: fn(&UdpSocket, &Packets) -> usize,
        receive: fn(&UdpSocket, &mut Inbox),
    ) {
        let [a, b] = [(); 2].map(|()| bind_udp("127.0.0.1:0".parse().unwrap()).unwrap());
        let (from, to) = (a.local_addr().unwrap(), b.local_addr().unwrap());
        let mut payloads: Vec<Vec<u8>> = (1..=40).map(|n| vec![n; n.into()]).collect();
        payloads.extend([vec![7; MAX_DATAGRAM], vec![7; MAX_DATAGRAM + 1]]);
        let mut packets: Vec<_> = payloads
            .iter()
            .map(|payload| (to, payload.as_slice()))
            .collect();
        // No IPv4 socket can send this one, which must not hold up the rest.
        packets.insert(3, ("[::1]:9".parse().unwrap(), b"lost"));
        assert_eq!(
            packets
                .chunks(BATCH)
                .map(|batch| send(&a, batch))
                .sum::<usize>(),
            1
        );

        let (mut inbox, mut received) = (Inbox::default(), Vec::new());
        for _ in 0..1000 {
            receive(&b, &mut inbox);
            received.extend(inbox.iter_mut().map(|(from, bytes)| (from, bytes.to_vec())));
            if received.len() == payloads.len() {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        payloads.last_mut().unwrap().clear();
        assert_eq!(
            received,
            payloads
                .into_iter()
                .map(|payload| (from, payload))
                .collect::<Vec<_>>()
        );
    }

    #[test]
    fn this_system_carries_datagrams() {
        carries_datagrams(send, receive);
    }

    #[test]
    fn the_portable_twin_does_the_same() {
        carries_datagrams(portable::send, portable::receive);
    }
}
