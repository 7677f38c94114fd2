import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { SHORT_PREFIX } from '../../../shared/api/pages.ts';
import { GUEST_PAGE } from '../../../shared/links/api.ts';
import { circuitOf } from '../ports/onion.ts';

const HEADERS = {
  // The page runs its scripts from blobs: see `web/entries/guest/public/load.js`.
  'content-security-policy':
    "default-src 'none'; script-src 'self' blob:; style-src 'self'; connect-src 'self'; img-src data:; " +
    "media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  /** A cached script would show, after the history is cleared, that this browser was a guest here. */
  'cache-control': 'no-store',
};

interface Page {
  webRoot: string;
  /** The origin of the onion service. */
  onion: string | undefined;
}

/** With `Onion-Location`, Tor Browser offers the same page at the onion address. It keeps the link's fragment. */
const headersFor = ({ raw, url }: FastifyRequest, { onion }: Page) =>
  onion && !circuitOf(raw) && url.startsWith('/') ? { ...HEADERS, 'onion-location': onion + url } : HEADERS;

/** For a short address. The page reads the name from its own path. */
export const sendGuestPage = async (reply: FastifyReply, page: Page): Promise<FastifyReply> =>
  reply
    .headers(headersFor(reply.request, page))
    .type('text/html; charset=utf-8')
    .send(await readFile(join(page.webRoot, GUEST_PAGE, 'index.html')));

/** The guest's page shares no file with the phone's, so all of it is served by these rules. */
export function serveGuestPage(app: FastifyInstance, page: Page): void {
  app.addHook('onRequest', async (request, reply) => void reply.headers(headersFor(request, page)));
  app.get(`${SHORT_PREFIX}*`, (_, reply) => sendGuestPage(reply, page));
  app.register(fastifyStatic, {
    root: join(page.webRoot, GUEST_PAGE),
    prefix: GUEST_PAGE,
    preCompressed: true,
    decorateReply: false,
    cacheControl: false,
    etag: false,
    lastModified: false,
  });
}
