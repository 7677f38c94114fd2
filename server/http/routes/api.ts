import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { ROUTES, type Service } from '../../../shared/api/home.ts';
import { isDomain, readUser } from '../../../shared/base/address.ts';
import { base64url } from '../../../shared/base/bytes.ts';
import { publicKeys } from '../../../shared/call-keys/account-keys.ts';
import { DOCUMENT_PATH } from '../../../shared/federation/domain-document.ts';
import { now } from '../../base/clock.ts';
import { onionOriginOf, originOf } from '../../base/config/config.ts';
import { HttpError } from '../../base/errors.ts';
import { serveAccount } from './account.ts';
import type { ApiParts } from './api-parts.ts';
import { newDevice, nextVault, opaqueRecord, passwordProof, typedUser, WITH_VAULT } from './bodies.ts';
import { createGuards } from './guards.ts';
import { serveGuests } from './guests.ts';
import { serveLines } from './lines.ts';
import { serveLinks } from './links.ts';
import { serveReaders, serveSenders } from './messages.ts';
import { servePush } from './push.ts';
import { serveRelays } from './relays.ts';
import { serveRoaming } from './roaming.ts';
import { limitUploads } from './uploads.ts';

const token = z.string().max(64);
const bodies = {
  invitation: z.object({ token }),
  accept: z.object({ token, record: opaqueRecord, device: newDevice }),
  signIn: z.object({ user: typedUser, proof: passwordProof, device: newDevice }),
  vault: nextVault.extend({ keys: publicKeys }),
};

/** The routes that `shared/api/home.ts` lists, and the domain document. */
export function serveApi(app: FastifyInstance, parts: ApiParts): void {
  const { domain, directory, quotas } = parts;
  const { accounts, devices, vaults, config } = domain;
  const guards = createGuards(parts);
  const { deviceOf, askerOf, browserOf, requirePassword } = guards;

  app.addHook('onRequest', async (_, reply) => void reply.header('cache-control', 'no-store'));

  limitUploads(app, guards);
  serveAccount(app, parts, guards);
  serveLinks(app, domain, guards);
  serveLines(app, parts, guards);
  serveGuests(app, parts);
  serveSenders(app, parts);
  serveReaders(app, domain, guards);
  servePush(app, domain, guards);
  serveRelays(app, parts, guards);
  serveRoaming(app, parts, guards);

  app.get(DOCUMENT_PATH, () => parts.ownDocument());

  async function entriesNow(): Promise<Service['entries']> {
    // Without its store, the home still says what it can.
    const origins = await domain.relays.entryOrigins().catch(() => []);
    return origins.length > 0 ? { origins, key: parts.channelKey, direct: originOf(config) } : undefined;
  }

  app.get(
    ROUTES.service,
    async (): Promise<Service> => ({
      entries: await entriesNow(),
      domain: config.domain,
      now: now(),
      modes: config.calls.modes,
      opener: parts.opener,
      onion: onionOriginOf(config),
      ...(config.ordinary.call.length > 0 && { ordinary: true }),
      ...(config.records.enabled && { recordDays: config.records.retention_days }),
    }),
  );

  async function invited(token: string): Promise<string> {
    const address = await accounts.invited(token);
    if (!address) throw new HttpError('invitation_unknown');
    return address;
  }

  app.post(ROUTES.invitation, async (request) => ({
    address: await invited(bodies.invitation.parse(request.body).token),
  }));

  app.post(ROUTES.accept, async (request) => {
    const { token, record, device } = bodies.accept.parse(request.body);
    // Writers take turns, and a stranger is not to get one.
    await invited(token);
    const credentials = await accounts.accept(token, record, device);
    if (!credentials) throw new HttpError('invitation_unknown');
    return credentials;
  });

  app.post(ROUTES.signIn, async (request) => {
    const body = bodies.signIn.parse(request.body);
    const user = readUser(body.user) ?? '';
    const verifier = await requirePassword(request, user, body.proof);
    if (!(await quotas.allows('signIns', request.ip, user))) throw new HttpError('too_many_requests');
    const credentials = await accounts.signIn(user, verifier, body.device);
    // Or else the password was changed just now.
    if (!credentials)
      throw new HttpError((await accounts.isDisabled(user)) ? 'account_disabled' : 'sign_in_failed');
    void parts.push.announce([user], 'sign');
    await quotas.take('signIns', request.ip, user);
    return credentials;
  });

  app.post(ROUTES.signOut, async (request, reply) => {
    await devices.remove((await deviceOf(request)).id);
    return reply.code(204).send();
  });

  app.post(ROUTES.tickets, async (request) => parts.tickets.issue((await deviceOf(request)).id));

  app.get(ROUTES.vault, async (request) => vaults.read((await browserOf(request)).user));

  app.put(ROUTES.vault, WITH_VAULT, async (request, reply) => {
    const written = await vaults.write(await browserOf(request), bodies.vault.parse(request.body));
    if (!written) throw new HttpError('vault_conflict');
    return reply.code(204).send();
  });

  app.get(ROUTES.certificate, async (request) => ({
    certificate: base64url(await parts.certify((await browserOf(request)).user)),
  }));

  app.get(ROUTES.helloSecrets, async (request) => parts.helloSecretsOf((await browserOf(request)).user));

  app.get<{ Params: { name: string } }>(`${ROUTES.domains}/:name`, async (request) => {
    const asker = await askerOf(request);
    const { name } = request.params;
    if (name === config.domain) return parts.ownDocument();
    if (!isDomain(name)) throw new HttpError('bad_request');
    const listing = await directory.lookUp(name, asker);
    if (!listing)
      throw new HttpError(directory.outages.clocks.isMisdated(name) ? 'clocks_differ' : 'domain_unreachable');
    return listing.document;
  });
}
