/**
 * The hop between two nodes. A branch to a device on another node leaves as an INVITE to that node, over TLS, with
 * its URI and headers in a sealed order. That node rings the device just as the order says, and is a back-to-back
 * user agent like the first. `docs/wire-formats.md` has the order's form.
 */
import { randomUUID } from 'node:crypto';
import { now } from '../clock.ts';
import { formatHop, type Hop } from '../federation/hop.ts';
import { sha256 } from '../hashes.ts';
import type { Call } from '../sip/call.ts';
import type { Engine, Headers, Request } from '../sip/engine.ts';
import { FORBIDDEN, Refusal } from '../sip/refusal.ts';
import { ANSWERED_ELSEWHERE, ring, SDP } from '../sip/ringer.ts';
import { GONE } from '../sip/statuses.ts';
import type { Cloak } from '../state/redis/cloak.ts';
import { readRemoteFlow, type SharedRegistrations } from '../state/redis/registrations.ts';
import type { RedisSession } from '../state/redis/session.ts';
import { createReplayMemory } from '../state/replay.ts';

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
  cloak: Cloak;
  session: RedisSession;
  registrations: SharedRegistrations;
}

/** An order is for one node, and one offer. */
const contextOf = (node: string, offer: string) => `order ${node} ${sha256(offer)}`;

export class Hops {
  readonly #parts: Parts;
  /** An order names this run of this node, so no other needs to remember it. */
  readonly #obeyed = createReplayMemory();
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
        const { domain, cloak } = this.#parts;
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
            [ORDER_HEADER]: VERSION + cloak.seal(order, contextOf(node, localSdp)),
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

  /** Answers the embedded edge, which asks before it connects. */
  dial(hop: Hop): { address: string; name: string; ca?: string[] } | undefined {
    const { host, ca } = this.#parts;
    return this.#known.has(formatHop(hop))
      ? { address: hop.host, name: host, ca: ca ? [ca] : undefined }
      : undefined;
  }

  /** Whether a request says that it is from a node. Only `obey` finds out. */
  claims({ headers }: Request): boolean {
    return headers[ORDER_HEADER.toLowerCase()] !== undefined;
  }

  /** Rings the one device that the request's order names. Its sender judges the outcome, so no status is changed. */
  async obey(request: Request, call: Call, engine: Engine): Promise<Refusal | undefined> {
    const { node, cloak, registrations } = this.#parts;
    const { headers, body } = request;
    const value = headers[ORDER_HEADER.toLowerCase()] ?? '';
    const order =
      value.startsWith(VERSION) && cloak.open<Order>(value.slice(VERSION.length), contextOf(node, body));
    if (!order || order.expires <= (await this.#time())) return FORBIDDEN;
    if (!(await this.#obeyed.spend(order.id, now() + 2 * ORDER_SECONDS))) return FORBIDDEN;
    const registration = registrations.own(order.place);
    if (!registration) return new Refusal(GONE);
    const failed = (status: number) => {
      if (status === GONE) void registrations.remove(registration);
      return status;
    };
    const branch = { uri: order.uri, nextHop: registration.flow, headers: order.headers, failed };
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
