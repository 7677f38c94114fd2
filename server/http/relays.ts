import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { ALIAS_KEY, ROUTES } from '../../shared/api.ts';
import { now } from '../clock.ts';
import { address } from '../domain/config/values.ts';
import { join, RELAY_ROUTES, report } from '../relay/model.ts';
import { answerOfferRequest, offerRequest } from '../relay/shares.ts';
import type { ApiParts } from './api.ts';
import { HttpError } from './errors.ts';
import { bearerOf, type Guards } from './guards.ts';

export const relayRequest = z.object({
  domain: z.string().max(253),
  offered: z.object({ address, port: z.int() }).optional(),
  aliasKey: z.string().regex(ALIAS_KEY).optional(),
});

/** What devices, relays and peers ask about the relay network. */
export function serveRelays(app: FastifyInstance, parts: ApiParts, { deviceOf, askerOf }: Guards): void {
  const { domain, quotas, office } = parts;

  app.post(ROUTES.relays, async (request) => {
    const { id, user } = await deviceOf(request);
    if (!(await quotas.take('grants', request.ip, id))) throw new HttpError('too_many_requests');
    return office.grant(relayRequest.parse(request.body), {
      asker: await askerOf(request),
      holder: `user ${user}`,
    });
  });

  app.post(RELAY_ROUTES.join, async (request) => {
    const name = await domain.relays.join(join.parse(request.body));
    const assignment = name && (await office.sync(name, []));
    if (!assignment) throw new HttpError('invitation_unknown');
    return assignment;
  });

  app.post(RELAY_ROUTES.sync, async (request) => {
    const name = await domain.relays.withPassword(bearerOf(request));
    const assignment = name && (await office.sync(name, report.parse(request.body).reaches));
    if (!assignment) throw new HttpError('relay_unknown');
    return { ...assignment, time: now() };
  });

  app.post(RELAY_ROUTES.offer, (request) =>
    answerOfferRequest(parts, offerRequest.parse(request.body), request.ip),
  );
}
