/** The drachtio-srf application. It reaches the network only through the engine's control protocol. */
import { setTimeout as sleep } from 'node:timers/promises';
import { LOOKUP_TYPE, REPLY_HEADER } from '../../shared/api.ts';
import { limits } from '../edge/index.ts';
import { OverloadError } from '../errors.ts';
import { Admission } from './admission.ts';
import { Call } from './call.ts';
import { CallRoutes } from './call-routes.ts';
import type { Context } from './context.ts';
import type { Engine, Reply, Request } from './engine.ts';
import { hasJustHung } from './hangs.ts';
import { Identities } from './identities.ts';
import { ANSWERED, LiveCalls, type Progress } from './live-calls.ts';
import { isLookup, lookUp } from './lookup.ts';
import { FORBIDDEN, Refusal, THROTTLED, UNAVAILABLE } from './refusal.ts';
import { register } from './registrar.ts';
import { screen, screenOffer } from './screen.ts';

const MAX_CALLS = 20_000;
/** Answers that stand for several causes leave this long after their request, so their timing tells none apart. */
const CONCEALED_MS = 50;
const CONCEALED = new Set([FORBIDDEN.status, UNAVAILABLE.status]);

/** With Retry-After, a proxy would also hold back the BYEs of the calls that go on (RFC 3261 section 21.5.4). */
const STOPPING = new Refusal(503);
const OVERLOADED = { headers: { 'retry-after': String(limits.retryAfterSeconds) } };
/** The engine says this to a caller who has cancelled. */
const CANCELLED = 487;

const ALLOW = { allow: 'INVITE, ACK, CANCEL, BYE, MESSAGE, OPTIONS, REGISTER' };
const NOT_ALLOWED = ['info', 'notify', 'publish', 'refer', 'subscribe'];

/** `arrived` is by `performance.now`. */
type Step = (request: Request, reply: Reply, arrived: number) => Promise<Refusal | undefined>;

export class Application {
  /** How often each method has been refused with each status. */
  readonly refusals = new Map<string, Map<number, number>>();
  readonly #engine: Engine;
  readonly #context: Context;
  readonly #identities: Identities;
  readonly #admission: Admission;
  readonly #routes: CallRoutes;
  readonly #calls: LiveCalls;
  #draining = false;

  constructor(engine: Engine, context: Context) {
    this.#engine = context.hops?.extend(engine) ?? engine;
    this.#context = context;
    this.#calls = new LiveCalls(context.record);
    this.#identities = new Identities(context);
    this.#admission = new Admission(context, this.#identities);
    this.#routes = new CallRoutes(this.#engine, context, this.#identities);

    this.#serve('register', (request, reply) => register(context, this.#admission, request, reply));
    this.#serve('invite', (request, reply) => this.#invite(request, reply));
    this.#serve('message', (request, reply, arrived) => this.#message(request, reply, arrived));
    // The same for every address, so that it shows nobody's presence. A proxy probes with it (RFC 3261 section 11.2).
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

  /** A method that is not served is not counted, so that no sender chooses a metric's label. */
  countRefusal(method: string, status: number): void {
    const counts = this.refusals.get(method);
    counts?.set(status, (counts.get(status) ?? 0) + 1);
  }

  async #invite(request: Request, reply: Reply): Promise<Refusal | undefined> {
    if (this.#draining) return STOPPING;
    if (hasJustHung()) return new Refusal(503, OVERLOADED.headers);
    if (this.#calls.size >= MAX_CALLS) return THROTTLED;
    if (!request.headers.contact) return new Refusal(400);
    const call = new Call(this.#engine, request, reply, () => this.#calls.delete(call));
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
    if (this.#context.hops?.claims(request)) return this.#context.hops.obey(request, call, this.#engine);
    const admitted = (await this.#admission.admitGuest(request)) ?? (await this.#admission.admit(request));
    if (admitted instanceof Refusal) return admitted;
    progress.admitted = admitted;
    const unusable = screenOffer(request);
    // A sealed target without an offer is a bad target, and must look like one.
    if (unusable) return admitted.mode.startsWith('privasip2') ? UNAVAILABLE : unusable;
    const start = await this.#routes.find(request, admitted, progress);
    return start instanceof Refusal ? start : call.placeBy(start);
  }

  async #message(request: Request, reply: Reply, arrived: number): Promise<Refusal | undefined> {
    if (this.#draining) return STOPPING;
    if (!isLookup(request)) return new Refusal(415, { accept: LOOKUP_TYPE });
    const admitted = await this.#admission.admit(request);
    if (admitted instanceof Refusal) return admitted;
    const found = await lookUp(this.#engine, this.#context, this.#identities, request, admitted);
    if (found instanceof Refusal) return found;
    await conceal(arrived);
    reply.send(200, { headers: { [REPLY_HEADER]: found } });
  }

  /** The guard counts what it refuses. Only the embedded edge can tell which connections are known. */
  #sheds({ method, headers, protocol, source_address: address, source_port: port }: Request): boolean {
    const { guard } = this.#context;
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
    this.#engine.use(method, async (request, reply) => {
      const arrived = performance.now();
      try {
        if (this.#sheds(request)) return reply.send(503, OVERLOADED);
        const refusal = screen(request) ?? (await step(request, reply, arrived));
        if (!refusal) return;
        if (CONCEALED.has(refusal.status)) await conceal(arrived);
        refuse(reply, refusal);
      } catch (err) {
        this.#context.log.error({ err, method }, 'A request failed');
        refuse(reply, new Refusal(err instanceof OverloadError ? 503 : 500));
      }
    });
  }
}

const conceal = (arrived: number) => sleep(Math.max(0, arrived + CONCEALED_MS - performance.now()));
