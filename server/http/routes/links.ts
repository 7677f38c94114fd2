import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { isUser } from '../../../shared/base/address.ts';
import { HTTP_LIMITS, LINK_LIMITS } from '../../../shared/base/limits.ts';
import { rawKey } from '../../../shared/call-keys/account-keys.ts';
import {
  GUEST_ROUTES,
  type Holdings,
  handle,
  LINK_ROUTES,
  SEALED_LENGTHS,
  SHORT_NAME,
} from '../../../shared/links/api.ts';
import type { Link } from '../../../shared/links/link.ts';
import { HttpError } from '../../base/errors.ts';
import type { OpenLink } from '../../home/links/links.ts';
import { bySource } from '../../storage/state/quotas.ts';
import type { ApiParts } from './api-parts.ts';
import type { Guards } from './guards.ts';
import { relayRequest } from './relays.ts';

const opaque = (length: number) =>
  z
    .string()
    .max(length)
    .regex(/^[\w-]+$/);
const card = opaque(SEALED_LENGTHS.card);
const seconds = z.int().min(1).max(LINK_LIMITS.lifetimeSeconds).optional();
const member = z.object({
  user: z.string().refine(isUser),
  sealing: rawKey,
  owner: z.boolean(),
  grant: opaque(SEALED_LENGTHS.grant),
});

const name = z.string().regex(new RegExp(`^(?:${SHORT_NAME})?$`));

const bodies = {
  page: z.object({ alias: handle, page: opaque(SEALED_LENGTHS.page) }),
  publish: z.object({ alias: handle, name, pin: rawKey }),
  short: z.object({ name }),
  link: z.object({ alias: handle }),
  newLink: z.union([z.strictObject({ card, seconds }), z.strictObject({ line: handle, seconds })]),
  pause: z.object({ alias: handle, paused: z.boolean() }),
  line: z.object({ id: handle }),
  standing: z.object({ id: handle, standing: z.enum(['on_duty', 'off_duty', 'left']) }),
  update: z.object({
    id: handle,
    revision: z.int32().min(0),
    card,
    roster: opaque(SEALED_LENGTHS.roster),
    members: z.array(member).max(LINK_LIMITS.members),
  }),
};

/** The routes that `shared/links/api.ts` lists. */
export function serveLinks(
  app: FastifyInstance,
  { domain, quotas, coordinator }: ApiParts,
  { browserOf }: Guards,
): void {
  const { links, lines, shortAddresses, passes, config } = domain;

  function change<T>(body: z.ZodType<T>, act: (user: string, body: T) => Promise<unknown>) {
    return async (request: FastifyRequest) => {
      const { user } = await browserOf(request);
      return (await act(user, body.parse(request.body))) ?? {};
    };
  }

  app.get(LINK_ROUTES.links, async (request): Promise<Holdings> => {
    const { user } = await browserOf(request);
    return { links: await links.of(user), lines: await lines.of(user) };
  });
  app.post(
    LINK_ROUTES.links,
    change(bodies.newLink, (user, link) => links.add(user, link)),
  );
  app.post(
    LINK_ROUTES.pause,
    change(bodies.pause, (user, { alias, paused }) => links.pause(user, alias, paused)),
  );
  app.post(
    LINK_ROUTES.revoke,
    change(bodies.link, (user, { alias }) => links.revoke(user, alias)),
  );
  app.post(
    LINK_ROUTES.page,
    change(bodies.link, async (user, { alias }) => {
      await links.checkOwner(user, alias);
      return { page: await links.pageOf(alias) };
    }),
  );
  app.put(
    LINK_ROUTES.page,
    { bodyLimit: HTTP_LIMITS.lineBytes },
    change(bodies.page, (user, { alias, page }) => links.setPage(user, alias, page)),
  );
  app.post(
    LINK_ROUTES.publish,
    change(bodies.publish, (user, { name, ...link }) => shortAddresses.publish(user, name, link)),
  );
  app.post(
    LINK_ROUTES.withdraw,
    change(bodies.link, (user, { alias }) => shortAddresses.withdraw(user, alias)),
  );
  app.put(
    LINK_ROUTES.lines,
    { bodyLimit: HTTP_LIMITS.lineBytes },
    change(bodies.update, (user, update) => lines.write(user, update)),
  );
  app.post(
    LINK_ROUTES.standing,
    change(bodies.standing, (user, { id, standing }) => lines.stand(user, id, standing)),
  );
  app.post(
    LINK_ROUTES.close,
    change(bodies.line, (user, { id }) => lines.close(user, id)),
  );

  async function linkOf(request: FastifyRequest): Promise<OpenLink> {
    const link = await links.open(bodies.link.parse(request.body).alias);
    if (!link) throw new HttpError('link_unknown');
    return link;
  }

  /** A link has no quota of its own, which some of its guests could use up for the others. */
  async function earning(request: FastifyRequest): Promise<string> {
    const { alias } = await linkOf(request);
    const allowed = await quotas.take('guests', request.ip, bySource(request.ip, alias));
    if (!allowed) throw new HttpError('too_many_requests');
    return alias;
  }

  app.post(GUEST_ROUTES.short, async (request): Promise<Link> => {
    const published = await shortAddresses.find(bodies.short.parse(request.body).name);
    if (!published || !(await links.open(published.alias))) throw new HttpError('link_unknown');
    return { domain: config.domain, ...published };
  });
  app.post(GUEST_ROUTES.card, async (request) => {
    const { alias, card } = await linkOf(request);
    return { card, page: await links.pageOf(alias) };
  });
  app.post(GUEST_ROUTES.pass, async (request) => passes.issue(await earning(request)));
  app.post(GUEST_ROUTES.relays, async (request) => {
    const holder = `link ${await earning(request)}`;
    const { aliasKey } = relayRequest.pick({ aliasKey: true }).parse(request.body);
    return coordinator.grant(
      { domain: config.domain, aliasKey },
      { asker: request.ip, holder, confined: true },
    );
  });
}
