import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { ACCOUNT_ROUTES } from '../../../shared/api/account.ts';
import { ROUTES } from '../../../shared/api/home.ts';
import { ACCOUNT_LIMITS, RATE_LIMITS } from '../../../shared/base/limits.ts';
import { createReplayMemory } from '../../storage/state/replay.ts';
import { startHome } from '../../testing/home.ts';
import { anyDevice, oldSignIn, opaqueClient, random } from '../../testing/passwords.ts';
import { withServers } from '../../testing/stores.ts';
import { verifiedBy } from './accounts.ts';
import { Logins } from './logins.ts';

let home;
beforeAll(async () => {
  home = await startHome('minitrue.test');
});
afterAll(() => home.close());

const clientAt = (at, as = undefined) => opaqueClient((path, body) => at.api(path, { body, as }), at.name);
const signIn = async (user, proof, at = home) =>
  (await at.api(ROUTES.signIn, { body: { user, proof, device: anyDevice() } })).status;

async function signUp(password, at = home) {
  const { user, inviteUrl } = await at.addUser();
  const record = await (await clientAt(at)).register(user, password);
  const body = { token: inviteUrl.split('=')[1], record, device: anyDevice() };
  return { user, record, as: await (await at.api(ROUTES.accept, { body })).json() };
}

test('a proof signs its own user in, once and for five minutes', async () => {
  const [{ user }, other, client] = [await signUp('right'), await signUp('right'), await clientAt(home)];
  const wrong = await client.logIn(user, 'wrong');
  expect([wrong.proof, await signIn(user, { login: wrong.login, finish: random(64) })]).toEqual([
    undefined,
    403,
  ]);
  const [{ proof }, late] = [await client.logIn(user, 'right'), await client.logIn(user, 'right')];
  expect([await signIn(other.user, proof), await signIn(user, proof), await signIn(user, proof)]).toEqual([
    403, 200, 403,
  ]);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 301_000 });
  onTestFinished(() => vi.useRealTimers());
  expect(await signIn(user, late.proof)).toBe(403);
});

test("a stolen browser cannot use the proof that another of the user's browsers made", async () => {
  const { user, record, as } = await signUp('right');
  const stolen = await home.domain.accounts.signIn(user, record);
  const { proof } = await (await clientAt(home, as)).logIn(user, 'right');
  const ask = async (device) =>
    (await home.api(ACCOUNT_ROUTES.records, { as: device, body: { proof } })).status;
  expect([await ask(stolen), await signIn(user, proof), await ask(as)]).toEqual([403, 403, 200]);
});

test('a name that is unknown or only invited is answered like any other', async () => {
  const client = await clientAt(home);
  const shapes = new Set();
  for (const user of [
    (await signUp('right')).user,
    (await home.addUser()).user,
    'nobody',
    'x'.repeat(48),
    '?',
  ]) {
    const { answer, proof } = await client.logIn(user, 'wrong');
    shapes.add(`${answer.status} ${(await answer.text()).length} ${proof}`);
  }
  expect(shapes.size).toBe(1);
});

test('the database alone cannot test even the right password, and its record is no key', async () => {
  const { user, record } = await signUp('right');
  const { db, config, keys } = home.domain;
  /** The thief runs a home of their own on the stolen rows. */
  async function guessWith(masterSecret) {
    const logins = new Logins({ db, config, keys: { masterSecret } }, createReplayMemory());
    const post = async (_, { request }) => Response.json(await logins.start({ user }, request));
    return (await (await opaqueClient(post, home.name)).logIn(user, 'right')).proof;
  }
  expect(await guessWith(keys.masterSecret)).toBeDefined();
  await expect(guessWith(random())).rejects.toThrow();
  // An old copy's record would open its vault, given the old password and one answer of the real home.
  expect(JSON.stringify(await db.selectFrom('accounts').selectAll().execute())).not.toContain(record);
  const [secrets, own] = [await db.deleteFrom('secrets').returningAll().execute(), random()];
  await db
    .updateTable('accounts')
    .set(await verifiedBy(record, own))
    .where('user', '=', user)
    .execute();
  expect(await guessWith(own)).toBeUndefined();
  await db
    .updateTable('accounts')
    .set(await verifiedBy(record, keys.masterSecret))
    .where('user', '=', user)
    .execute();
  await db.updateTable('secrets').set(secrets[0]).execute();

  const { proof } = oldSignIn(user, record.slice(0, 43));
  expect([await signIn(user, proof), await signIn(user, { signInKey: record })]).toEqual([403, 400]);
});

/** A home that limits its one client, which is behind a proxy. */
async function startLimited() {
  const at = await startHome(
    'miniluv.test',
    '[public]\nhost = "127.0.0.1"\nbind = "127.0.0.1"\n[proxy]\ntrusted = ["127.0.0.1"]\n',
  );
  onTestFinished(() => at.close());
  const api = (path, { body }) =>
    fetch(at.url + path, {
      method: 'POST',
      body: JSON.stringify(body),
      headers: { 'x-forwarded-for': '192.0.2.7' },
    });
  return { api, client: await clientAt({ api, name: at.name }), ...(await signUp('right', at)) };
}

test('each guess is counted when it begins, and a sign-in that succeeds is not', async () => {
  const { api, client, user } = await startLimited();
  for (let times = 0; times < 3; times++)
    expect(await signIn(user, (await client.logIn(user, 'right')).proof, { api })).toBe(200);
  const statuses = [];
  for (let guess = 0; guess <= RATE_LIMITS.passwords; guess++)
    statuses.push((await client.logIn(user, `${guess}`)).answer.status);
  expect(statuses.indexOf(429)).toBe(RATE_LIMITS.passwords);
});

test('guesses that come together cost no more work than the tries that they have', async () => {
  const { api, user } = await startLimited();
  const start = vi.spyOn(Logins.prototype, 'start').mockImplementation(() => sleep(200, {}));
  onTestFinished(() => start.mockRestore());
  const guess = () => api(ACCOUNT_ROUTES.login, { body: { user, request: random(96) } });
  await Promise.all(Array.from({ length: 4 * RATE_LIMITS.passwords }, guess));
  expect(start).toHaveBeenCalledTimes(RATE_LIMITS.passwords);
});

test('a try that fails for a fault of the home is not counted', async () => {
  const { client, user } = await startLimited();
  const start = vi.spyOn(Logins.prototype, 'start').mockRejectedValue(new Error('The database is away.'));
  onTestFinished(() => start.mockRestore());
  for (let times = 0; times <= RATE_LIMITS.passwords; times++)
    expect((await client.logIn(user, 'right')).answer.status).toBe(500);
  start.mockRestore();
  expect((await client.logIn(user, 'right')).proof).toBeDefined();
});

test('steps of OPAQUE that come together leave the event loop to others in between, and only so many wait', async () => {
  await signUp('right');
  const { client } = await import('@serenity-kit/opaque');
  const { registrationRequest } = client.startRegistration({ password: 'any' });
  const logins = new Logins(home.domain, createReplayMemory());
  let [turns, isOver] = [0, false];
  const turn = () => isOver || setImmediate(turn, turns++);
  turn();
  const answers = Array.from({ length: 20 }, async () => {
    await logins.register('nobody', registrationRequest);
    return turns;
  });
  expect(new Set(await Promise.all(answers)).size).toBe(20);
  isOver = true;

  const crowd = Array.from({ length: 2 * ACCOUNT_LIMITS.waitingLogins }, () =>
    logins.register('nobody', 'malformed').catch(({ code }) => code),
  );
  expect(new Set(await Promise.all(crowd))).toEqual(new Set(['bad_request', 'too_many_requests']));
  expect(await logins.register('nobody', registrationRequest)).toHaveProperty('response');
});

withServers('on two nodes', () => {
  test('a login that begins on one ends on the other, once', async () => {
    const a = await startHome('miniplenty.test', '', {});
    const b = await a.addNode();
    onTestFinished(() => Promise.all([a.close(), b.close()]));
    const { user } = await signUp('right', a);
    const { proof } = await (await clientAt(b)).logIn(user, 'right');
    expect([await signIn(user, proof, a), await signIn(user, proof, b)]).toEqual([200, 403]);
  });
});
