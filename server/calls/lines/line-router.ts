import { randomUUID } from 'node:crypto';
import { type DayFigures, QUEUE_HEADER } from '../../../shared/links/api.ts';
import { isOpenAt } from '../../../shared/links/hours.ts';
import { monotonic } from '../../base/clock.ts';
import type { Log } from '../../base/log.ts';
import { entryPrefixOf } from '../../base/network/channel-sources.ts';
import { type IsExempt, networkOf } from '../../base/network/sources.ts';
import type { Bars } from '../../home/links/bars.ts';
import { count } from '../../home/links/figures.ts';
import { hoursOf } from '../../home/links/line-settings.ts';
import type { Links, OpenLink } from '../../home/links/links.ts';
import type { Shifts } from '../../home/links/shifts.ts';
import type { Engine, Reply } from '../../sip/protocol/engine.ts';
import { Refusal, UNAVAILABLE } from '../../sip/protocol/refusal.ts';
import type { Database } from '../../storage/sql/schema.ts';
import type { Queues } from '../../storage/state/queues.ts';
import { type Ringer, ring } from '../b2bua/ringer.ts';
import type { Invite, UserRouter } from '../routing/user-router.ts';
import { LineRinger } from './line-ringer.ts';

interface Parts {
  engine: Engine;
  db: Database;
  users: UserRouter;
  links: Links;
  shifts: Shifts;
  bars: Bars;
  queues: Queues;
  isExempt: IsExempt;
  log: Log;
}

/** Rings a shared line. Unlike a user, a line tells its callers whether anyone is on duty and how many are waiting. */
export class LineRouter {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Each member rings for `seconds` at most. A line that closes later, or a link that is paused later, keeps its callers. */
  async find(line: string, invite: Invite & { link: OpenLink }, seconds: number) {
    const { engine, db, users, links, shifts, bars, queues, isExempt } = this.#parts;
    const { link } = invite;
    if (link.paused || !isOpenAt(await hoursOf(db, line), Date.now())) {
      this.#count(line, { out_of_hours: 1 });
      return UNAVAILABLE;
    }
    const { body: offer, source_address: address } = invite.request;
    const id = randomUUID();
    const bar = await bars.tokenFor(line, address);
    return (reply: Reply): Ringer => {
      const ringer = new LineRinger({
        line,
        caller: { id, source: isExempt(address) ? id : (entryPrefixOf(address) ?? networkOf(address)) },
        queues,
        isBarred: () => bars.has(line, address),
        members: async () => (await links.open(link.alias)) && shifts.ringable(line),
        branchesTo: (member) => users.branchesTo(member, { ...invite, bar }),
        ring: (branches, onRinging) => ring(engine, branches, { offer, seconds, onRinging }),
        onRinging: () => reply.send(180),
        onWaiting: (ahead) => reply.send(182, { headers: { [QUEUE_HEADER]: String(ahead) } }),
      });
      void this.#countOutcome(line, ringer);
      return ringer;
    };
  }

  async #countOutcome(line: string, ringer: Ringer): Promise<void> {
    const began = monotonic();
    const outcome = await ringer.outcome.catch(() => UNAVAILABLE);
    const name = outcome instanceof Refusal ? 'missed' : outcome ? 'answered' : 'abandoned';
    this.#count(line, { offered: 1, [name]: 1, total_wait: Math.round(monotonic() - began) });
  }

  /** No call waits for its figures, or fails with them. */
  #count(line: string, change: Partial<DayFigures>): void {
    const { db, log } = this.#parts;
    count(db, line, change).catch((err) => log.warn({ err }, "A call is missing from its line's figures"));
  }
}
