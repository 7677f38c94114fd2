/**
 * The hop between two nodes of a cluster. To ring a device that is connected to another node, this node sends that
 * node an INVITE over TLS. The INVITE carries a sealed order, with the URI and headers that the device is to get.
 * The other node rings the device as ordered, and is a back-to-back user agent like this one.
 */
import { randomUUID } from 'node:crypto';
import { now } from '../base/clock.ts';
import { sha256 } from '../base/hashes.ts';
import type { Engine, Headers, Request } from '../sip/protocol/engine.ts';
import { formatHop, type Hop } from '../sip/protocol/hop.ts';
import { FORBIDDEN, Refusal } from '../sip/protocol/refusal.ts';
import { GONE } from '../sip/protocol/statuses.ts';
import type { RedisCipher } from '../storage/redis/cipher.ts';
import { readRemoteFlow, type SharedRegistrations } from '../storage/redis/registrations.ts';
import type { RedisSession } from '../storage/redis/session.ts';
import { createReplayMemory } from '../storage/state/replay.ts';
import type { Call } from './b2bua/call.ts';
import { ANSWERED_ELSEWHERE, ring, SDP } from './b2bua/ringer.ts';

export const ORDER_HEADER = 'Sotto-Node';
const VERSION = '1.';
/**
 * For the way from one node to the next. An order that took longer, through a hang or a broken network, may be for
 * a call that is over, and no CANCEL would follow it. Both nodes ask Redis for the time, so their clocks may differ.
 */
const ORDER_SECONDS = 10;
/** Longer than any node lets a call ring: it is the first node that gives up. */
const RING_SECONDS = 180;

interface Order {
  id: string;
  expires: number;
  place: string;
  uri: string;
  headers: Headers;
}

interface Parts {
  node: string;
  domain: string;
  /** The name in every node's certificate, and the local CA if that has issued them. */
  host: string;
  ca: string | undefined;
  cipher: RedisCipher;
  session: RedisSession;
  registrations: SharedRegistrations;
}

/** An order is for one node, and one offer. */
const contextOf = (node: string, offer: string) => `order ${node} ${sha256(offer)}`;

export class NodeHop {
  readonly #parts: Parts;
  /** An order is sealed for this run of this node, so no other node needs to remember it. */
  readonly #spentOrders = createReplayMemory();
  readonly #known = new Set<string>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The same engine, but its branches also reach the flows of other nodes. */
  extend(engine: Engine): Engine {
    return {
      use: (...args) => engine.use(...args),
      request: (...args) => engine.request(...args),
      createUAS: (...args) => engine.createUAS(...args),
      createUAC: (uri, options, progress, done) => {
        const remote = readRemoteFlow(options.proxy);
        if (!remote) return engine.createUAC(uri, options, progress, done);
        const { domain, cipher } = this.#parts;
        const { hop, node, place } = remote;
        const { headers, localSdp } = options;
        const send = (time: number) => {
          const order: Order = { id: randomUUID(), expires: time + ORDER_SECONDS, place, uri, headers };
          const outside = {
            from: `<sip:${domain}>;tag=${randomUUID().slice(-12)}`,
            to: `<sip:${domain}>`,
            'call-id': randomUUID(),
            cseq: '1 INVITE',
            ...SDP,
            [ORDER_HEADER]: VERSION + cipher.seal(order, contextOf(node, localSdp)),
          };
          this.#known.add(hop);
          engine.createUAC(`sip:${domain}`, { proxy: hop, headers: outside, localSdp }, progress, done);
        };
        this.#time()
          .then(send)
          .catch((error) => done(error, undefined as never));
      },
    };
  }

  async #time(): Promise<number> {
    const [seconds] = await this.#parts.session.run((redis) => redis.time());
    return Number(seconds);
  }

  /** Says where a hop to another node leads. The embedded edge asks before it connects. */
  dial(hop: Hop): { address: string; name: string; ca?: string[] } | undefined {
    const { host, ca } = this.#parts;
    return this.#known.has(formatHop(hop))
      ? { address: hop.host, name: host, ca: ca ? [ca] : undefined }
      : undefined;
  }

  /** Whether a request claims to come from another node. `ringAsOrdered` checks that it does. */
  claims({ headers }: Request): boolean {
    return headers[ORDER_HEADER.toLowerCase()] !== undefined;
  }

  /** Rings the one device that the order names. Statuses go back unchanged, because the first node interprets them. */
  async ringAsOrdered(request: Request, call: Call, engine: Engine): Promise<Refusal | undefined> {
    const { node, cipher, registrations } = this.#parts;
    const { headers, body } = request;
    const value = headers[ORDER_HEADER.toLowerCase()] ?? '';
    const order =
      value.startsWith(VERSION) && cipher.open<Order>(value.slice(VERSION.length), contextOf(node, body));
    if (!order || order.expires <= (await this.#time())) return FORBIDDEN;
    if (!(await this.#spentOrders.spend(order.id, now() + 2 * ORDER_SECONDS))) return FORBIDDEN;
    const registration = registrations.own(order.place);
    if (!registration) return new Refusal(GONE);
    const failed = (status: number) => {
      if (status === GONE) void registrations.remove(registration);
      return status;
    };
    const branch = { target: { uri: order.uri, nextHop: registration.flow, headers: order.headers }, failed };
    return call.placeBy((reply) => {
      const ringer = ring(engine, [branch], {
        offer: body,
        seconds: RING_SECONDS,
        onRinging: () => reply.send(180),
      });
      // Ahead of the call's own listener, which gives no reason.
      request.prependOnceListener('cancel', (cancel) =>
        ringer.cancel(cancel.headers.reason === ANSWERED_ELSEWHERE.reason),
      );
      return ringer;
    });
  }
}
