/** Answers a request that came in a channel with the home's own routes. */
import type { FastifyInstance } from 'fastify';
import { ADMIN_ROUTES } from '../../../shared/api/admin.ts';
import { ROUTES } from '../../../shared/api/home.ts';
import { PUSH_ROUTE } from '../../../shared/api/push.ts';
import type { Question } from '../../../shared/entry/messages.ts';
import { DOCUMENT_PATH } from '../../../shared/federation/domain-document.ts';
import { RELAY_ROUTES } from '../../home/relay-plan/model.ts';
import type { Response } from './home-end.ts';

/** Push and roaming would take the browser past its entry. The others are not for browsers at all. */
const REFUSED = [PUSH_ROUTE, ROUTES.visit, ...Object.values(RELAY_ROUTES), ...Object.values(ADMIN_ROUTES)];

/** `route` is the pattern that a request has matched. */
export const isServedInChannel = (route = ''): boolean =>
  route === DOCUMENT_PATH ||
  (route.startsWith('/api/') && !REFUSED.some((path) => route === path || route.startsWith(`${path}/`)));

export async function answerInChannel(
  app: FastifyInstance,
  source: string,
  { method, path, authorization }: Question,
  body: Uint8Array,
): Promise<Response> {
  const hasBody = body.length > 0;
  const { statusCode, rawPayload, raw } = await app.inject({
    method,
    url: path,
    remoteAddress: source,
    // Each route reads its body in its own way, whatever the label.
    headers: {
      ...(authorization && { authorization }),
      ...(hasBody && { 'content-type': 'application/octet-stream' }),
    },
    ...(hasBody && { payload: Buffer.from(body.buffer, body.byteOffset, body.length) }),
  });
  // A request that was answered unread would otherwise keep its place among the uploads.
  raw.req.socket.emit('close');
  return { status: statusCode, body: rawPayload };
}
