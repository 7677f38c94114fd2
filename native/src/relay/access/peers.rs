//! An allocation's permissions and channels (RFC 8656 sections 9 and 12). Errors are TURN's codes.

use std::net::{IpAddr, SocketAddr};

use turn_types::stun::attribute::ErrorCode;

use crate::relay::context::Millis;
use crate::relay::limits::{MAX_CHANNELS, MAX_PERMISSIONS};
use crate::relay::session::encode_ip;

/// Section 9.
const PERMISSION_LIFETIME: Millis = 300_000;
/// Section 12.
const CHANNEL_LIFETIME: Millis = 600_000;

struct Channel {
    number: u16,
    peer: SocketAddr,
    until: Millis,
}

#[derive(Default)]
pub struct Peers {
    permissions: Vec<(IpAddr, Millis)>,
    channels: Vec<Channel>,
}

impl Peers {
    /// Permits all of `ips`, or none.
    pub fn permit(&mut self, now: Millis, ips: &[IpAddr]) -> Result<(), u16> {
        let mut permissions = self.permissions.clone();
        for ip in ips {
            permissions.retain(|(known, until)| known != ip && now < *until);
            permissions.push((*ip, now + PERMISSION_LIFETIME));
        }
        if permissions.len() > MAX_PERMISSIONS {
            return Err(ErrorCode::INSUFFICIENT_CAPACITY);
        }
        self.permissions = permissions;
        Ok(())
    }

    /// Section 12.2, with the wider range of RFC 5766 section 11, which clients still use.
    pub fn bind(&mut self, now: Millis, number: u16, peer: SocketAddr) -> Result<(), u16> {
        self.channels.retain(|channel| now < channel.until);
        let clashes = |channel: &Channel| (channel.number == number) != (channel.peer == peer);
        if !(0x4000..=0x7fff).contains(&number) || self.channels.iter().any(clashes) {
            return Err(ErrorCode::BAD_REQUEST);
        }
        if self
            .channels
            .iter()
            .filter(|channel| channel.number != number)
            .count()
            >= MAX_CHANNELS
        {
            return Err(ErrorCode::INSUFFICIENT_CAPACITY);
        }
        self.permit(now, &[peer.ip()])?;
        self.channels.retain(|channel| channel.number != number);
        self.channels.push(Channel {
            number,
            peer,
            until: now + CHANNEL_LIFETIME,
        });
        Ok(())
    }

    pub fn permits(&self, now: Millis, ip: IpAddr) -> bool {
        self.permissions
            .iter()
            .any(|&(known, until)| known == ip && now < until)
    }

    pub fn permitted(&self, now: Millis) -> Vec<[u8; 16]> {
        self.permissions
            .iter()
            .filter(|(_, until)| now < *until)
            .map(|(ip, _)| encode_ip(*ip))
            .collect()
    }

    pub fn peer_on(&self, now: Millis, number: u16) -> Option<SocketAddr> {
        Some(
            self.channels
                .iter()
                .find(|channel| channel.number == number && now < channel.until)?
                .peer,
        )
    }

    pub fn channel_to(&self, now: Millis, peer: SocketAddr) -> Option<u16> {
        Some(
            self.channels
                .iter()
                .find(|channel| channel.peer == peer && now < channel.until)?
                .number,
        )
    }
}
