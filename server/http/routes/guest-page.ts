import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { SHORT_PREFIX } from '../../../shared/api/pages.ts';
import { GUEST_PAGE } from '../../../shared/links/api.ts';

const HEADERS = {
  // The page runs its scripts from blobs: see `web/entries/guest/public/load.js`.
  'content-security-policy':
    "default-src 'none'; script-src 'self' blob:; style-src 'self'; connect-src 'self'; img-src data:; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  /** A cached script would show, after the history is cleared, that this browser was a guest here. */
  'cache-control': 'no-store',
};

/** For a short address. The page reads the name from its own path. */
export const sendGuestPage = async (reply: FastifyReply, webRoot: string): Promise<FastifyReply> =>
  reply
    .headers(HEADERS)
    .type('text/html; charset=utf-8')
    .send(await readFile(join(webRoot, GUEST_PAGE, 'index.html')));

/** The guest's page shares no file with the phone's, so all of it is served by these rules. */
export function serveGuestPage(app: FastifyInstance, webRoot: string): void {
  app.addHook('onRequest', async (_, reply) => void reply.headers(HEADERS));
  app.get(`${SHORT_PREFIX}*`, (_, reply) => sendGuestPage(reply, webRoot));
  app.register(fastifyStatic, {
    root: join(webRoot, GUEST_PAGE),
    prefix: GUEST_PAGE,
    preCompressed: true,
    decorateReply: false,
    cacheControl: false,
    etag: false,
    lastModified: false,
  });
}
