/** A TURN client with one allocation and one channel. It does not refresh, so it lasts five minutes. */
import { createHash, randomBytes } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { EventEmitter, once } from 'node:events';
import { isIPv6, type Socket } from 'node:net';
import type { Endpoint } from '../addon/relay.ts';
import * as stun from './stun.ts';

const { Attribute, Method } = stun;
const CHANNEL = 0x4000;
const RETRY_MS = 500;
const GIVE_UP_MS = 10_000;
/** RFC 8656 section 18.8. */
const UDP: stun.Attributes = [[Attribute.transport, Buffer.from([17, 0, 0, 0])]];

export class TurnError extends Error {
  readonly code = 'turn_refused';
  readonly status: number;

  constructor(status: number) {
    super(`The TURN server answered ${status}.`);
    this.status = status;
  }
}

/** Carries whole messages to a server, and gives the server's to `receive`. */
export type Dial = (
  receive: (message: Buffer) => void,
) => Promise<{ send(message: Buffer): void; close(): void }>;

export const overUdp =
  ({ host, port }: Endpoint): Dial =>
  async (receive) => {
    // An ICMP error means a lost packet, which the caller will miss.
    const socket = createSocket(isIPv6(host) ? 'udp6' : 'udp4', receive).on('error', () => {});
    socket.connect(port, host);
    await once(socket, 'connect');
    return socket;
  };

/** Over TCP or TLS, where each message is padded (RFC 8656 section 12.5). */
export const overConnection =
  (socket: Socket): Dial =>
  async (receive) => {
    let unread = Buffer.alloc(0);
    // A reset means lost packets, which the caller will miss.
    socket.setNoDelay().on('error', () => {});
    socket.on('data', (bytes) => {
      unread = Buffer.concat([unread, bytes]);
      while (unread.length >= 4) {
        const length = stun.padded(unread.readUInt16BE(2)) + (unread.readUInt8() < CHANNEL >> 8 ? 20 : 4);
        if (length > unread.length) break;
        receive(unread.subarray(0, length));
        unread = unread.subarray(length);
      }
    });
    return { send: (message) => void socket.write(message), close: () => socket.destroy() };
  };

export interface TurnClient {
  relayed: Endpoint;
  onData: (payload: Buffer) => void;
  bind(peer: Endpoint): Promise<void>;
  send(payload: Buffer): void;
  /** Deletes the allocation. */
  release(): Promise<void>;
  close(): void;
}

export async function allocate(
  dial: Dial,
  login: { username: string; credential: string },
  patienceMs = GIVE_UP_MS,
): Promise<TurnClient> {
  const responses = new EventEmitter();
  let client: TurnClient | undefined;
  const transport = await dial((message) => {
    if (message.length < 4) return;
    if (message.readUInt16BE() === CHANNEL) client?.onData(message.subarray(4, 4 + message.readUInt16BE(2)));
    else responses.emit(stun.idOf(message).toString('hex'), message);
  });
  let signature: stun.Attributes = [];
  let key: Buffer | undefined;

  async function request(method: number, attributes: (id: Buffer) => stun.Attributes) {
    const id = Buffer.concat([stun.MAGIC_COOKIE, randomBytes(12)]);
    const message = stun.encode(method, id, [...attributes(id), ...signature], key);
    const answered = once(responses, id.toString('hex'), { signal: AbortSignal.timeout(patienceMs) });
    transport.send(message);
    const retries = setInterval(() => transport.send(message), RETRY_MS);
    const response = stun.attributesOf((await answered.finally(() => clearInterval(retries)))[0]);
    const error = response.get(Attribute.error);
    if (error && key) throw new TurnError(stun.decodeError(error));
    return { id, get: (type: number) => response.get(type) ?? Buffer.alloc(0) };
  }

  try {
    const challenge = await request(Method.allocate, () => UDP);
    signature = [Attribute.realm, Attribute.nonce].map((type) => [type, challenge.get(type)]);
    signature.push([Attribute.username, Buffer.from(login.username)]);
    // RFC 8489 section 9.2.2.
    key = createHash('md5')
      .update(`${login.username}:${challenge.get(Attribute.realm)}:${login.credential}`)
      .digest();
    const granted = await request(Method.allocate, () => UDP);
    client = {
      relayed: stun.decodeAddress(granted.get(Attribute.relayed), granted.id),
      onData() {},
      async bind(peer) {
        await request(Method.channelBind, (id) => [
          [Attribute.channel, Buffer.from([CHANNEL >> 8, 0, 0, 0])],
          [Attribute.peer, stun.encodeAddress(peer, id)],
        ]);
      },
      send: (payload) => transport.send(stun.item(CHANNEL, payload)),
      async release() {
        await request(Method.refresh, () => [[Attribute.lifetime, Buffer.alloc(4)]]);
      },
      close: () => transport.close(),
    };
    return client;
  } catch (error) {
    transport.close();
    throw error;
  }
}
