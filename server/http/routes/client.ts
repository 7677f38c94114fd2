/** Serves the client's files as they were built, each with its headers. It needs no home. */
import { readFile } from 'node:fs/promises';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance, FastifyReply } from 'fastify';
import {
  GUEST_FILE,
  headersOf,
  PHONE_FILE,
  USUAL_HEADERS,
  VISIT_WORKER,
} from '../../../shared/api/client.ts';
import { SHORT_PREFIX, SIGN_IN_PAGE } from '../../../shared/api/pages.ts';
import { GUEST_PAGE } from '../../../shared/links/api.ts';
import { builtPath } from '../../base/built-files.ts';
import { HttpError } from '../../base/errors.ts';
import type { Log } from '../../base/log.ts';
import { circuitOf } from '../ports/onion.ts';
import { sendError } from './errors.ts';

/**
 * RFC 6797, for this host alone: the operator's other hosts are not Sotto's to decide for. A browser remembers it, so
 * it goes with the phone's pages only. In a guest's browser it would be a trace of the visit.
 */
const HSTS = `max-age=${365 * 24 * 3600}`;

interface Site {
  log: Log;
  /** Whether browsers are to use only HTTPS with this host. */
  hsts: boolean;
  /** The origin of the site's onion service. */
  onion?: string | undefined;
  /** Whether `/` is the guest's page just now. */
  isBareForGuests?(): Promise<boolean>;
}

/** Give it the root of an app, before any other route. All later routes get its headers and its pages for errors. */
export function serveClient(app: FastifyInstance, { log, hsts, onion, isBareForGuests }: Site): void {
  function asGuest(reply: FastifyReply): FastifyReply {
    const { raw, url } = reply.request;
    // Tor Browser then offers the same page at the onion address. It keeps the link's fragment.
    if (onion && !circuitOf(raw) && url.startsWith('/')) reply.header('onion-location', onion + url);
    return reply.headers(headersOf(GUEST_FILE));
  }

  /** For a short address. The page reads the name from its own path. */
  const sendGuestPage = async (reply: FastifyReply) =>
    asGuest(reply)
      .type('text/html; charset=utf-8')
      .send(await readFile(builtPath(`web${GUEST_FILE}`)));

  app.setErrorHandler((error, _, reply) => sendError(reply, error, log));
  app.setNotFoundHandler((_, reply) => sendError(reply, new HttpError('not_found'), log));
  app.addHook('onRequest', async (_, reply) => void reply.headers(USUAL_HEADERS));

  app.get(SIGN_IN_PAGE, (_, reply) => reply.sendFile(PHONE_FILE));
  app.get(`${SHORT_PREFIX}*`, (_, reply) => sendGuestPage(reply));
  app.get('/', async ({ raw }, reply) =>
    circuitOf(raw) || (await isBareForGuests?.()) ? sendGuestPage(reply) : reply.sendFile(PHONE_FILE),
  );
  app.get(VISIT_WORKER, (_, reply) =>
    reply.headers(headersOf(VISIT_WORKER)).sendFile(VISIT_WORKER, { cacheControl: false }),
  );
  app.register(fastifyStatic, {
    root: builtPath('web'),
    preCompressed: true,
    // These have routes and headers of their own, where a site serves them at all.
    allowedPath: (path) => !/^\/+(?:admin|errors|guest|transit)/.test(path),
    setHeaders: (response) => hsts && response.setHeader('strict-transport-security', HSTS),
  });

  // The guest's page shares no file with the phone's, so all of it is served by these rules.
  app.register(async (guest) => {
    guest.addHook('onRequest', async (_, reply) => void asGuest(reply));
    guest.register(fastifyStatic, {
      root: builtPath(`web${GUEST_PAGE}`),
      prefix: GUEST_PAGE,
      preCompressed: true,
      decorateReply: false,
      cacheControl: false,
      etag: false,
      lastModified: false,
    });
  });
}
