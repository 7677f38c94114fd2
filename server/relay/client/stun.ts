/** As much of STUN (RFC 8489) and TURN (RFC 8656) as a client needs, for IPv4 and IPv6. */
import { createHmac } from 'node:crypto';
import ipaddr from 'ipaddr.js';
import type { Endpoint } from '../addon/relay.ts';

/** RFC 8656 section 17, as request types. */
export const Method = { binding: 1, allocate: 3, refresh: 4, channelBind: 9 } as const;

/** RFC 8489 section 18.3 and RFC 8656 section 18. */
export const Attribute = {
  username: 0x06,
  integrity: 0x08,
  error: 0x09,
  channel: 0x0c,
  lifetime: 0x0d,
  peer: 0x12,
  realm: 0x14,
  nonce: 0x15,
  relayed: 0x16,
  transport: 0x19,
  mapped: 0x20,
} as const;

export type Attributes = [type: number, value: Buffer][];

/** RFC 8489 section 5. */
export const MAGIC_COOKIE = Buffer.from('2112a442', 'hex');
const HEADER = 20;

/** A response that lacks what it must have. */
export class StunError extends Error {
  readonly code = 'bad_stun';

  constructor() {
    super('The TURN server sent a malformed response.');
  }
}

export const padded = (length: number) => (length + 3) & ~3;

/** A type, a length and a value: an attribute, or ChannelData (RFC 8656 section 12.4). */
export function item(type: number, value: Buffer): Buffer {
  const bytes = Buffer.alloc(4 + padded(value.length));
  bytes.writeUInt16BE(type);
  bytes.writeUInt16BE(value.length, 2);
  value.copy(bytes, 4);
  return bytes;
}

/** `id` is the magic cookie and the transaction ID. */
export function encode(type: number, id: Buffer, attributes: Attributes, key?: Buffer): Buffer {
  const message = Buffer.concat([Buffer.alloc(4), id, ...attributes.map((each) => item(...each))]);
  message.writeUInt16BE(type);
  message.writeUInt16BE(message.length - HEADER + (key ? 24 : 0), 2);
  if (!key) return message;
  // RFC 8489 section 14.5.
  return Buffer.concat([
    message,
    item(Attribute.integrity, createHmac('sha1', key).update(message).digest()),
  ]);
}

export const idOf = (message: Buffer) => message.subarray(4, HEADER);

export function attributesOf(message: Buffer): Map<number, Buffer> {
  const attributes = new Map<number, Buffer>();
  for (let at = HEADER; at + 4 <= message.length; at += 4 + padded(message.readUInt16BE(at + 2))) {
    attributes.set(message.readUInt16BE(at), message.subarray(at + 4, at + 4 + message.readUInt16BE(at + 2)));
  }
  return attributes;
}

const xor = (bytes: Iterable<number>, id: Buffer) => [...bytes].map((byte, i) => byte ^ id.readUInt8(i));

/** RFC 8489 section 14.2. */
export function encodeAddress({ host, port }: Endpoint, id: Buffer): Buffer {
  const ip = ipaddr.parse(host).toByteArray();
  return Buffer.from([0, ip.length === 4 ? 1 : 2, ...xor([port >> 8, port & 0xff], id), ...xor(ip, id)]);
}

export function decodeAddress(value: Buffer, id: Buffer): Endpoint {
  if (value.length !== 4 + 4 && value.length !== 4 + 16) throw new StunError();
  const host = ipaddr.fromByteArray(xor(value.subarray(4), id)).toString();
  return { host, port: value.readUInt16BE(2) ^ id.readUInt16BE() };
}

/** RFC 8489 section 14.8. */
export function decodeError(value: Buffer): number {
  if (value.length < 4) throw new StunError();
  return (value.readUInt8(2) & 7) * 100 + value.readUInt8(3);
}
