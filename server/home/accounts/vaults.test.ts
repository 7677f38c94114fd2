import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ROUTES } from '../../../shared/api/home.ts';
import { fromBase64url } from '../../../shared/base/bytes.ts';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { verifyCertificate } from '../../../shared/call-keys/certificate.ts';
import { now } from '../../base/clock.ts';
import { startHome } from '../../testing/home.ts';

let home;
beforeAll(async () => {
  home = await startHome('minitrue.test');
});
afterAll(() => home.close());

const random = (length = 32) => randomBytes(length).toString('base64url');
const newKeys = () => ({ sealing: random(), signing: random() });
const join = ({ inviteUrl }) => home.domain.accounts.accept(inviteUrl.split('=')[1], random());
const get = async (path, as) => (await home.api(path, { as, method: 'GET' })).json();
const put = async (as, revision, blob, keys = newKeys()) =>
  (await home.api(ROUTES.vault, { as, method: 'PUT', body: { revision, blob, keys } })).status;

test('of two writes to one revision, one wins, and only the first write sets the keys', async () => {
  const browser = await join(await home.addUser());
  const keys = newKeys();
  expect(await get(ROUTES.vault, browser)).toEqual({ revision: 0 });
  expect([await put(browser, 0, 'one', keys), await put(browser, 0, 'two')]).toEqual([204, 409]);
  const race = await Promise.all([put(browser, 1, 'next'), put(browser, 1, 'next')]);
  expect(race.sort()).toEqual([204, 409]);
  expect(await get(ROUTES.vault, browser)).toEqual({ revision: 2, blob: 'next' });
  const { certificate } = await get(ROUTES.certificate, browser);
  expect((await verifyCertificate(fromBase64url(certificate), home.document, now())).keys).toEqual(keys);
});

test('a vault has a size limit, and only browsers reach it', async () => {
  const invitation = await home.addUser();
  const browser = await join(invitation);
  expect(await put(browser, 0, random(ACCOUNT_LIMITS.vaultBytes + 29))).toBe(204);
  expect(await put(browser, 1, random(ACCOUNT_LIMITS.vaultBytes + 100))).toBe(400);
  const phone = await home.domain.devices.addPhone(invitation.user);
  expect(await put(phone, 1, 'blob')).toBe(401);
  expect(await get(ROUTES.vault, phone)).toMatchObject({ error: 'unauthorized' });
});

test('a reset erases the vault and the keys, and a write under way does not bring them back', async () => {
  const { user, ...invitation } = await home.addUser();
  const { accounts, devices, vaults } = home.domain;
  await put(await join(invitation), 0, 'old');
  const [device] = await devices.of(user);
  const renewed = await accounts.reset(user);
  expect(await vaults.write(device, { revision: 0, blob: 'old', keys: newKeys() })).toBe(false);
  expect(await vaults.keysOf(user)).toBeUndefined();
  expect(await get(ROUTES.vault, await join(renewed))).toEqual({ revision: 0 });
});
