import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { PUSH_ROUTE, type PushStatus } from '../../../shared/api/push.ts';
import { HTTP_LIMITS } from '../../../shared/base/limits.ts';
import { HttpError } from '../../base/errors.ts';
import type { Domain } from '../../home/domain.ts';
import { readEndpoint } from '../../home/push/endpoint.ts';
import type { Guards } from './guards.ts';

const registration = z.object({
  endpoint: z.string().max(HTTP_LIMITS.pushEndpointLength),
  // RFC 8291 section 2: 65 bytes, and 16.
  keys: z.object({ p256dh: z.base64url().length(87), auth: z.base64url().length(22) }).optional(),
  // RFC 8292 section 3.2: 65 bytes, and the scalar's 32.
  publicKey: z.base64url().length(87),
  privateKey: z.base64url().length(43),
});

export function servePush(app: FastifyInstance, { config, push }: Domain, { browserOf }: Guards): void {
  app.get(PUSH_ROUTE, async (request): Promise<PushStatus> => {
    const { id, user } = await browserOf(request);
    return { endpoint: (await push.of(user)).find(({ device, keys }) => device === id && keys)?.endpoint };
  });

  app.put(PUSH_ROUTE, async (request, reply) => {
    const { id } = await browserOf(request);
    const given = registration.parse(request.body);
    const endpoint = readEndpoint(given.endpoint, config.push.permitted_origins);
    if (!endpoint) throw new HttpError('bad_request');
    await push.put({ ...given, endpoint: endpoint.url.href, device: id });
    return reply.code(204).send();
  });

  app.delete(PUSH_ROUTE, async (request, reply) => {
    await push.remove((await browserOf(request)).id);
    return reply.code(204).send();
  });
}
