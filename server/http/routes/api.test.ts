import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { ROUTES } from '../../../shared/api/home.ts';
import { startHome } from '../../testing/home.ts';
import { acceptAsOld, anyPassword, oldSignIn } from '../../testing/passwords.ts';

let home;
beforeAll(async () => {
  home = await startHome('minitrue.test');
});
afterEach(() => vi.useRealTimers());
afterAll(() => home.close());

const newKey = () => randomBytes(32).toString('base64url');
const tokenOf = ({ inviteUrl }) => inviteUrl.split('=')[1];
const works = async (device) => (await home.api(ROUTES.tickets, { as: device })).ok;
const signIn = ({ user, signInKey }) => home.api(ROUTES.signIn, { body: oldSignIn(user, signInKey) });

async function newAccount() {
  const invitation = await home.addUser();
  const signInKey = newKey();
  return { ...invitation, signInKey, device: await acceptAsOld(home.domain, invitation, signInKey) };
}

test('an invitation can be looked at many times, and accepted once', async () => {
  const invitation = await home.addUser();
  const token = tokenOf(invitation);
  expect(await (await home.api(ROUTES.invitation, { body: { token } })).json()).toEqual({
    address: invitation.address,
  });
  expect(await home.domain.accounts.renewInvitation(invitation.user)).toMatchObject({
    inviteUrl: invitation.inviteUrl,
  });
  const both = await Promise.all(
    [1, 2].map(() => home.api(ROUTES.accept, { body: { token, ...anyPassword() } })),
  );
  expect(both.map(({ status }) => status).sort()).toEqual([200, 404]);
  expect(await home.domain.accounts.renewInvitation(invitation.user)).toBeUndefined();
});

test('an invitation expires after a week', async () => {
  const token = tokenOf(await home.addUser());
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 7 * 86_400_000 });
  expect((await home.api(ROUTES.accept, { body: { token, ...anyPassword() } })).status).toBe(404);
});

test('each sign-in is a device of its own, until it signs out', async () => {
  const account = await newAccount();
  const second = await (await signIn({ ...account, user: ` ${account.user.toUpperCase()}` })).json();
  expect((await home.api(ROUTES.signOut, { as: second })).status).toBe(204);
  expect([await works(account.device), await works(second)]).toEqual([true, false]);
});

test('a wrong key and an unknown user get the same answer', async () => {
  const { user, signInKey } = await newAccount();
  const answers = [await signIn({ user, signInKey: newKey() }), await signIn({ user: 'nobody', signInKey })];
  expect(answers.map(({ status }) => status)).toEqual([403, 403]);
  expect(await answers[0].text()).toBe(await answers[1].text());
});

test('a ninth browser signs the oldest out, and a ninth phone is refused', async () => {
  const account = await newAccount();
  for (let i = 0; i < 8; i++) {
    expect(await works(account.device)).toBe(true);
    await signIn(account);
    await home.domain.devices.addPhone(account.user);
  }
  expect(await works(account.device)).toBe(false);
  await expect(home.domain.devices.addPhone(account.user)).rejects.toThrow('at most 8');
  expect(await home.domain.devices.of(account.user)).toHaveLength(16);
});

test('a reset ends the password and the browsers, and keeps the phones', async () => {
  const account = await newAccount();
  const phone = await home.domain.devices.addPhone(account.user);
  const token = tokenOf(await home.domain.accounts.reset(account.user));
  expect([(await signIn(account)).status, await works(account.device), await works(phone)]).toEqual([
    403,
    false,
    true,
  ]);
  expect((await home.api(ROUTES.accept, { body: { token, ...anyPassword() } })).status).toBe(200);
});

test('the data folder holds no token, sign-in key or device password', async () => {
  const [{ signInKey, device }, unused] = [await newAccount(), await home.addUser()];
  const { folder } = home.domain;
  const files = await Promise.all(
    (await readdir(folder)).map((name) => readFile(join(folder, name), 'latin1')),
  );
  expect(files.join()).toContain(unused.user);
  for (const secret of [signInKey, device.password, tokenOf(unused)])
    expect(files.join()).not.toContain(secret);
});

test.each([
  [ROUTES.signIn, '{"user": "telltale"', 400],
  [ROUTES.signIn, '{"user": ["telltale"]}', 400],
  [ROUTES.accept, `"${'telltale'.repeat(1000)}"`, 413],
  [ROUTES.tickets, '', 401],
  ['/telltale', '', 404],
  ['/%telltale', '', 400],
])('bad input to %s is refused without being repeated', async (path, body, status) => {
  const response = await fetch(home.url + path, { method: 'POST', body });
  expect(response.status).toBe(status);
  expect((await response.text()) + home.logs.join()).not.toContain('telltale');
});

test("only a device can have the server fetch another domain's document", async () => {
  expect((await home.api(`${ROUTES.domains}/minitrue.test`, { method: 'GET' })).status).toBe(401);
});

test('a client that leaves mid-request is no fault to log', async () => {
  const logged = home.logs.length;
  for (const rest of ['\r\n', 'Content-Length: 9\r\n\r\n{']) {
    for (let i = 0; i < 10; i++) {
      const socket = connect(home.ports.http, '127.0.0.1');
      await once(socket, 'connect');
      socket.write(`POST /api/v1/tickets HTTP/1.1\r\nHost: x\r\n${rest}`);
      await once(socket.resetAndDestroy(), 'close');
    }
  }
  expect((await home.api('/api/v1/service', { method: 'GET' })).status).toBe(200);
  expect(home.logs.slice(logged)).toEqual([]);
});
