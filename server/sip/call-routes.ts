/** Decides how an admitted call rings: at another domain, at a user of this one, or on a shared line. */
import { networkOf } from '../edge/index.ts';
import { ringLine, toBrowsers } from '../links/guest-call.ts';
import { type Admitted, isGuest } from './admission.ts';
import type { Context } from './context.ts';
import type { Engine, Reply, Request } from './engine.ts';
import type { Identities } from './identities.ts';
import type { Progress } from './live-calls.ts';
import { Refusal, THROTTLED, UNAVAILABLE } from './refusal.ts';
import { type Ringer, ring } from './ringer.ts';
import { RingingCalls } from './ringing-calls.ts';
import { type Branch, toDomain, toUser } from './router.ts';
import { UserRinger } from './user-ringer.ts';

/** Starts the ringing. */
type Route = (reply: Reply) => Ringer;

export class CallRoutes {
  readonly #engine: Engine;
  readonly #context: Context;
  readonly #identities: Identities;
  readonly #ringing = new RingingCalls();

  constructor(engine: Engine, context: Context, identities: Identities) {
    this.#engine = engine;
    this.#context = context;
    this.#identities = identities;
  }

  /** No refusal depends on who the callee is. `progress` is told of a user's devices once they are found. */
  async find(request: Request, admitted: Admitted, progress: Progress): Promise<Route | Refusal> {
    const context = this.#context;
    if (admitted.to.domain !== context.config.domain) return this.#toDomain(request, admitted);
    const name = await this.#identities.spendTarget(admitted.to.user, request);
    if (!name) return UNAVAILABLE;
    if (!isGuest(admitted)) {
      const findDevices = async () => (progress.branches = await toUser(context, request, admitted, name));
      return this.#toUser(request, admitted, name, findDevices);
    }

    // A guest's target is read as an alias, and never as a user.
    const link = name === admitted.alias ? await context.links.open(name) : undefined;
    if (!link) return UNAVAILABLE;
    const call = { request, guest: admitted, link };
    const { line } = link;
    if (line !== null) return (reply) => ringLine(this.#engine, context, call, line, reply);
    const owner = link.user as string;
    return this.#toUser(request, admitted, owner, () => toBrowsers(context, call, owner));
  }

  async #toDomain(request: Request, admitted: Admitted): Promise<Route | Refusal> {
    const branch = await toDomain(this.#context, request, admitted);
    if (branch instanceof Refusal) return branch;
    const options = { offer: request.body, seconds: this.#context.config.calls.ring_seconds };
    return (reply) => ring(this.#engine, [branch], { ...options, onRinging: () => reply.send(180) });
  }

  #toUser(
    { body: offer, source_address: source }: Request,
    { caller }: Admitted,
    callee: string,
    findDevices: () => Promise<Branch[]>,
  ): Route | Refusal {
    const { config, spared } = this.#context;
    const sender = spared(source) ? undefined : (caller?.device ?? networkOf(source));
    if (sender && !this.#ringing.hasRoomFor(sender)) return THROTTLED;
    return (reply) => {
      const seconds = config.calls.ring_seconds;
      const ringer = new UserRinger({ engine: this.#engine, reply, offer, seconds, findDevices });
      if (sender) {
        const remove = this.#ringing.add({ sender, callee, stopDevices: () => ringer.stopDevices() });
        ringer.outcome.then(remove, remove);
      }
      return ringer;
    };
  }
}
