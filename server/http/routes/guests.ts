/** What a guest's page asks about a link, and what it needs for a call. */
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { GUEST_ROUTES, handle, type StoredCard } from '../../../shared/links/api.ts';
import type { Link } from '../../../shared/links/link.ts';
import { boxesOf } from '../../../shared/links/page.ts';
import { HttpError } from '../../base/errors.ts';
import type { Domain } from '../../home/domain.ts';
import { count } from '../../home/links/figures.ts';
import type { OpenLink } from '../../home/links/links.ts';
import { presentKeyOf } from '../../home/messages/mailboxes.ts';
import { bySource } from '../../storage/state/quotas.ts';
import type { ApiParts } from './api-parts.ts';
import { shortName } from './bodies.ts';
import { relayRequest } from './relays.ts';

const bodies = {
  short: z.object({ name: shortName }),
  link: z.object({ alias: handle }),
  visit: z.object({ isVisit: z.boolean().optional() }),
};

export async function linkOf({ links }: Domain, request: FastifyRequest): Promise<OpenLink> {
  const link = await links.open(bodies.link.parse(request.body).alias);
  if (!link) throw new HttpError('link_unknown');
  return link;
}

export function serveGuests(app: FastifyInstance, { domain, quotas, coordinator, shifts }: ApiParts): void {
  const { links, shortAddresses, deliveries, passes, config, db } = domain;

  /** A link has no quota of its own, which some of its guests could use up for the others. */
  const isWithinRate = ({ ip }: FastifyRequest, { alias }: OpenLink) =>
    quotas.take('guests', ip, bySource(ip, alias));

  async function earning(request: FastifyRequest): Promise<string> {
    const link = await linkOf(domain, request);
    if (!(await isWithinRate(request, link))) throw new HttpError('too_many_requests');
    return link.alias;
  }

  app.post(GUEST_ROUTES.short, async (request): Promise<Link> => {
    const published = await shortAddresses.find(bodies.short.parse(request.body).name);
    if (!published || !(await links.open(published.alias))) throw new HttpError('link_unknown');
    return { domain: config.domain, ...published };
  });
  app.post(GUEST_ROUTES.card, async (request): Promise<StoredCard> => {
    const link = await linkOf(domain, request);
    const line = link.line === null ? undefined : await shifts.statusOf(link.line, link);
    const { isVisit } = bodies.visit.parse(request.body);
    if (line?.state === 'closed' && isVisit && (await isWithinRate(request, link))) {
      // A guest at a closed line needs its page even while the disk is full.
      await count(db, link.line as string, { out_of_hours: 1 }).catch(() => {});
    }
    return {
      line,
      weeklyKey: (await presentKeyOf(db, link))?.key,
      card: link.card,
      // A call fetches the card again, and has no use for it.
      page: isVisit ? boxesOf(await links.pageOf(link.alias)).text : undefined,
      messages: await deliveries.settingsOf(link),
    };
  });
  app.post(GUEST_ROUTES.logo, async (request) => {
    const { alias } = await linkOf(domain, request);
    return { logo: boxesOf(await links.pageOf(alias)).logo };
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
