import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { ACCOUNT_ROUTES, type OwnDevice } from '../../../shared/api/account.ts';
import { readUser } from '../../../shared/base/address.ts';
import { HttpError } from '../../base/errors.ts';
import { Passwords } from '../../home/accounts/passwords.ts';
import type { Domain } from '../../home/domain.ts';
import { derivedKey, nextVault, typedUser, WITH_VAULT } from './bodies.ts';
import type { Guards } from './guards.ts';

const sealedKey = z.base64url().min(1).max(256);
const byPassword = z.object({ signInKey: derivedKey });
const byCode = z.object({
  user: typedUser.transform((typed) => readUser(typed) ?? ''),
  recoveryKey: derivedKey,
});
const newPassword = nextVault.extend({ newSignInKey: derivedKey, sealedKey: sealedKey.optional() });
const newRecovery = nextVault.extend({ recoveryKey: derivedKey, sealedKey });

/** The routes that `shared/api/account.ts` lists. What cannot be undone needs the password, not just a device. */
export function serveAccount(
  app: FastifyInstance,
  domain: Domain,
  { browserOf, requirePassword }: Guards,
): void {
  const { accounts, devices } = domain;
  const passwords = new Passwords(domain.db, domain.config.domain);

  /** For what checks a password or a recovery code again, under its lock. */
  async function proven<T>(act: Promise<T | 'conflict' | 'disabled' | undefined>): Promise<T> {
    const result = await act;
    if (result === undefined) throw new HttpError('sign_in_failed');
    if (result === 'conflict') throw new HttpError('vault_conflict');
    if (result === 'disabled') throw new HttpError('account_disabled');
    return result;
  }

  app.get(ACCOUNT_ROUTES.devices, async (request): Promise<OwnDevice[]> => {
    const { id, user } = await browserOf(request);
    return (await devices.list(user)).map((device) => ({ ...device, current: device.id === id }));
  });

  app.delete<{ Params: { id: string } }>(`${ACCOUNT_ROUTES.devices}/:id`, async (request, reply) => {
    const { user } = await browserOf(request);
    const id = z.hex().parse(request.params.id);
    // A browser can sign in again, but only the operator can add a phone.
    if ((await devices.of(user)).some((device) => device.id === id && device.kind === 'phone'))
      await requirePassword(request, user, byPassword.optional().parse(request.body)?.signInKey ?? '');
    await devices.revoke(user, id);
    return reply.code(204).send();
  });

  app.post(ACCOUNT_ROUTES.password, WITH_VAULT, async (request) => {
    const { user } = await browserOf(request);
    const [proof, next] = [byPassword.parse(request.body), newPassword.parse(request.body)];
    await requirePassword(request, user, proof.signInKey);
    return proven(passwords.change(user, proof, next));
  });

  app.put(ACCOUNT_ROUTES.recovery, WITH_VAULT, async (request, reply) => {
    const { user } = await browserOf(request);
    const [proof, next] = [byPassword.parse(request.body), newRecovery.parse(request.body)];
    await requirePassword(request, user, proof.signInKey);
    await proven(passwords.setRecovery(user, proof, next));
    return reply.code(204).send();
  });

  app.post(ACCOUNT_ROUTES.openRecovery, (request) => {
    const { user, recoveryKey } = byCode.parse(request.body);
    return proven(passwords.openRecovery(user, recoveryKey));
  });

  app.post(ACCOUNT_ROUTES.recover, WITH_VAULT, async (request) => {
    const [{ user, recoveryKey }, next] = [byCode.parse(request.body), newPassword.parse(request.body)];
    // Writers take turns, and a stranger is not to get one.
    await proven(passwords.openRecovery(user, recoveryKey));
    return proven(passwords.change(user, { recoveryKey }, next));
  });

  app.post(ACCOUNT_ROUTES.deleteAccount, async (request, reply) => {
    const { user } = await browserOf(request);
    await requirePassword(request, user, byPassword.parse(request.body).signInKey);
    await accounts.remove(user);
    return reply.code(204).send();
  });
}
