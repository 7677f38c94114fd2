//! recvmmsg(2) and sendmmsg(2): the only unsafe code that is shipped.
#![allow(unsafe_code)]
#![allow(
    clippy::cast_possible_truncation,
    reason = "each cast is of a small constant or at most BATCH"
)]

use std::mem::{MaybeUninit, zeroed};
use std::net::{Ipv4Addr, SocketAddr};
use std::os::fd::AsRawFd;
use std::ptr::null_mut;

use libc::{
    AF_INET, AF_INET6, c_int, c_uint, iovec, mmsghdr, sa_family_t, sockaddr_in, sockaddr_in6,
    socklen_t,
};
use mio::net::UdpSocket;

use super::{BATCH, Inbox};

#[repr(C)]
#[derive(Clone, Copy)]
union Address {
    v4: sockaddr_in,
    v6: sockaddr_in6,
}

impl Address {
    fn new(address: SocketAddr) -> Self {
        // SAFETY: both variants are plain integers.
        let mut raw: Self = unsafe { zeroed() };
        match address {
            SocketAddr::V4(address) => {
                raw.v4.sin_family = AF_INET as sa_family_t;
                raw.v4.sin_port = address.port().to_be();
                raw.v4.sin_addr.s_addr = address.ip().to_bits().to_be();
            }
            SocketAddr::V6(address) => {
                raw.v6.sin6_family = AF_INET6 as sa_family_t;
                raw.v6.sin6_port = address.port().to_be();
                raw.v6.sin6_addr.s6_addr = address.ip().octets();
                raw.v6.sin6_scope_id = address.scope_id();
            }
        }
        raw
    }

    fn read(&self) -> SocketAddr {
        // SAFETY: every byte of an `Address` is initialised, and any bytes are valid in either variant.
        let (v4, v6) = unsafe { (self.v4, self.v6) };
        let port = u16::from_be(v4.sin_port);
        if c_int::from(v4.sin_family) == AF_INET {
            (Ipv4Addr::from(u32::from_be(v4.sin_addr.s_addr)), port).into()
        } else {
            std::net::SocketAddrV6::new(v6.sin6_addr.s6_addr.into(), port, 0, v6.sin6_scope_id)
                .into()
        }
    }
}

/// What one header points to.
struct Target {
    address: Address,
    bytes: iovec,
}

fn header(target: &mut Target) -> mmsghdr {
    // SAFETY: it holds only integers and raw pointers. Some C libraries add private padding to it.
    let mut header: mmsghdr = unsafe { zeroed() };
    header.msg_hdr.msg_name = (&raw mut target.address).cast();
    header.msg_hdr.msg_namelen = size_of::<Address>() as socklen_t;
    header.msg_hdr.msg_iov = &raw mut target.bytes;
    header.msg_hdr.msg_iovlen = 1;
    header
}

pub fn receive(socket: &UdpSocket, inbox: &mut Inbox) {
    // SAFETY: it holds only integers and raw pointers.
    let mut targets: [Target; BATCH] = unsafe { zeroed() };
    for (target, buffer) in targets.iter_mut().zip(&mut inbox.buffers) {
        target.bytes = iovec {
            iov_base: buffer.as_mut_ptr().cast(),
            iov_len: buffer.len(),
        };
    }
    let mut headers = targets.each_mut().map(header);
    // SAFETY: the `BATCH` headers point into `targets` and `inbox`, which outlive the call.
    let count = unsafe {
        libc::recvmmsg(
            socket.as_raw_fd(),
            headers.as_mut_ptr(),
            BATCH as c_uint,
            0,
            null_mut(),
        )
    };
    let received = targets
        .iter()
        .zip(&headers)
        .take(count.try_into().unwrap_or(0));
    inbox.received.clear();
    inbox
        .received
        .extend(received.map(|(target, header)| (target.address.read(), header.msg_len as usize)));
}

/// Takes at most `BATCH`, and gives the number that could not be sent.
pub fn send(socket: &UdpSocket, packets: &[(SocketAddr, &[u8])]) -> usize {
    let mut targets = [const { MaybeUninit::<Target>::uninit() }; BATCH];
    let mut headers = [const { MaybeUninit::<mmsghdr>::uninit() }; BATCH];
    for ((&(to, bytes), target), slot) in packets.iter().zip(&mut targets).zip(&mut headers) {
        let bytes = iovec {
            iov_base: bytes.as_ptr().cast_mut().cast(),
            iov_len: bytes.len(),
        };
        slot.write(header(target.write(Target {
            address: Address::new(to),
            bytes,
        })));
    }
    let (mut next, mut sent) = (0, 0);
    while let Some(rest @ [_, ..]) = headers.get_mut(next..packets.len()) {
        // SAFETY: there is an initialised header for each packet. They point into `targets` and
        // `packets`, which outlive the call, and the kernel only reads those.
        let count = unsafe {
            libc::sendmmsg(
                socket.as_raw_fd(),
                rest.as_mut_ptr().cast(),
                rest.len() as c_uint,
                0,
            )
        };
        let count = usize::try_from(count).unwrap_or(0);
        sent += count;
        // The call fails only on its first datagram, which is then passed over.
        next += count.max(1);
    }
    packets.len() - sent
}
