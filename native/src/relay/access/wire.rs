//! Reads and writes TURN's messages, and finds their ends in a stream.

use std::net::SocketAddr;

use turn_types::attribute::{
    ChannelNumber, Data, EvenPort, Lifetime, RequestedAddressFamily, RequestedTransport,
    XorPeerAddress,
};
use turn_types::message::DATA;
use turn_types::stun::attribute::{
    Attribute, AttributeStaticType, AttributeType, AttributeWrite, ErrorCode, MessageIntegrity,
    Nonce, Realm, UnknownAttributes, Username,
};
use turn_types::stun::message::{
    IntegrityAlgorithm, IntegrityKey, Message, MessageClass, MessageHeader, MessageType,
    MessageWrite, MessageWriteExt, MessageWriteVec, Method, TransactionId,
};

use super::auth::REALM;
use crate::relay::context::{Client, Context, Destination, Dropped, MAX_DATAGRAM, Outcome, Via};
use crate::relay::crypto::random;

const UNDERSTOOD: [AttributeType; 10] = [
    Username::TYPE,
    Realm::TYPE,
    Nonce::TYPE,
    Lifetime::TYPE,
    RequestedTransport::TYPE,
    RequestedAddressFamily::TYPE,
    XorPeerAddress::TYPE,
    ChannelNumber::TYPE,
    EvenPort::TYPE,
    Data::TYPE,
];

/// The header of a packet that is one STUN message, no more and no less (RFC 8489 section 6.3).
pub fn header_of(packet: &[u8]) -> Option<MessageHeader> {
    let header = MessageHeader::from_bytes(packet).ok()?;
    (MessageHeader::LENGTH + usize::from(header.data_length()) == packet.len()).then_some(header)
}

/// `Message::from_bytes` alone would take the bytes behind a message for more of its attributes.
pub fn decode(packet: &[u8]) -> Option<Message<'_>> {
    header_of(packet).and_then(|_| Message::from_bytes(packet).ok())
}

/// Those that must be understood and are not (RFC 8489 section 6.3). What follows
/// MESSAGE-INTEGRITY is not signed, and has no say (section 14.5).
pub fn unknown_attributes(message: &Message) -> Vec<AttributeType> {
    message
        .iter_attributes()
        .map(|(_, raw)| raw.get_type())
        .take_while(|kind| *kind != MessageIntegrity::TYPE)
        .filter(|kind| kind.comprehension_required() && !UNDERSTOOD.contains(kind))
        .collect()
}

pub fn encode(
    class: MessageClass,
    method: Method,
    id: TransactionId,
    attributes: &[&dyn AttributeWrite],
    key: Option<&IntegrityKey>,
) -> Option<Vec<u8>> {
    let mut message = Message::builder(
        MessageType::from_class_method(class, method),
        id,
        MessageWriteVec::new(),
    );
    for attribute in attributes {
        message.add_attribute(*attribute).ok()?;
    }
    if let Some(key) = key {
        message
            .add_message_integrity_with_key(key, IntegrityAlgorithm::Sha1)
            .ok()?;
    }
    Some(message.finish())
}

fn error(code: u16) -> Outcome<ErrorCode> {
    ErrorCode::builder(code).build().or(Err(Dropped::Malformed))
}

/// A request that awaits its response.
#[derive(Clone, Copy)]
pub struct Transaction {
    pub client: Client,
    pub method: Method,
    pub id: TransactionId,
}

impl Transaction {
    pub fn respond(
        &self,
        cx: &mut Context,
        class: MessageClass,
        attributes: &[&dyn AttributeWrite],
        key: Option<&IntegrityKey>,
    ) -> Outcome {
        let response =
            encode(class, self.method, self.id, attributes, key).ok_or(Dropped::Malformed)?;
        cx.out.push(Destination::Client(self.client), &[&response]);
        Ok(())
    }

    pub fn succeed(
        &self,
        cx: &mut Context,
        attributes: &[&dyn AttributeWrite],
        key: &IntegrityKey,
    ) -> Outcome {
        self.respond(cx, MessageClass::Success, attributes, Some(key))
    }

    pub fn fail(&self, cx: &mut Context, code: u16, key: &IntegrityKey) -> Outcome {
        self.respond(cx, MessageClass::Error, &[&error(code)?], Some(key))
    }

    /// RFC 8489 section 6.3.1.
    pub fn fail_on_unknown(
        &self,
        cx: &mut Context,
        unknown: &[AttributeType],
        key: &IntegrityKey,
    ) -> Outcome {
        let (error, unknown) = (
            error(ErrorCode::UNKNOWN_ATTRIBUTE)?,
            UnknownAttributes::new(unknown),
        );
        self.respond(cx, MessageClass::Error, &[&error, &unknown], Some(key))
    }

    /// 401 or 438, in as few bytes as can be: 52.
    pub fn challenge(&self, cx: &mut Context, code: u16, nonce: &str) -> Outcome {
        let (Ok(error), Ok(realm), Ok(nonce)) = (
            ErrorCode::new(code, ""),
            Realm::new(REALM),
            Nonce::new(nonce),
        ) else {
            return Err(Dropped::Malformed);
        };
        self.respond(cx, MessageClass::Error, &[&error, &realm, &nonce], None)
    }
}

/// Sends a peer's packet on its channel (RFC 8656 section 12.4), or else as an indication (11.3).
pub fn send_data(
    cx: &mut Context,
    client: Client,
    channel: Option<u16>,
    peer: SocketAddr,
    payload: &[u8],
) -> Option<()> {
    let to = Destination::Client(client);
    if let Some(channel) = channel {
        let length = u16::try_from(payload.len()).ok()?;
        // Section 12.5.
        let padding = if matches!(client.via, Via::Stream(_)) {
            payload.len().wrapping_neg() % 4
        } else {
            0
        };
        cx.out.push(
            to,
            &[
                &channel.to_be_bytes(),
                &length.to_be_bytes(),
                payload,
                [0; 3].get(..padding)?,
            ],
        );
    } else {
        let id = u128::from_ne_bytes(random()).into();
        let indication = encode(
            MessageClass::Indication,
            DATA,
            id,
            &[&XorPeerAddress::new(peer, id), &Data::new(payload)],
            None,
        )?;
        cx.out.push(to, &[&indication]);
    }
    Some(())
}

/// The length, with padding, of the message at the start of `stream`, once all of it is there.
pub fn frame_length(stream: &[u8]) -> Outcome<Option<usize>> {
    let Some(&[first, _, high, low]) = stream.first_chunk() else {
        return Ok(None);
    };
    let stated = usize::from(u16::from_be_bytes([high, low]));
    let length = match first >> 6 {
        0 => MessageHeader::LENGTH + stated,
        1 => 4 + stated.next_multiple_of(4),
        _ => return Err(Dropped::Malformed),
    };
    Dropped::Malformed.unless(length <= MAX_DATAGRAM)?;
    Ok((length <= stream.len()).then_some(length))
}
