import { PassThrough } from 'node:stream';
import fastifyStatic from '@fastify/static';
import fastify from 'fastify';
import {
  DEMO_ENTRY_PATH,
  DEMO_RELAYS_PATH,
  type DemoEntry,
  type DemoRelay,
} from '../../../shared/api/demo.ts';
import { builtPath } from '../../base/built-files.ts';
import type { Feed } from './feed.ts';
import type { Endpoint } from './routing.ts';

const WEB_ROOT = builtPath('web/');
const PAGE = '/transit/';

const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
};

/** Serves the page that shows what the proxy, the relays and the entry see. */
export async function startPage(
  { host, port }: Endpoint,
  feed: Feed,
  figures: { relays(): DemoRelay[]; entry(): DemoEntry | null },
): Promise<{ url: string; close(): Promise<void> }> {
  const app = fastify({ forceCloseConnections: true });
  app.addHook('onRequest', async (request, reply) => {
    reply.headers(HEADERS);
    // A site that points its own name at loopback must not get to read the traffic.
    if (request.hostname !== 'localhost' && request.hostname !== host) return reply.code(421).send();
  });
  app.get('/', (_request, reply) => reply.redirect(PAGE));
  app.get(`${PAGE}events`, { exposeHeadRoute: false }, (_request, reply) => {
    const events = new PassThrough();
    feed.subscribe(events);
    return reply.type('text/event-stream').header('Cache-Control', 'no-store').send(events);
  });
  app.get(DEMO_RELAYS_PATH, (_request, reply) =>
    reply.header('Cache-Control', 'no-store').send(figures.relays()),
  );
  app.get(DEMO_ENTRY_PATH, async (_request, reply) => {
    reply.header('Cache-Control', 'no-store');
    return figures.entry();
  });
  await app.register(fastifyStatic, { root: WEB_ROOT });
  await app.listen({ host, port });
  return { url: `http://localhost:${port}${PAGE}`, close: () => app.close() };
}
