//! A TURN client in the simulation.

use std::net::SocketAddr;

use turn_types::attribute::{
    ChannelNumber, Lifetime, RequestedTransport, XorPeerAddress, XorRelayedAddress,
};
use turn_types::message::{ALLOCATE, CHANNEL_BIND, REFRESH};
use turn_types::stun::attribute::{AttributeWrite, ErrorCode, Nonce, Realm, Username};
use turn_types::stun::message::{IntegrityKey, Message, MessageClass, Method, TransactionId};

use super::sim::{EPOCH, SECRET, Sim, id};
use crate::relay::access::auth::{REALM, integrity_key, is_signed};
use crate::relay::access::grant::Grant;
use crate::relay::access::wire::encode;
use crate::relay::config::tag_of;
use crate::relay::context::{Client, Millis, Via};
use crate::relay::crypto::random;

pub const UDP: fn() -> RequestedTransport = || RequestedTransport::new(RequestedTransport::UDP);

pub struct Phone {
    pub access: usize,
    pub client: Client,
    pub username: String,
    pub key: IntegrityKey,
    pub nonce: String,
    pub relayed: SocketAddr,
}

pub fn grant_at(exit: usize) -> Grant {
    Grant {
        exit: tag_of(&id(exit)),
        outside: false,
        alias_key: None,
        pool_size: u16::MAX,
        member: random(),
    }
}

pub fn error_of(response: &[u8]) -> Option<u16> {
    Some(
        Message::from_bytes(response)
            .unwrap()
            .attribute::<ErrorCode>()
            .ok()?
            .code(),
    )
}

impl Phone {
    /// With its own address, and a credential for the next minute.
    pub fn new(sim: &mut Sim, access: usize, exit: usize, reach: &str) -> Self {
        let grant = Grant {
            outside: reach == "outside",
            ..grant_at(exit)
        };
        Self::with(sim, access, grant)
    }

    pub fn with(sim: &mut Sim, access: usize, grant: Grant) -> Self {
        let [a, b, c] = sim.random.bytes(3).try_into().unwrap();
        let client = Client {
            via: Via::Udp(0),
            address: ([12, a, b, c], 4000).into(),
        };
        let username = format!("{}:{}", EPOCH + sim.now / 1000 + 60, grant.seal(SECRET));
        let key = integrity_key(SECRET, &username);
        Self {
            access,
            client,
            username,
            key,
            nonce: "none".into(),
            relayed: client.address,
        }
    }

    pub fn allocated(sim: &mut Sim, access: usize, exit: usize, reach: &str) -> Self {
        let mut phone = Self::new(sim, access, exit, reach);
        phone.allocate(sim).unwrap();
        phone
    }

    /// Two phones, bound to each other.
    pub fn call(sim: &mut Sim, accesses: [usize; 2], exit: usize) -> [Self; 2] {
        let [mut a, mut b] = accesses.map(|access| Self::allocated(sim, access, exit, "joined"));
        a.bind(sim, b.relayed).unwrap();
        b.bind(sim, a.relayed).unwrap();
        sim.run(200);
        [a, b]
    }

    pub fn signed(
        &self,
        method: Method,
        id: TransactionId,
        attributes: &[&dyn AttributeWrite],
    ) -> Vec<u8> {
        let (username, realm, nonce) = (
            Username::new(&self.username).unwrap(),
            Realm::new(REALM).unwrap(),
            Nonce::new(&self.nonce).unwrap(),
        );
        let attributes = [attributes, &[&username, &realm, &nonce]].concat();
        encode(
            MessageClass::Request,
            method,
            id,
            &attributes,
            Some(&self.key),
        )
        .unwrap()
    }

    /// Waits for the response, and takes a new nonce if it is told to.
    pub fn request(
        &mut self,
        sim: &mut Sim,
        method: Method,
        id: TransactionId,
        attributes: &[&dyn AttributeWrite],
    ) -> Result<Vec<u8>, u16> {
        sim.to_clients.remove(&self.client);
        self.transmit(sim, &self.signed(method, id, attributes));
        let start = sim.now;
        while !sim.to_clients.contains_key(&self.client) {
            assert!(sim.now < start + 3000, "no response");
            sim.run(5);
        }
        let response = sim.to_clients.remove(&self.client).unwrap().remove(0);
        let message = Message::from_bytes(&response).unwrap();
        let error = error_of(&response);
        if error == Some(ErrorCode::STALE_NONCE) {
            self.nonce = message.attribute::<Nonce>().unwrap().nonce().into();
            return self.request(sim, method, id, attributes);
        }
        assert_eq!(
            is_signed(&message, &self.key),
            error != Some(ErrorCode::UNAUTHORIZED)
        );
        error.map_or(Ok(response), Err)
    }

    pub fn allocate(&mut self, sim: &mut Sim) -> Result<(), u16> {
        let id = TransactionId::generate();
        let response = self.request(sim, ALLOCATE, id, &[&UDP()])?;
        self.relayed = Message::from_bytes(&response)
            .unwrap()
            .attribute::<XorRelayedAddress>()
            .unwrap()
            .addr(id);
        Ok(())
    }

    pub fn bind_channel(
        &mut self,
        sim: &mut Sim,
        number: u16,
        peer: SocketAddr,
    ) -> Result<(), u16> {
        let id = TransactionId::generate();
        self.request(
            sim,
            CHANNEL_BIND,
            id,
            &[&ChannelNumber::new(number), &XorPeerAddress::new(peer, id)],
        )
        .map(drop)
    }

    pub fn bind(&mut self, sim: &mut Sim, peer: SocketAddr) -> Result<(), u16> {
        self.bind_channel(sim, 0x4000, peer)
    }

    pub fn refresh(&mut self, sim: &mut Sim, seconds: u32) -> Result<(), u16> {
        self.request(
            sim,
            REFRESH,
            TransactionId::generate(),
            &[&Lifetime::new(seconds)],
        )
        .map(drop)
    }

    pub fn transmit(&self, sim: &mut Sim, packet: &[u8]) {
        sim.act(self.access, |node| node.on_client(self.client, packet));
    }

    pub fn say(&self, sim: &mut Sim, payload: &[u8]) {
        let length = u16::try_from(payload.len()).unwrap().to_be_bytes();
        self.transmit(sim, &[&[0x40, 0], &length, payload].concat());
    }

    /// What has come on the channel since the last time.
    pub fn heard(&self, sim: &mut Sim) -> Vec<Vec<u8>> {
        let packets = sim.to_clients.remove(&self.client).unwrap_or_default();
        packets
            .iter()
            .filter(|packet| packet[0] == 0x40)
            .map(|packet| packet[4..].to_vec())
            .collect()
    }
}

/// Both talk at 50 packets a second. Gives the longest silence that either hears.
pub fn longest_silence(sim: &mut Sim, phones: &[Phone; 2], duration: Millis) -> Millis {
    let (mut heard_at, mut longest) = ([sim.now; 2], 0);
    for _ in 0..duration / 20 {
        for phone in phones {
            phone.say(sim, &[7; 200]);
        }
        sim.run(20);
        for (phone, heard_at) in phones.iter().zip(&mut heard_at) {
            longest = longest.max(sim.now - *heard_at);
            if !phone.heard(sim).is_empty() {
                *heard_at = sim.now;
            }
        }
    }
    longest
}
