use std::net::SocketAddr;

use mio::net::UdpSocket;

use super::Inbox;

pub fn receive(socket: &UdpSocket, inbox: &mut Inbox) {
    inbox.received.clear();
    for buffer in &mut inbox.buffers {
        let Ok((length, from)) = socket.recv_from(buffer) else {
            return;
        };
        inbox.received.push((from, length));
    }
}

/// Gives the number that could not be sent.
pub fn send(socket: &UdpSocket, packets: &[(SocketAddr, &[u8])]) -> usize {
    packets
        .iter()
        .filter(|(to, bytes)| socket.send_to(bytes, *to).is_err())
        .count()
}
