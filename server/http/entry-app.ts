import Fastify, { type FastifyInstance } from 'fastify';
import type { EntryService } from '../../shared/api/entry.ts';
import { ROUTES } from '../../shared/api/home.ts';
import { HTTP_LIMITS } from '../../shared/base/limits.ts';
import { AUTHORITY_FILE } from '../base/certificates/certificates.ts';
import type { Log } from '../base/log.ts';
import { serveClient } from './routes/client.ts';
import { sendError } from './routes/errors.ts';

interface Parts {
  service(): EntryService;
  /** The local CA's certificate, if that is what the entry's comes from. */
  ca: string | undefined;
  log: Log;
}

/** What an entry serves in the clear: the same client as a home, and a word about itself. It has no API. */
export async function createEntryApp({ service, ca, log }: Parts): Promise<FastifyInstance> {
  const app = Fastify({
    bodyLimit: HTTP_LIMITS.bodyBytes,
    frameworkErrors: (error, _, reply) => sendError(reply, error, log),
  });
  serveClient(app, { log, hsts: !ca });
  app.get('/healthz', (_, reply) => reply.send('ok\n'));
  app.get(ROUTES.service, (_, reply) => reply.header('cache-control', 'no-store').send(service()));
  if (ca) app.get(`/${AUTHORITY_FILE}`, (_, reply) => reply.type('application/x-x509-ca-cert').send(ca));
  await app.ready();
  return app;
}
