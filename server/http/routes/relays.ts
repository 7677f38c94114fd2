import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { ALIAS_KEY, ROUTES } from '../../../shared/api/home.ts';
import { now } from '../../base/clock.ts';
import { address } from '../../base/config/values.ts';
import { HttpError } from '../../base/errors.ts';
import { join, RELAY_ROUTES, report } from '../../home/relay-plan/model.ts';
import { answerOfferRequest, offerRequest } from '../../relay/shares.ts';
import type { ApiParts } from './api-parts.ts';
import { bearerOf, type Guards } from './guards.ts';

export const relayRequest = z.object({
  domain: z.string().max(253),
  offered: z.object({ address, port: z.int() }).optional(),
  aliasKey: z.string().regex(ALIAS_KEY).optional(),
});

/** What devices, relays and peers ask about the relay network. */
export function serveRelays(app: FastifyInstance, parts: ApiParts, { deviceOf, askerOf }: Guards): void {
  const { domain, quotas, coordinator } = parts;

  app.post(ROUTES.relays, async (request) => {
    const { id, user } = await deviceOf(request);
    if (!(await quotas.take('grants', request.ip, id))) throw new HttpError('too_many_requests');
    return coordinator.grant(relayRequest.parse(request.body), {
      asker: await askerOf(request),
      holder: `user ${user}`,
    });
  });

  app.post(RELAY_ROUTES.join, async (request) => {
    const name = await domain.relays.join(join.parse(request.body));
    const assignment = name && (await coordinator.sync(name, []));
    if (!assignment) throw new HttpError('invitation_unknown');
    const home = { domain: domain.config.domain, key: parts.channelKey };
    return { ...assignment, ...(assignment.site.entry && { home }) };
  });

  app.post(RELAY_ROUTES.sync, async (request) => {
    const name = await domain.relays.withPassword(bearerOf(request));
    const assignment = name && (await coordinator.sync(name, report.parse(request.body).reaches));
    if (!assignment) throw new HttpError('relay_unknown');
    return { ...assignment, time: now() };
  });

  app.post(RELAY_ROUTES.offer, (request) =>
    answerOfferRequest(parts, offerRequest.parse(request.body), request.ip),
  );
}
