import Fastify, { type FastifyInstance } from 'fastify';
import { HTTP_LIMITS } from '../../shared/base/limits.ts';
import { AUTHORITY_FILE } from '../base/certificates/certificates.ts';
import { onionOriginOf } from '../base/config/config.ts';
import { HttpError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { entryPrefixOf } from '../base/network/channel-sources.ts';
import { isServedInChannel } from './channel/requests.ts';
import { circuitOf, isServedToOnion } from './ports/onion.ts';
import { Proxies, SOURCE_PATH, type SourceReport } from './ports/proxy.ts';
import { type AdminParts, serveAdmin } from './routes/admin.ts';
import { serveApi } from './routes/api.ts';
import type { ApiParts } from './routes/api-parts.ts';
import { serveClient } from './routes/client.ts';
import { sendError } from './routes/errors.ts';

interface Parts extends ApiParts, AdminParts {
  /** The local CA's certificate, if that is what the server's comes from. */
  ca: string | undefined;
  healthy(): boolean;
  /** The stores, or the SIP engine, that cannot be used now. */
  outages(): string[];
  log: Log;
}

/** The client's files and the API. Requests are not logged: each would name an address. */
export async function createHttpApp(parts: Parts): Promise<FastifyInstance> {
  const { ca, log } = parts;
  const proxies = new Proxies(parts.domain.config.proxy?.trusted);
  const app = Fastify({
    bodyLimit: HTTP_LIMITS.bodyBytes,
    routerOptions: { maxParamLength: 253 },
    frameworkErrors: (error, _, reply) => sendError(reply, error, log),
  });
  serveClient(app, {
    log,
    // A host with a local CA is often a machine that serves other things in the clear.
    hsts: !ca,
    onion: onionOriginOf(parts.domain.config),
    isBareForGuests: () => parts.domain.shortAddresses.isBareForGuests(),
  });
  app.addHook('onRequest', async (request) => {
    // One rule for HTTP and for WebSocket, which Fastify's own `trustProxy` never sees.
    const source = proxies.sourceOf(request.raw);
    // A connection that was reset has no address to count against.
    if (!source) throw new HttpError('bad_request');
    Object.defineProperty(request, 'ip', { value: source });
    if (circuitOf(request.raw) && !isServedToOnion(request.routeOptions.url))
      throw new HttpError('not_found');
    if (entryPrefixOf(source) && !isServedInChannel(request.routeOptions.url))
      throw new HttpError('not_found');
  });
  // Some routes take no body, and HTTP clients label an empty one as they please.
  app.removeAllContentTypeParsers();
  const parseJson = app.getDefaultJsonParser('error', 'error');
  app.addContentTypeParser<string>('*', { parseAs: 'string' }, (request, body, done) =>
    body === '' ? done(null) : parseJson(request, body, done),
  );

  app.get('/healthz', (_, reply) => {
    const outages = parts.outages().join(', ');
    if (parts.healthy() && !outages) return reply.send('ok\n');
    return reply.code(503).send(outages ? `not ready: ${outages}\n` : 'not ready\n');
  });
  app.get(SOURCE_PATH, ({ ip, headers, socket }, reply): SourceReport => {
    reply.header('cache-control', 'no-store');
    return { address: ip, ignored: 'x-forwarded-for' in headers && !proxies.trusts(socket.remoteAddress) };
  });
  if (ca) app.get(`/${AUTHORITY_FILE}`, (_, reply) => reply.type('application/x-x509-ca-cert').send(ca));
  app.register(async (api) => serveApi(api, parts));
  app.register(async (admin) => serveAdmin(admin, parts));
  await app.ready();
  return app;
}
