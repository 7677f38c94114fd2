/** Many people share one address, and nobody may use up another's allowance. The domains have their public limits. */

import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { ACCOUNT_ROUTES } from '../../../shared/api/account.ts';
import { ADMIN_ROUTES } from '../../../shared/api/admin.ts';
import { ROUTES } from '../../../shared/api/home.ts';
import { RATE_LIMITS } from '../../../shared/base/limits.ts';
import { GUEST_ROUTES } from '../../../shared/links/api.ts';
import { StoreError } from '../../base/errors.ts';
import { makeAdminToken } from '../../home/accounts/admin-token.ts';
import { member } from '../../home/links/testing/people.ts';
import { startFaultyProxy } from '../../testing/faulty-proxy.ts';
import { startHome } from '../../testing/home.ts';
import { oldSignIn } from '../../testing/passwords.ts';
import { connectPhone, talk } from '../../testing/phone.ts';
import { newPostgres, sharedServers, withServers } from '../../testing/stores.ts';

/** The test stands for a reverse proxy, so that it can speak for any address. */
const SETTINGS = '[public]\nhost = "127.0.0.1"\nbind = "127.0.0.1"\n[proxy]\ntrusted = ["127.0.0.1"]\n';
const [RIGHT, WRONG] = ['k'.repeat(43), 'w'.repeat(43)];

let home;
beforeAll(async () => {
  home = await startHome('minitrue.test', SETTINGS);
});
afterAll(() => home.close());

let addresses = 0;
/** An address that no test has used, and the ways to ask from it. */
function newAddress(at = home) {
  const forwarded = { 'x-forwarded-for': `10.0.${++addresses >> 8}.${addresses % 256}` };
  async function ask(path, { body = undefined, as = undefined, bearer = undefined, method = 'POST' } = {}) {
    const authorization = as ? `Basic ${btoa(`${as.username}:${as.password}`)}` : `Bearer ${bearer}`;
    const headers = { ...forwarded, ...((as || bearer) && { authorization }) };
    const response = await fetch(at.url + path, { method, headers, body: body && JSON.stringify(body) });
    await response.arrayBuffer();
    return response.status;
  }
  return {
    ask,
    signIn: (user, signInKey) => ask(ROUTES.signIn, { body: oldSignIn(user, signInKey) }),
    async phone(credentials = undefined) {
      credentials ??= await at.domain.devices.addPhone((await at.addUser()).user);
      const there = { ...at, client: { headers: forwarded } };
      const phone = await connectPhone(there, credentials, { transport: 'ws' });
      onTestFinished(phone.close);
      return phone;
    },
  };
}

/** Does something so many times, `atOnce` at a time, and counts the statuses. */
async function tally(times, act, atOnce = 1) {
  const counts = {};
  let begun = 0;
  async function work() {
    while (begun < times) {
      const status = await act(begun++);
      counts[status] = (counts[status] ?? 0) + 1;
    }
  }
  await Promise.all(Array.from({ length: atOnce }, work));
  return counts;
}

const statusOf = async (response) => (await response).status;

test("a device's requests count against that device, and not against its address", async () => {
  const [coordinator, busy, colleague] = [newAddress(), await member(home), await member(home)];
  const read = (as) => coordinator.ask(ROUTES.vault, { as, method: 'GET' });
  // Its first request stored its keys.
  expect(await tally(1209, () => read(busy.as), 8)).toEqual({ 200: 1199, 429: 10 });
  expect(await newAddress().ask(ROUTES.tickets, { as: busy.as })).toBe(429);
  expect(await read(colleague.as)).toBe(200);
  expect(await read(await home.domain.accounts.signIn(busy.user, RIGHT))).toBe(200);
  expect(await coordinator.ask(ROUTES.service, { method: 'GET' })).toBe(200);
  expect(await coordinator.signIn(colleague.user, RIGHT)).toBe(200);
});

test('wrong tokens, links and device passwords are told so, and lock nobody out', async () => {
  const [coordinator, owner, { inviteUrl }] = [newAddress(), await member(home), await home.addUser()];
  const [alias, bearer] = [await owner.link(), await makeAdminToken(home.domain.db)];
  const token = inviteUrl.split('=')[1];
  const cases = [
    [ROUTES.tickets, 401, { as: { ...owner.as, password: 'wrong' } }, { as: owner.as }],
    [ROUTES.invitation, 404, { body: { token: 'wrong' } }, { body: { token } }],
    [GUEST_ROUTES.card, 404, { body: { alias: 'f'.repeat(32) } }, { body: { alias } }],
    [ADMIN_ROUTES.users, 403, { bearer: 'wrong', method: 'GET' }, { bearer, method: 'GET' }],
  ];
  for (const [path, refusal, wrong, right] of cases) {
    expect(await tally(35, () => coordinator.ask(path, wrong), 8)).toEqual({ [refusal]: 35 });
    expect(await coordinator.ask(path, right)).toBe(200);
  }
  expect(await coordinator.signIn(owner.user, RIGHT)).toBe(200);
});

test('wrong passwords stop that name at that address, and nothing else', async () => {
  const [coordinator, smith, julia] = [newAddress(), await member(home), await member(home)];
  for (const user of [smith.user, 'nobody']) {
    expect(await tally(40, () => coordinator.signIn(user, WRONG), 40)).toEqual({ 403: 10, 429: 30 });
  }
  expect(await coordinator.signIn(smith.user.toUpperCase(), RIGHT)).toBe(429);
  expect(await coordinator.signIn(julia.user, RIGHT)).toBe(200);
  expect(await coordinator.ask(ROUTES.tickets, { as: smith.as })).toBe(200);
  expect(await statusOf((await coordinator.phone(smith.as)).register())).toBe(200);
  expect(await newAddress().signIn(smith.user, RIGHT)).toBe(200);
});

test('an address cannot try a password on name after name', async () => {
  const [coordinator, smith] = [newAddress(), await member(home)];
  const guesses = await tally(310, (count) => coordinator.signIn(`name${count}`, WRONG), 8);
  expect(guesses).toEqual({ 403: 300, 429: 10 });
  expect(await coordinator.ask(ROUTES.tickets, { as: smith.as })).toBe(200);
});

test("a stolen browser gets few guesses at its user's password, from however many addresses", async () => {
  const { as, user } = await member(home);
  const guess = () =>
    newAddress().ask(ACCOUNT_ROUTES.deleteAccount, { as, body: { proof: { signInKey: WRONG } } });
  expect(await tally(12, guess)).toEqual({ 403: 10, 429: 2 });
  expect(await newAddress().signIn(user, RIGHT)).toBe(200);
});

test('nobody gets allowance after allowance by signing in again', async () => {
  const { user } = await member(home);
  expect(await tally(12, () => newAddress().signIn(user, RIGHT))).toEqual({ 200: 10, 429: 2 });
});

test("one phone's failures stop its own connection, and its neighbours register and call", async () => {
  const coordinator = newAddress();
  const [guesser, registered] = [await coordinator.phone(), await coordinator.phone()];
  await registered.register();
  const guesses = await Promise.all(
    Array.from({ length: 40 }, () => guesser.prepareRegister({ password: randomUUID() })),
  );
  const guess = (count) => statusOf(guesser.send(guesses[count]).final());
  expect(await tally(40, guess, 40)).toEqual({ 403: 33, 503: 7 });

  const newcomer = await coordinator.phone();
  expect(await tally(5, () => statusOf(newcomer.register()))).toEqual({ 200: 5 });
  expect((await talk(newcomer, registered)).answer.status).toBe(200);
});

test('a device that registers without end is stopped', async () => {
  const phone = await newAddress().phone();
  expect(await tally(62, () => statusOf(phone.register()), 8)).toEqual({ 200: 60, 503: 2 });
});

test('200 guests get through to a link that others abuse', async () => {
  const owner = await member(home);
  const [body, other] = [{ alias: await owner.link() }, { alias: await owner.link() }];
  const abusers = Array.from({ length: 10 }, () => newAddress());
  for (const { ask } of abusers) {
    expect(await tally(62, () => ask(GUEST_ROUTES.pass, { body }), 8)).toEqual({ 200: 60, 429: 2 });
  }
  async function visit() {
    const { ask } = newAddress();
    const routes = [GUEST_ROUTES.card, GUEST_ROUTES.relays, GUEST_ROUTES.pass];
    return Promise.all(routes.map((route) => ask(route, { body })));
  }
  expect(await tally(200, visit, 4)).toEqual({ '200,200,200': 200 });
  expect(await abusers[0].ask(GUEST_ROUTES.pass, { body: other })).toBe(200);
});

test('a Digest answer that the store could not check is no failure', async () => {
  const phone = await newAddress().phone();
  const away = vi.spyOn(home.domain.devices, 'of').mockRejectedValue(new StoreError('disk_full', 'Full.'));
  onTestFinished(() => away.mockRestore());
  expect(await tally(40, () => statusOf(phone.register()), 8)).toEqual({ 503: 40 });
  away.mockRestore();
  expect(await statusOf(phone.register())).toBe(200);
});

withServers('after a store has hung', () => {
  test('all that is right works at once, for PostgreSQL and for Redis', async () => {
    vi.stubEnv('SOTTO_RELAY_ADDRESS', '127.0.0.1');
    const servers = await sharedServers();
    const cables = [await startFaultyProxy(servers.postgres), await startFaultyProxy(servers.redis)];
    const database = /\/(test_\w+)/.exec(await newPostgres())[1];
    const node = await startHome('minitrue.test', SETTINGS, {
      postgres: `postgres://sotto@${cables[0].address}/${database}`,
      redis: `redis://${cables[1].address}`,
    });
    onTestFinished(async () => {
      for (const faultyProxy of cables) faultyProxy.mend();
      await node.close();
      for (const faultyProxy of cables) faultyProxy.close();
    });
    const [owner, { inviteUrl }] = [await member(node), await node.addUser()];
    const [alias, bearer] = [await owner.link(), await makeAdminToken(node.domain.db)];

    for (const faultyProxy of cables) {
      const coordinator = newAddress(node);
      const phone = await coordinator.phone();
      const signIn = () => coordinator.signIn(owner.user, RIGHT);
      const others = [
        () => coordinator.ask(ROUTES.tickets, { as: owner.as }),
        () => coordinator.ask(ROUTES.invitation, { body: { token: inviteUrl.split('=')[1] } }),
        () => coordinator.ask(GUEST_ROUTES.pass, { body: { alias } }),
        () => coordinator.ask(ADMIN_ROUTES.users, { bearer, method: 'GET' }),
      ];
      const prepared = await Promise.all(Array.from({ length: 35 }, () => phone.prepareRegister()));
      faultyProxy.stall();
      const [signIns, registrations] = await Promise.all([
        tally(RATE_LIMITS.passwords, signIn, RATE_LIMITS.passwords),
        tally(35, (count) => statusOf(phone.send(prepared[count]).final()), 35),
        ...others.map((ask) => tally(35, ask, 35)),
      ]);
      expect([signIns, registrations]).toEqual([{ 503: RATE_LIMITS.passwords }, { 503: 35 }]);

      faultyProxy.mend();
      await vi.waitFor(async () => expect(await statusOf(fetch(`${node.url}/healthz`))).toBe(200), 20_000);
      const again = [signIn, () => statusOf(phone.register()), ...others];
      expect(await Promise.all(again.map((ask) => ask()))).toEqual(again.map(() => 200));
    }
  });
});
