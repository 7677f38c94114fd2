/** The client's own account code against a real home. Only Argon2id and the browser's store are stood in for. */
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { startHome } from '../../../server/testing/home.ts';
import { ACCOUNT_ROUTES } from '../../../shared/api/account.ts';
import { ROUTES } from '../../../shared/api/home.ts';
import { randomBytes, utf8 } from '../../../shared/base/bytes.ts';
import { sha256 } from '../../../shared/base/hashes.ts';
import { recovery, recoveryKeysOf } from '../../../shared/vault/recovery.ts';
import { vaultKeyOf } from '../../../shared/vault/vault.ts';
import { Vault } from '../vault/vault.ts';
import { listDevices } from './device-names.ts';
import { keep } from './enrol.ts';
import { deriveMaster, signInKeyOf } from './password.ts';
import { changePassword, makeRecoveryCode, recover, revokeDevice } from './security.ts';

vi.mock('./argon2.ts', () => ({ argon2id: ({ password }) => sha256(utf8(password)) }));
vi.mock('./enrol.ts', async (original) => ({ ...(await original()), keep: vi.fn() }));

let home;
/** What happens to the next requests, each `[path, 'request' or 'reply']`: that part is lost. */
const losses = [];
beforeAll(async () => {
  home = await startHome('minitrue.test');
  const { fetch } = globalThis;
  vi.stubGlobal('fetch', async (path, options) => {
    const lost = losses[0]?.[0] === path && losses.shift()[1];
    const response = lost !== 'request' && (await fetch(new URL(path, home.url), options));
    if (lost) throw new TypeError('Failed to fetch');
    return response;
  });
});
afterAll(() => home.close());

function opened(address, { credentials, vaultKey }) {
  const copies = [];
  const store = {
    vault: async () => copies.at(-1),
    saveVault: (blob) => copies.push(blob),
    inTurn: (work) => work(),
  };
  const account = {
    address,
    device: credentials,
    vault: new Vault(credentials, vaultKey, store),
    data: { sendWaiting() {}, edit() {} },
    async renew(key, change, send) {
      const renew = async (next) =>
        Object.assign(account, opened(address, { credentials: await send(next), vaultKey: key }), {
          renew: account.renew,
        });
      await account.vault.update(change, { key, send: renew });
    },
  };
  return account;
}

async function withCode() {
  const { user, address, inviteUrl } = await home.addUser();
  const master = await deriveMaster('first', address);
  const credentials = await home.domain.accounts.accept(inviteUrl.split('=')[1], await signInKeyOf(master));
  const account = opened(address, { credentials, vaultKey: await vaultKeyOf(master) });
  await account.vault.sync();
  return { user, account, code: await makeRecoveryCode(account, 'first') };
}

const refusal = (code) => expect.objectContaining({ code });
const planted = (await recoveryKeysOf(randomBytes(20), 'a thief')).publicKey;

test('a code outlasts changes of the password and its own use', async () => {
  const { user, account, code } = await withCode();
  await expect(changePassword(account, 'wrong', 'second')).rejects.toEqual(refusal('password_wrong'));
  await changePassword(account, 'first', 'second');
  await changePassword(account, 'second', 'third');
  await recover(user, code, 'fourth');
  await changePassword(opened(...vi.mocked(keep).mock.lastCall), 'fourth', 'fifth');
  expect(await recover(user, code, 'sixth')).toBe(account.address);
});

test('no password is sealed to a key that a device planted, and a new code opens the way', async () => {
  const { user, account } = await withCode();
  await account.vault.update((vault) => recovery.set(vault, { ...recovery.of(vault), publicKey: planted }));
  await expect(changePassword(account, 'first', 'second')).rejects.toEqual(refusal('recovery_unvouched'));
  const code = await makeRecoveryCode(account, 'first');
  await changePassword(account, 'first', 'second');
  expect(await recover(user, code, 'third')).toBe(account.address);
});

test('the real code still works after a key was planted, and puts its own back', async () => {
  const { user, account, code } = await withCode();
  await account.vault.update((vault) => recovery.set(vault, { publicKey: planted }));
  await recover(user, code, 'second');
  expect(await recover(user, code, 'third')).toBe(account.address);
});

test.each(['request', 'reply'])(
  'a new password or code works, and is reported so, if its %s is lost',
  async (part) => {
    const { user, account } = await withCode();
    losses.push([ACCOUNT_ROUTES.password, part]);
    await changePassword(account, 'first', 'second');
    expect(await listDevices(account)).toMatchObject([{ current: true }]);
    losses.push([ACCOUNT_ROUTES.recovery, part]);
    const code = await makeRecoveryCode(account, 'second');
    losses.push([ACCOUNT_ROUTES.recover, part]);
    await recover(user, code, 'third');
    await changePassword(opened(...vi.mocked(keep).mock.lastCall), 'third', 'fourth');
    expect(losses).toEqual([]);
  },
);

test('a change of password that cannot be confirmed is not called a failure', async () => {
  const { account } = await withCode();
  losses.push([ACCOUNT_ROUTES.password, 'reply'], [ROUTES.signIn, 'request'], [ROUTES.signIn, 'request']);
  await expect(changePassword(account, 'first', 'second')).rejects.toEqual(refusal('password_unconfirmed'));
});

test('a desk phone is removed only with the password', async () => {
  const { user, account } = await withCode();
  await home.domain.devices.addPhone(user);
  const { id } = (await listDevices(account)).find(({ kind }) => kind === 'phone');
  // This refusal must not look like one of the browser's own credentials.
  await expect(revokeDevice(account, id)).rejects.toEqual(refusal('sign_in_failed'));
  await expect(revokeDevice(account, id, 'wrong')).rejects.toEqual(refusal('password_wrong'));
  expect(await listDevices(account)).toHaveLength(2);
  await revokeDevice(account, id, 'first');
  expect(await listDevices(account)).toMatchObject([{ current: true }]);
});
