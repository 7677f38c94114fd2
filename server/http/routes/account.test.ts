import { afterAll, beforeAll, expect, test } from 'vitest';
import { ACCOUNT_ROUTES } from '../../../shared/api/account.ts';
import { ROUTES } from '../../../shared/api/home.ts';
import { startHome } from '../../testing/home.ts';
import { acceptAsOld, anyPassword, random } from '../../testing/passwords.ts';

let home;
beforeAll(async () => {
  home = await startHome('minitrue.test');
});
afterAll(() => home.close());

const status = async (path, options) => (await home.api(path, options)).status;
const get = async (path, as) => (await home.api(path, { as, method: 'GET' })).json();
const signIn = (user, signInKey) => home.domain.accounts.signIn(user, signInKey);

/** An account with a vault at revision 1 and, if asked, a recovery code and revision 2. */
async function account({ recoverable = false } = {}) {
  const { user, inviteUrl } = await home.addUser();
  const [signInKey, recoveryKey] = [random(), random()];
  const as = await acceptAsOld(home.domain, { inviteUrl }, signInKey);
  const keys = { sealing: random(), signing: random() };
  await home.api(ROUTES.vault, { as, method: 'PUT', body: { revision: 0, blob: 'first', keys } });
  if (recoverable) {
    const body = { proof: { signInKey }, recoveryKey, sealedKey: 'seal', revision: 1, blob: 'second' };
    expect(await status(ACCOUNT_ROUTES.recovery, { as, method: 'PUT', body })).toBe(204);
  }
  return { user, as, signInKey, recoveryKey };
}

test("a browser lists and revokes its own user's devices, and nobody else's", async () => {
  const [{ user, as, signInKey }, stranger] = [await account(), await account()];
  const [other, phone] = [await signIn(user, signInKey), await home.domain.devices.addPhone(user)];
  const listed = await get(ACCOUNT_ROUTES.devices, other);
  expect(listed.map(({ kind, current }) => `${kind} ${current}`).sort()).toEqual([
    'browser false',
    'browser true',
    'phone false',
  ]);
  const path = `${ACCOUNT_ROUTES.devices}/${listed.find(({ current }) => current).id}`;
  await home.api(path, {
    as: stranger.as,
    method: 'DELETE',
    body: { proof: { signInKey: stranger.signInKey } },
  });
  expect(await status(path, { as: phone, method: 'DELETE' })).toBe(401);
  expect(await get(ACCOUNT_ROUTES.devices, other)).toEqual(listed);
  expect(await status(path, { as, method: 'DELETE', body: { proof: { signInKey: random() } } })).toBe(403);
  expect(await status(path, { as, method: 'DELETE', body: { proof: { signInKey } } })).toBe(204);
  expect(await get(ROUTES.vault, other)).toMatchObject({ error: 'unauthorized' });
});

test('a new password replaces the vault and every browser at once, or changes nothing', async () => {
  const { user, as, signInKey } = await account();
  const phone = await home.domain.devices.addPhone(user);
  const body = { proof: { signInKey }, ...anyPassword(), kept: [], revision: 1, blob: 'second' };
  expect(
    await status(ACCOUNT_ROUTES.password, { as, body: { ...body, proof: { signInKey: random() } } }),
  ).toBe(403);
  expect(await status(ACCOUNT_ROUTES.password, { as, body: { ...body, revision: 7 } })).toBe(409);
  expect(await status(ACCOUNT_ROUTES.password, { as, body: { ...body, blob: '' } })).toBe(400);
  expect(await get(ROUTES.vault, as)).toEqual({ revision: 1, blob: 'first' });

  const renewed = await (await home.api(ACCOUNT_ROUTES.password, { as, body })).json();
  expect(await get(ROUTES.vault, renewed)).toEqual({ revision: 2, blob: 'second' });
  expect(await get(ROUTES.vault, as)).toMatchObject({ error: 'unauthorized' });
  expect(await signIn(user, signInKey)).toBeUndefined();
  expect(await signIn(user, body.record)).toBeDefined();
  expect(await status(ROUTES.tickets, { as: phone })).toBe(200);
});

test('a recovery code fetches the vault and sets a password', async () => {
  const { user, as, recoveryKey } = await account({ recoverable: true });
  const open = async () =>
    (await home.api(ACCOUNT_ROUTES.openRecovery, { body: { user, recoveryKey } })).json();
  expect(await open()).toEqual({ revision: 2, blob: 'second', sealedKey: 'seal' });
  const body = {
    user,
    recoveryKey,
    ...anyPassword(),
    kept: [],
    revision: 2,
    blob: 'third',
    recovery: { sealedKey: 'anew' },
  };
  expect(await status(ACCOUNT_ROUTES.recover, { body: { ...body, recoveryKey: random() } })).toBe(403);
  expect(await status(ACCOUNT_ROUTES.recover, { body })).toBe(200);
  expect(await get(ROUTES.vault, as)).toMatchObject({ error: 'unauthorized' });
  expect(await signIn(user, body.record)).toBeDefined();
  expect(await open()).toEqual({ revision: 3, blob: 'third', sealedKey: 'anew' });
});

test('only the right password or code learns that an account is disabled', async () => {
  const { user, signInKey, recoveryKey } = await account({ recoverable: true });
  await home.domain.accounts.disable(user);
  const next = { ...anyPassword(), kept: [], revision: 2, blob: 'third' };
  for (const path of [ROUTES.signIn, ACCOUNT_ROUTES.openRecovery, ACCOUNT_ROUTES.recover]) {
    const errorFor = async (proof) =>
      (await (await home.api(path, { body: { user, ...proof, ...next } })).json()).error;
    expect(await errorFor({ proof: { signInKey }, recoveryKey })).toBe('account_disabled');
    expect(await errorFor({ proof: { signInKey: random() }, recoveryKey: random() })).toBe('sign_in_failed');
  }
});

test("a code does nothing for another's account or a reset one, and all are refused alike", async () => {
  const [plain, other, reset] = [
    await account(),
    await account({ recoverable: true }),
    await account({ recoverable: true }),
  ];
  await home.domain.accounts.reset(reset.user);
  const next = { ...anyPassword(), kept: [], revision: 2, blob: 'third' };
  for (const { user, recoveryKey } of [reset, { ...other, user: plain.user }, { ...plain, user: '?' }]) {
    for (const path of [ACCOUNT_ROUTES.openRecovery, ACCOUNT_ROUTES.recover]) {
      const response = await home.api(path, { body: { user, recoveryKey, ...next } });
      expect(await response.json()).toMatchObject({ error: 'sign_in_failed' });
    }
  }
});

test('a device alone neither makes a recovery code nor deletes the account', async () => {
  const { user, as, signInKey, recoveryKey } = await account();
  const body = {
    proof: { signInKey: random() },
    recoveryKey,
    sealedKey: 'seal',
    revision: 1,
    blob: 'second',
  };
  expect(await status(ACCOUNT_ROUTES.recovery, { as, method: 'PUT', body })).toBe(403);
  expect(await status(ACCOUNT_ROUTES.deleteAccount, { as, body })).toBe(403);
  expect(await status(ACCOUNT_ROUTES.deleteAccount, { as, body: { proof: { signInKey } } })).toBe(204);
  expect(await home.domain.vaults.read(user)).toEqual({ revision: 0 });
  expect(await signIn(user, signInKey)).toBeUndefined();
});
