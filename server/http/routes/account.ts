import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { ACCOUNT_ROUTES, type OwnDevice } from '../../../shared/api/account.ts';
import { readUser } from '../../../shared/base/address.ts';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { rawKey } from '../../../shared/call-keys/account-keys.ts';
import { SUCCESSION_LENGTH } from '../../../shared/call-keys/succession.ts';
import { SEALED_LENGTHS } from '../../../shared/messages/api.ts';
import { HttpError } from '../../base/errors.ts';
import type { Asker } from '../../home/accounts/logins.ts';
import { Passwords } from '../../home/accounts/passwords.ts';
import type { ApiParts } from './api-parts.ts';
import {
  derivedKey,
  newDevice,
  nextVault,
  opaqueRecord,
  passwordProof,
  shortSecret,
  typedUser,
  WITH_VAULT,
} from './bodies.ts';
import type { Guards } from './guards.ts';

const user = typedUser.transform((typed) => readUser(typed) ?? '');
const deviceId = z.hex().max(32);

const firstMessage = z.object({ user, request: shortSecret });
const byPassword = z.object({ proof: passwordProof });
const byCode = z.object({ user, recoveryKey: derivedKey });
const newRecovery = nextVault.extend({ recoveryKey: derivedKey, sealedKey: shortSecret });
const renewal = nextVault.extend({
  record: opaqueRecord,
  overwrite: z.boolean().optional(),
  device: newDevice,
  kept: z
    .array(z.object({ id: deviceId, record: shortSecret.optional(), handedKey: shortSecret }))
    .max(ACCOUNT_LIMITS.devicesOfKind),
  recovery: z.object({ recoveryKey: derivedKey.optional(), sealedKey: shortSecret }).optional(),
  keys: z
    .object({
      sealing: rawKey,
      signing: rawKey,
      succession: z.base64url().length(Math.ceil((SUCCESSION_LENGTH * 4) / 3)),
      readerKey: z.string().max(SEALED_LENGTHS.key),
    })
    .optional(),
});

/** For what checks a password or a recovery code again, under its lock. */
async function proven<T>(act: Promise<T | 'conflict' | 'disabled' | undefined>): Promise<T> {
  const result = await act;
  if (result === undefined) throw new HttpError('sign_in_failed');
  if (result === 'conflict') throw new HttpError('vault_conflict');
  if (result === 'disabled') throw new HttpError('account_disabled');
  return result;
}

/** The routes that `shared/api/account.ts` lists. What cannot be undone needs the password, not just a device. */
export function serveAccount(app: FastifyInstance, { domain, logins }: ApiParts, guards: Guards): void {
  const { browserOf, asTry, requirePassword } = guards;
  const { accounts, devices } = domain;
  const passwords = new Passwords(domain);

  /** Registering counts too, because its answer would serve a thief of the database to test a guess. */
  async function beginTry<T>(request: FastifyRequest, answer: (asker: Asker, message: string) => Promise<T>) {
    const body = firstMessage.parse(request.body);
    const browser = request.headers.authorization ? await browserOf(request) : undefined;
    const asker = { user: browser?.user ?? body.user, device: browser?.id };
    return asTry(request, asker.user, () => answer(asker, body.request));
  }

  async function withPassword(request: FastifyRequest) {
    const { id, user } = await browserOf(request);
    return { id, user, verifier: await requirePassword(request, user, byPassword.parse(request.body).proof) };
  }

  app.post(ACCOUNT_ROUTES.login, (request) =>
    beginTry(request, (asker, message) => logins.start(asker, message)),
  );

  app.post(ACCOUNT_ROUTES.register, (request) =>
    beginTry(request, ({ user }, message) => logins.register(user, message)),
  );

  app.get(ACCOUNT_ROUTES.devices, async (request): Promise<OwnDevice[]> => {
    const { id, user } = await browserOf(request);
    return (await devices.list(user)).map((device) => ({ ...device, current: device.id === id }));
  });

  app.delete<{ Params: { id: string } }>(`${ACCOUNT_ROUTES.devices}/:id`, async (request, reply) => {
    const { user } = await withPassword(request);
    await devices.revoke(user, deviceId.parse(request.params.id));
    return reply.code(204).send();
  });

  app.post(ACCOUNT_ROUTES.records, async (request) => {
    const { id, user } = await withPassword(request);
    return passwords.recordsOf(user, id);
  });

  app.get(ACCOUNT_ROUTES.news, async (request) => passwords.newsFor((await browserOf(request)).id));

  app.delete(ACCOUNT_ROUTES.news, async (request, reply) => {
    await passwords.dismissSignIn((await browserOf(request)).id);
    return reply.code(204).send();
  });

  app.post(ACCOUNT_ROUTES.password, WITH_VAULT, async (request) => {
    const { user, verifier } = await withPassword(request);
    return proven(passwords.renew(user, { verifier }, renewal.parse(request.body)));
  });

  app.put(ACCOUNT_ROUTES.recovery, WITH_VAULT, async (request, reply) => {
    const { user, verifier } = await withPassword(request);
    await proven(passwords.setRecovery(user, { verifier }, newRecovery.parse(request.body)));
    return reply.code(204).send();
  });

  app.post(ACCOUNT_ROUTES.openRecovery, (request) => {
    const { user, recoveryKey } = byCode.parse(request.body);
    return proven(passwords.openRecovery(user, recoveryKey));
  });

  app.post(ACCOUNT_ROUTES.recover, WITH_VAULT, async (request) => {
    const [{ user, recoveryKey }, next] = [byCode.parse(request.body), renewal.parse(request.body)];
    // Writers take turns, and a stranger is not to get one.
    await proven(passwords.openRecovery(user, recoveryKey));
    return proven(passwords.renew(user, { recoveryKey }, next));
  });

  app.post(ACCOUNT_ROUTES.deleteAccount, async (request, reply) => {
    await accounts.remove((await withPassword(request)).user);
    return reply.code(204).send();
  });
}
