import type { Config } from '../base/config/config.ts';
import { type IsExempt, networkOf } from '../base/network/sources.ts';
import type { Links } from '../home/links/links.ts';
import type { Engine, Reply, Request } from '../sip/protocol/engine.ts';
import { type Refusal, THROTTLED, UNAVAILABLE } from '../sip/protocol/refusal.ts';
import { type Admitted, isGuest } from './admission/admission.ts';
import type { Identities } from './admission/identities.ts';
import type { Branch } from './b2bua/branch.ts';
import type { Ringer } from './b2bua/ringer.ts';
import type { LineRouter } from './lines/line-router.ts';
import type { Progress } from './live-calls.ts';
import type { DomainRouter } from './routing/domain-router.ts';
import { RingingCalls } from './routing/ringing-calls.ts';
import { UserRinger } from './routing/user-ringer.ts';
import type { Invite, UserRouter } from './routing/user-router.ts';

/** Starts the ringing. */
type Route = (reply: Reply) => Ringer;

interface Parts {
  engine: Engine;
  config: Config;
  identities: Identities;
  links: Links;
  domains: DomainRouter;
  users: UserRouter;
  lines: LineRouter;
  isExempt: IsExempt;
}

/** Decides where an admitted call rings: at another domain, at a user of this domain, or on a shared line. */
export class CallRouter {
  readonly #parts: Parts;
  readonly #ringing = new RingingCalls();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** No refusal depends on who the callee is. A user's devices are noted in `progress` once they are found. */
  async find(request: Request, admitted: Admitted, progress: Progress): Promise<Route | Refusal> {
    const { config, identities, links, domains, users, lines } = this.#parts;
    const seconds = config.calls.ring_seconds;
    if (admitted.to.domain !== config.domain) return domains.call(request, admitted, seconds);
    const name = await identities.spendTarget(admitted.to.user, request);
    if (!name) return UNAVAILABLE;
    if (!isGuest(admitted)) {
      const invite = { request, admitted };
      return this.#toUser(
        name,
        invite,
        async () => (progress.branches = await users.branchesTo(name, invite)),
      );
    }

    // A guest's target is always a link's alias, and never a user ID.
    const link = name === admitted.alias ? await links.open(name) : undefined;
    if (!link) return UNAVAILABLE;
    const invite = { request, admitted, link };
    const { line } = link;
    if (line !== null) return lines.find(line, invite, seconds);
    const owner = link.user as string;
    const isWanted = async () => Boolean(await links.open(link.alias));
    return this.#toUser(owner, invite, () => users.branchesTo(owner, invite), isWanted);
  }

  #toUser(
    callee: string,
    { request, admitted }: Invite,
    findDevices: () => Promise<Branch[]>,
    isWanted?: () => Promise<boolean>,
  ): Route | Refusal {
    const { engine, config, isExempt } = this.#parts;
    const { body: offer, source_address: source } = request;
    const sender = isExempt(source) ? undefined : (admitted.caller?.device ?? networkOf(source));
    if (sender && !this.#ringing.hasRoomFor(sender)) return THROTTLED;
    return (reply) => {
      const ringer = new UserRinger({
        engine,
        reply,
        offer,
        seconds: config.calls.ring_seconds,
        findDevices,
        isWanted,
      });
      if (sender) {
        const remove = this.#ringing.add({ sender, callee, stopDevices: () => ringer.stopDevices() });
        ringer.outcome.then(remove, remove);
      }
      return ringer;
    };
  }
}
