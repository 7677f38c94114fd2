import { randomUUID } from 'node:crypto';
import { QUEUE_HEADER } from '../../../shared/links/api.ts';
import { type IsExempt, networkOf } from '../../base/network/sources.ts';
import type { Links, OpenLink } from '../../home/links/links.ts';
import type { SharedLines } from '../../home/links/shared-lines.ts';
import type { Engine, Reply } from '../../sip/protocol/engine.ts';
import type { Queues } from '../../storage/state/queues.ts';
import { type Ringer, ring } from '../b2bua/ringer.ts';
import type { Invite, UserRouter } from '../routing/user-router.ts';
import { LineRinger } from './line-ringer.ts';

interface Parts {
  engine: Engine;
  users: UserRouter;
  links: Links;
  lines: SharedLines;
  queues: Queues;
  isExempt: IsExempt;
}

/** Rings a shared line. Unlike a user, a line tells its callers whether anyone is on duty and how many are waiting. */
export class LineRouter {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Each member rings for `seconds` at most. */
  ring(line: string, invite: Invite & { link: OpenLink }, seconds: number, reply: Reply): Ringer {
    const { engine, users, links, lines, queues, isExempt } = this.#parts;
    const { body: offer, source_address: address } = invite.request;
    const id = randomUUID();
    return new LineRinger({
      line,
      caller: { id, source: isExempt(address) ? id : networkOf(address) },
      queues,
      onDuty: async () => ((await links.open(invite.link.alias)) ? lines.onDuty(line) : []),
      branchesTo: (member) => users.branchesTo(member, invite),
      ring: (branches, onRinging) => ring(engine, branches, { offer, seconds, onRinging }),
      onRinging: () => reply.send(180),
      onWaiting: (ahead) => reply.send(182, { headers: { [QUEUE_HEADER]: String(ahead) } }),
    });
  }
}
