/** The drachtio-srf application. It reaches the network only through the engine's control protocol. */

import { setTimeout as sleep } from 'node:timers/promises';
import { CALL_LIMITS, EDGE_LIMITS } from '../../shared/base/limits.ts';
import { LOOKUP_TYPE, REPLY_HEADER } from '../../shared/sip/headers.ts';
import { OverloadError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import type { PastCall } from '../home/records/recorder.ts';
import type { OverloadGuard } from '../sip/edge/index.ts';
import type { Engine, Reply, Request } from '../sip/protocol/engine.ts';
import { FORBIDDEN, Refusal, THROTTLED, UNAVAILABLE } from '../sip/protocol/refusal.ts';
import { mediaTypeOf, validateOffer, validateRequest } from '../sip/protocol/validation.ts';
import type { Admission } from './admission/admission.ts';
import { Call } from './b2bua/call.ts';
import type { CallRouter } from './call-router.ts';
import { ANSWERED, LiveCalls, type Progress } from './live-calls.ts';
import type { NodeHop } from './node-hop.ts';
import { hasJustHung } from './process-hangs.ts';
import { type RegistrarParts, register } from './registrar/registrar.ts';
import type { KeyLookup } from './routing/key-lookup.ts';

/** Some answers have several possible causes. They leave after this fixed time, so that timing does not show which. */
const CONCEALED_MS = 50;
const CONCEALED = new Set([FORBIDDEN.status, UNAVAILABLE.status]);

/** This has no Retry-After. With one, a proxy would also hold back the BYEs of the calls that go on (RFC 3261 section 21.5.4). */
const STOPPING = new Refusal(503);
const OVERLOADED = { headers: { 'retry-after': String(EDGE_LIMITS.retryAfterSeconds) } };
/** The engine says this to a caller who has cancelled. */
const CANCELLED = 487;

const ALLOW = { allow: 'INVITE, ACK, CANCEL, BYE, MESSAGE, OPTIONS, REGISTER' };
const NOT_ALLOWED = ['info', 'notify', 'publish', 'refer', 'subscribe'];

/** `arrived` is by `performance.now`. */
type Step = (request: Request, reply: Reply, arrived: number) => Promise<Refusal | undefined>;

interface Parts {
  engine: Engine;
  admission: Admission;
  registrar: RegistrarParts;
  router: CallRouter;
  lookup: KeyLookup;
  /** Only in a cluster. */
  nodeHop: NodeHop | undefined;
  /** Only on an engine that does not shed load itself. */
  guard: OverloadGuard | undefined;
  /** Only while call records are on. */
  record: ((call: PastCall) => void) | undefined;
  log: Log;
}

export class Application {
  /** How often each method has been refused with each status. */
  readonly refusals = new Map<string, Map<number, number>>();
  readonly #parts: Parts;
  readonly #calls: LiveCalls;
  #draining = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#calls = new LiveCalls(parts.record);

    this.#serve('register', (request, reply) => register(parts.registrar, request, reply));
    this.#serve('invite', (request, reply) => this.#invite(request, reply));
    this.#serve('message', (request, reply, arrived) => this.#message(request, reply, arrived));
    // Proxies probe with OPTIONS (RFC 3261 section 11.2). Every address gets the same answer, which so shows no presence.
    this.#serve('options', async (_, reply) =>
      this.#draining ? STOPPING : void reply.send(200, { headers: ALLOW }),
    );
    for (const method of NOT_ALLOWED) this.#serve(method, async () => new Refusal(405, ALLOW));
  }

  get calls(): number {
    return this.#calls.size;
  }

  get totals(): LiveCalls['totals'] {
    return this.#calls.totals;
  }

  get draining(): boolean {
    return this.#draining;
  }

  /** Refuses new calls from now on, and resolves when the last has ended. Devices can still register. */
  drain(): Promise<void> {
    this.#draining = true;
    return this.#calls.idle();
  }

  endCalls(): void {
    this.#calls.endAll();
  }

  endCallsOf(devices: Set<string>): void {
    this.#calls.endThoseOf(devices);
  }

  /** Only the methods that are served are counted, so that a sender cannot invent labels for the metrics. */
  countRefusal(method: string, status: number): void {
    const counts = this.refusals.get(method);
    counts?.set(status, (counts.get(status) ?? 0) + 1);
  }

  async #invite(request: Request, reply: Reply): Promise<Refusal | undefined> {
    if (this.#draining) return STOPPING;
    if (hasJustHung()) return new Refusal(503, OVERLOADED.headers);
    if (this.#calls.size >= CALL_LIMITS.calls) return THROTTLED;
    if (!request.headers.contact) return new Refusal(400);
    const call = new Call(this.#parts.engine, request, reply, () => this.#calls.delete(call));
    const progress = this.#calls.add(call);
    try {
      const refusal = (await this.#connect(call, request, progress)) ?? (progress.cutOff && UNAVAILABLE);
      if (refusal) call.end();
      this.#calls.settle(call, progress, refusal?.status ?? (this.#calls.has(call) ? ANSWERED : CANCELLED));
      return refusal;
    } catch (error) {
      call.end();
      throw error;
    }
  }

  async #connect(call: Call, request: Request, progress: Progress): Promise<Refusal | undefined> {
    const { engine, nodeHop, admission, router } = this.#parts;
    if (nodeHop?.claims(request)) return nodeHop.ringAsOrdered(request, call, engine);
    const admitted = (await admission.admitGuest(request)) ?? (await admission.admit(request));
    if (admitted instanceof Refusal) return admitted;
    progress.admitted = admitted;
    const unusable = validateOffer(request);
    // A sealed target without an offer is a bad target, and must look like one.
    if (unusable) return admitted.mode.startsWith('privasip2') ? UNAVAILABLE : unusable;
    const start = await router.find(request, admitted, progress);
    return start instanceof Refusal ? start : call.placeBy(start);
  }

  async #message(request: Request, reply: Reply, arrived: number): Promise<Refusal | undefined> {
    if (this.#draining) return STOPPING;
    if (mediaTypeOf(request) !== LOOKUP_TYPE) return new Refusal(415, { accept: LOOKUP_TYPE });
    const admitted = await this.#parts.admission.admit(request);
    if (admitted instanceof Refusal) return admitted;
    const found = await this.#parts.lookup.answer(request, admitted);
    if (found instanceof Refusal) return found;
    await conceal(arrived);
    reply.send(200, { headers: { [REPLY_HEADER]: found } });
  }

  /** The guard counts what it refuses. Only the embedded edge can tell which connections are known. */
  #sheds({ method, headers, protocol, source_address: address, source_port: port }: Request): boolean {
    const { guard } = this.#parts;
    if (!guard) return false;
    const sender = {
      key: `${protocol}|${address}|${port}`,
      address,
      reliable: protocol !== 'udp',
      known: false,
    };
    return !guard.admits({ method, callId: headers['call-id'] ?? '' }, sender);
  }

  /** A fault in a step takes down its own request and no other. */
  #serve(method: string, step: Step): void {
    const name = method.toUpperCase();
    this.refusals.set(name, new Map());
    const refuse = (reply: Reply, { status, headers }: Refusal): void => {
      this.countRefusal(name, status);
      reply.send(status, { headers });
    };
    this.#parts.engine.use(method, async (request, reply) => {
      const arrived = performance.now();
      try {
        if (this.#sheds(request)) return reply.send(503, OVERLOADED);
        const refusal = validateRequest(request) ?? (await step(request, reply, arrived));
        if (!refusal) return;
        if (CONCEALED.has(refusal.status)) await conceal(arrived);
        refuse(reply, refusal);
      } catch (err) {
        this.#parts.log.error({ err, method }, 'A request failed');
        refuse(reply, new Refusal(err instanceof OverloadError ? 503 : 500));
      }
    });
  }
}

const conceal = (arrived: number) => sleep(Math.max(0, arrived + CONCEALED_MS - performance.now()));
