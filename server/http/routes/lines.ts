import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { isUser } from '../../../shared/base/address.ts';
import { HTTP_LIMITS, LINK_LIMITS } from '../../../shared/base/limits.ts';
import { rawKey } from '../../../shared/call-keys/account-keys.ts';
import { handle, LINK_ROUTES, SEALED_LENGTHS } from '../../../shared/links/api.ts';
import { hours } from '../../../shared/links/hours.ts';
import { figuresOf } from '../../home/links/figures.ts';
import { askToJoin } from '../../home/links/join-requests.ts';
import { changeSettings, settingsOf } from '../../home/links/line-settings.ts';
import { requireMember } from '../../home/links/membership.ts';
import type { ApiParts } from './api-parts.ts';
import { opaque } from './bodies.ts';
import type { Guards } from './guards.ts';

const LARGE = { bodyLimit: HTTP_LIMITS.lineBytes };

const user = z.string().refine(isUser);
const newcomers = z.array(user).max(LINK_LIMITS.joinRequests).optional();
const member = z.object({ user, sealing: rawKey, owner: z.boolean(), grant: opaque(SEALED_LENGTHS.grant) });
const line = z.object({ id: handle });

const bodies = {
  update: line.extend({
    revision: z.int32().min(0),
    card: opaque(SEALED_LENGTHS.card),
    roster: opaque(SEALED_LENGTHS.roster),
    members: z.array(member).max(LINK_LIMITS.members),
    ticketHash: z.optional(rawKey),
    approved: newcomers,
    refused: newcomers,
  }),
  standing: line.extend({
    standing: z.enum(['on_duty', 'off_duty', 'left']),
    seconds: z.int().min(1).max(LINK_LIMITS.longestDutySeconds).optional(),
  }),
  settings: line
    .extend({ hours: z.optional(hours), texts: opaque(SEALED_LENGTHS.texts).optional() })
    .refine((change) => change.hours ?? change.texts),
  endDuty: line.extend({ member: user }),
  bar: line.extend({ bar: opaque(SEALED_LENGTHS.bar) }),
  join: line.extend({ ticket: rawKey, request: opaque(SEALED_LENGTHS.joinRequest) }),
};

/** The routes about shared lines that `shared/links/api.ts` lists. */
export function serveLines(app: FastifyInstance, parts: ApiParts, { browserOf, asBrowser }: Guards): void {
  const { shifts, bars } = parts;
  const { lines, db } = parts.domain;

  /** The handler of a route that only some of a line's members may ask. */
  const as = <T extends { id: string }>(
    role: 'member' | 'owner',
    body: z.ZodType<T>,
    act: (body: T) => Promise<unknown>,
  ) =>
    asBrowser(body, async (user, fields) => {
      await requireMember(db, user, fields.id, role);
      return act(fields);
    });

  app.put(
    LINK_ROUTES.lines,
    LARGE,
    asBrowser(bodies.update, (user, update) => lines.write(user, update)),
  );
  app.post(
    LINK_ROUTES.close,
    asBrowser(line, (user, { id }) => lines.close(user, id)),
  );
  app.post(
    LINK_ROUTES.join,
    asBrowser(bodies.join, (user, request) => askToJoin(db, user, request)),
  );
  app.post(
    LINK_ROUTES.standing,
    asBrowser(bodies.standing, (user, { id, standing, seconds }) => lines.stand(user, id, standing, seconds)),
  );
  app.get(LINK_ROUTES.shifts, async (request) => shifts.of((await browserOf(request)).user));
  app.post(
    LINK_ROUTES.endDuty,
    as('owner', bodies.endDuty, ({ id, member }) => shifts.endDuty(id, member)),
  );
  app.post(
    LINK_ROUTES.settings,
    as('owner', line, ({ id }) => settingsOf(db, id)),
  );
  app.put(
    LINK_ROUTES.settings,
    LARGE,
    as('owner', bodies.settings, (change) => changeSettings(db, change)),
  );
  app.post(
    LINK_ROUTES.bar,
    as('member', bodies.bar, ({ id, bar }) => bars.bar(id, bar)),
  );
  app.post(
    LINK_ROUTES.figures,
    as('member', line, ({ id }) => figuresOf(db, id)),
  );
}
