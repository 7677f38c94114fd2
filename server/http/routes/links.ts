import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { HTTP_LIMITS, LINK_LIMITS } from '../../../shared/base/limits.ts';
import { rawKey } from '../../../shared/call-keys/account-keys.ts';
import { type Holdings, handle, LINK_ROUTES, SEALED_LENGTHS } from '../../../shared/links/api.ts';
import type { Domain } from '../../home/domain.ts';
import { linesAskedBy } from '../../home/links/join-requests.ts';
import { opaque, shortName } from './bodies.ts';
import type { Guards } from './guards.ts';

const card = opaque(SEALED_LENGTHS.card);
const seconds = z.int().min(1).max(LINK_LIMITS.lifetimeSeconds).optional();

const bodies = {
  page: z.object({
    alias: handle,
    page: z
      .string()
      .max(SEALED_LENGTHS.page)
      .regex(/^[\w-]+(\.[\w-]+)?$/),
  }),
  publish: z.object({ alias: handle, name: shortName, pin: rawKey }),
  link: z.object({ alias: handle }),
  card: z.object({ alias: handle, card }),
  newLink: z.union([z.strictObject({ card, seconds }), z.strictObject({ line: handle, seconds })]),
  pause: z.object({ alias: handle, paused: z.boolean(), seconds }),
};

/** The routes about links that `shared/links/api.ts` lists. */
export function serveLinks(app: FastifyInstance, domain: Domain, { browserOf, asBrowser }: Guards): void {
  const { links, lines, shortAddresses, db } = domain;

  app.get(LINK_ROUTES.links, async (request): Promise<Holdings> => {
    const { user } = await browserOf(request);
    return { links: await links.of(user), lines: await lines.of(user), asked: await linesAskedBy(db, user) };
  });
  app.post(
    LINK_ROUTES.links,
    asBrowser(bodies.newLink, (user, link) => links.add(user, link)),
  );
  app.post(
    LINK_ROUTES.pause,
    asBrowser(bodies.pause, (user, { alias, paused, seconds }) => links.pause(user, alias, paused, seconds)),
  );
  app.put(
    LINK_ROUTES.card,
    asBrowser(bodies.card, (user, { alias, card }) => links.setCard(user, alias, card)),
  );
  app.post(
    LINK_ROUTES.revoke,
    asBrowser(bodies.link, (user, { alias }) => links.revoke(user, alias)),
  );
  app.post(
    LINK_ROUTES.page,
    asBrowser(bodies.link, async (user, { alias }) => {
      await links.checkOwner(user, alias);
      return { page: await links.pageOf(alias) };
    }),
  );
  app.put(
    LINK_ROUTES.page,
    { bodyLimit: HTTP_LIMITS.lineBytes },
    asBrowser(bodies.page, (user, { alias, page }) => links.setPage(user, alias, page)),
  );
  app.post(
    LINK_ROUTES.publish,
    asBrowser(bodies.publish, (user, { name, ...link }) => shortAddresses.publish(user, name, link)),
  );
  app.post(
    LINK_ROUTES.withdraw,
    asBrowser(bodies.link, (user, { alias }) => shortAddresses.withdraw(user, alias)),
  );
}
