/** The admin page and its routes. While there is no token, they answer as paths that do not exist. */

import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import {
  ADMIN_PAGE,
  ADMIN_ROUTES,
  type Health,
  type Imported,
  type Rejection,
  USER_ACTIONS,
} from '../../../shared/api/admin.ts';
import { FILE_LIMITS } from '../../../shared/base/limits.ts';
import { HttpError } from '../../base/errors.ts';
import { sameSecret, sha256 } from '../../base/hashes.ts';
import type { Log } from '../../base/log.ts';
import { adminTokenHash } from '../../home/accounts/admin-token.ts';
import { ImportError, importUsers } from '../../home/accounts/import.ts';
import { explainLastOwner, UserError } from '../../home/accounts/names.ts';
import type { Domain } from '../../home/domain.ts';
import { sendError } from './errors.ts';
import { bearerOf } from './guards.ts';

export interface AdminParts {
  domain: Domain;
  health(): Promise<Health>;
  log: Log;
}

/** The user is in the body, because proxies log paths. */
const change = z.object({
  action: z.enum(USER_ACTIONS),
  user: z.string().max(320),
  force: z.boolean().optional(),
});

const query = z.object({
  search: z.string().max(320).default(''),
  page: z.number().int().min(0).default(0),
});

export function serveAdmin(app: FastifyInstance, { domain, health, log }: AdminParts): void {
  const { accounts, db } = domain;
  const pages = [ADMIN_PAGE, `${ADMIN_PAGE}/*`];

  // This runs before a body is read, so a stranger cannot upload anything.
  app.addHook('onRequest', async (request, reply) => {
    const hash = await adminTokenHash(db);
    if (!hash) throw new HttpError('not_found');
    reply.header('cache-control', 'no-store');
    if (pages.includes(request.routeOptions.url ?? '')) return;
    if (!sameSecret(sha256(bearerOf(request)), hash)) throw new HttpError('admin_token_wrong');
  });

  app.setErrorHandler((error, _, reply) => {
    const reject = (rejection: Rejection) => reply.code(422).send(rejection);
    if (error instanceof UserError) return reject({ error: error.code, message: error.message });
    if (error instanceof ImportError)
      return reject({ error: 'import_refused', message: error.message, faults: error.faults });
    return sendError(reply, error, log);
  });
  app.addContentTypeParser('text/csv', { parseAs: 'buffer' }, (_, body, done) => done(null, body));

  // Without a slash in front, this name passes the filter in `client.ts`.
  for (const path of pages)
    app.get(path, (_, reply) => reply.sendFile('admin/index.html', { cacheControl: false }));
  app.get(ADMIN_ROUTES.health, () => health());
  app.get(ADMIN_ROUTES.users, () => accounts.list());
  app.post(ADMIN_ROUTES.search, (request) => accounts.search(query.parse(request.body)));

  app.post(ADMIN_ROUTES.users, async (request) => {
    const { action, user, force } = change.parse(request.body);
    const result = await (action === 'reset' || action === 'remove'
      ? accounts[action](user, { force }).catch(explainLastOwner('"force": true'))
      : accounts[action === 'invite' ? 'add' : action](user));
    log.info({ action }, 'The admin page changed an account');
    return typeof result === 'string' ? { address: result } : result;
  });

  app.post(
    ADMIN_ROUTES.import,
    { bodyLimit: FILE_LIMITS.importBytes },
    async (request): Promise<Imported> => {
      const imported = await importUsers(domain, z.instanceof(Buffer).parse(request.body));
      log.info({ accounts: imported.invitations.length }, 'The admin page imported accounts');
      return imported;
    },
  );
}
