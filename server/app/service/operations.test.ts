/** One running domain, as its operator meets it. The last test stops it. */

import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { reservePorts } from '../../../e2e/support/ports.ts';
import { ADMIN_ROUTES } from '../../../shared/api/admin.ts';
import { ROUTES } from '../../../shared/api/home.ts';
import { sha256 } from '../../base/hashes.ts';
import { makeAdminToken, removeAdminToken } from '../../home/accounts/admin-token.ts';
import { orderedHangUps } from '../../home/accounts/hang-ups.ts';
import { listTables } from '../../storage/sql/tables.ts';
import { openHome } from '../../testing/home.ts';
import { anyPassword, oldSignIn } from '../../testing/passwords.ts';
import { connect, talk } from '../../testing/phone.ts';
import { sampleFolder } from '../../testing/sample-folder.ts';

const signInKey = 'k'.repeat(43);
const tokenIn = ({ inviteUrl }) => inviteUrl.split('=')[1];

let home;
let accounts;
let metrics;
beforeAll(async () => {
  metrics = await reservePorts();
  home = await openHome((await sampleFolder(`[metrics]\nport = ${metrics.base}\n`)).folder);
  accounts = home.domain.accounts;
});
afterAll(() => Promise.all([home.close(), metrics.release()]));

const statusOf = (caller, callee) => home.ringBriefly(() => caller.call(callee));
const signIn = async (user) => (await home.api(ROUTES.signIn, { body: oldSignIn(user, signInKey) })).status;
async function accept(invitation) {
  const response = await home.api(ROUTES.accept, { body: { token: tokenIn(invitation), ...anyPassword() } });
  const old = { opaque_record: null, sign_in_hash: sha256(signInKey) };
  const user = invitation.address.split('@')[0];
  if (response.ok) await home.domain.db.updateTable('accounts').set(old).where('user', '=', user).execute();
  return response;
}
const scrape = async () => (await fetch(`http://127.0.0.1:${metrics.base}/metrics`)).text();

describe('users', () => {
  test('a disabled user is shut out as one who does not exist, and loses nothing', async () => {
    const [invitation, unused] = [await home.addUser(), await home.addUser()];
    const { user } = invitation;
    const browser = await (await accept(invitation)).json();
    const [phone, other] = [await home.registered({ user, mode: 'privasip1-aes' }), await home.registered()];
    const prepared = await phone.prepareCall(other);

    await accounts.disable(user);
    await accounts.disable(unused.user);
    expect((await phone.send(prepared).final()).status).toBe(403);
    expect(await statusOf(other, phone)).toBe(408);
    expect(await signIn(user)).toBe(403);
    expect((await home.api(ROUTES.tickets, { as: browser })).status).toBe(401);
    expect((await home.api(ROUTES.invitation, { body: { token: tokenIn(unused) } })).status).toBe(404);
    expect((await accept(unused)).status).toBe(404);
    expect(await accounts.list()).toContainEqual({
      address: invitation.address,
      state: 'disabled',
      devices: 2,
    });
    expect(await home.domain.devices.list(user)).toHaveLength(2);

    await accounts.enable(user);
    await accounts.enable(unused.user);
    expect((await talk(other, phone)).answer.status).toBe(200);
    expect(await signIn(user)).toBe(200);
    expect((await accept(unused)).status).toBe(200);
  });

  test("disabling or removing a user ends their calls, and nobody else's", async () => {
    const phones = await Promise.all(Array.from({ length: 10 }, () => home.registered()));
    const [disabled, a, b, removed, c, ringing, d, e, forgiven, f] = phones;
    await accounts.disable(forgiven.user);
    await accounts.enable(forgiven.user);
    await connect(disabled, a);
    await connect(b, removed);
    const unanswered = await c.call(ringing);
    const invite = await ringing.receive('INVITE');
    ringing.respond(invite, 180);
    await unanswered.ringing();
    const others = [await connect(d, e), await connect(forgiven, f)];

    await Promise.all([
      accounts.disable(disabled.user),
      accounts.remove(removed.user),
      accounts.disable(ringing.user),
    ]);
    for (const phone of [disabled, a, b, removed]) phone.respond(await phone.receive('BYE'), 200);
    ringing.respond(await ringing.receive('CANCEL'), 200);
    ringing.respond(invite, 487);
    unanswered.cancel();
    expect((await unanswered.final()).status).toBe(487);
    for (const [i, [caller, callee]] of [
      [d, e],
      [forgiven, f],
    ].entries()) {
      expect((await caller.inDialog(others[i].answer, 'BYE').final()).status).toBe(200);
      callee.respond(await callee.receive('BYE'), 200);
    }
    await home.idle();
  });

  test('a device that signs out, or is pushed out, keeps no call beyond the reach of the operator', async () => {
    const [phone, other] = [await home.registered(), await home.registered()];
    await connect(phone, other);
    const [device] = await home.domain.devices.of(phone.user);
    await home.domain.devices.remove(device.id);
    for (const party of [phone, other]) party.respond(await party.receive('BYE'), 200);

    const invitation = await home.addUser();
    await accept(invitation);
    const [oldest] = await home.domain.devices.of(invitation.user);
    for (let browsers = 1; browsers <= 8; browsers++) await signIn(invitation.user);
    expect(await orderedHangUps(home.domain.db)).toContain(oldest.id);
    await home.idle();
  });

  test('a removed user is in no table, and a new one of that name inherits nothing', async () => {
    const invitation = await accounts.add('syme');
    await accept(invitation);
    const [phone, other] = [await home.registered({ user: 'syme' }), await home.phone()];
    expect(await accounts.remove(' Syme@minitrue.test')).toBe(invitation.address);
    for (const { name } of await listTables()) {
      expect(JSON.stringify(await home.domain.db.selectFrom(name).selectAll().execute())).not.toContain(
        'syme',
      );
    }
    await expect(accounts.remove('syme')).rejects.toMatchObject({ code: 'user_unknown' });

    await accounts.add('syme');
    expect(await statusOf(other, phone)).toBe(408);
    expect((await phone.register()).status).toBe(403);
    expect(await signIn('syme')).toBe(403);
  });

  test('accounts are added all or none', async () => {
    const before = await accounts.list();
    await expect(accounts.addAll(['ampleforth', 'tillotson', 'syme'])).rejects.toMatchObject({
      code: 'user_exists',
    });
    expect(await accounts.list()).toEqual(before);
  });
});

describe('the admin routes', () => {
  let token;
  const ask = (path, { bearer = token, type = 'application/json', body = undefined } = {}) =>
    fetch(home.url + path, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { authorization: `Bearer ${bearer}`, 'content-type': type },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
  const everyRoute = (bearer) =>
    Promise.all([
      ask(ADMIN_ROUTES.health, { bearer }),
      ask(ADMIN_ROUTES.users, { bearer }),
      ask(ADMIN_ROUTES.users, { bearer, body: { action: 'invite', user: 'intruder' } }),
      ask(ADMIN_ROUTES.import, { bearer, type: 'text/csv', body: 'user\nintruder' }),
    ]).then((answers) => answers.map(({ status }) => status));

  test('do not exist without a token, and take only the latest', async () => {
    expect(await everyRoute('')).toEqual([404, 404, 404, 404]);
    expect(await (await ask('/admin')).text()).toBe(await (await ask('/nothing')).text());
    const earlier = await makeAdminToken(home.domain.db);
    token = await makeAdminToken(home.domain.db);
    const { password } = (await home.phone()).credentials;
    for (const wrong of ['', earlier, password])
      expect(await everyRoute(wrong)).toEqual([403, 403, 403, 403]);
    expect(JSON.stringify(await accounts.list())).not.toContain('intruder');
  });

  test('change accounts, and say what is wrong by a code', async () => {
    const act = async (action, user = 'parsons') =>
      (await ask(ADMIN_ROUTES.users, { body: { action, user } })).json();
    const stateOf = async () =>
      (await (await ask(ADMIN_ROUTES.users)).json()).find(({ address }) => address.startsWith('parsons'))
        ?.state;
    const first = await act('invite');
    expect((await act('invite')).error).toBe('user_exists');
    expect((await act('invite', 'tom parsons')).error).toBe('bad_name');
    expect((await act('list')).error).toBe('bad_request');
    const second = await act('reset');
    expect([(await accept(first)).status, (await accept(second)).status]).toEqual([404, 200]);
    for (const [action, state] of [
      ['disable', 'disabled'],
      ['enable', 'active'],
      ['remove', undefined],
    ]) {
      expect(await act(action)).toEqual({ address: 'parsons@minitrue.test' });
      expect(await stateOf()).toBe(state);
    }

    const upload = async (body) => (await ask(ADMIN_ROUTES.import, { type: 'text/csv', body })).json();
    expect((await upload('user\nkatharine\nsyme\n')).faults).toEqual([{ code: 'user_exists', rows: [3] }]);
    expect((await upload('')).faults).toEqual([{ code: 'no_header', rows: [] }]);
    const { invitations, csv } = await upload('user\nkatharine\n');
    expect(csv).toContain(invitations[0].inviteUrl);
    const search = async (body) => (await ask(ADMIN_ROUTES.search, { body })).json();
    expect((await search({ search: 'katharine' })).matches).toBe(1);
    for (const page of [-1, 0.5, '1']) expect((await search({ page })).error).toBe('bad_request');
    expect(home.logs.join()).not.toMatch(/parsons|katharine|syme/);
  });

  test('show the same of a user who is in a call as of one who is offline', async () => {
    const [caller, callee] = [await home.phone(), await home.phone()];
    const offline = await (await ask(ADMIN_ROUTES.users)).text();
    await callee.register();
    const { answer } = await connect(caller, callee);
    expect(await (await ask(ADMIN_ROUTES.users)).text()).toBe(offline);
    const health = await (await ask(ADMIN_ROUTES.health)).json();
    expect(health).toMatchObject({ state: 'ready', calls: 1, recordDays: null });
    expect(JSON.stringify(health)).not.toMatch(/someone|127\.0\.0\.1/);
    await caller.inDialog(answer, 'BYE').final();
    callee.respond(await callee.receive('BYE'), 200);
  });

  test('are gone once the token is removed', async () => {
    await removeAdminToken(home.domain.db);
    expect((await ask(ADMIN_ROUTES.health)).status).toBe(404);
  });
});

test('metrics count calls under fixed labels, name nobody, and are not on the public port', async () => {
  const [caller, callee, offline] = [
    await home.phone({ mode: 'privasip2-ecies' }),
    await home.registered(),
    await home.phone(),
  ];
  await talk(caller, callee);
  expect(await statusOf(caller, offline)).toBe(408);
  await home.idle();
  const text = await scrape();
  for (const line of [
    'sotto_ready 1',
    'sotto_store_up 1',
    'sotto_calls 0',
    'sotto_admitted_calls_total{mode="privasip2-ecies",outcome="answered"} 1',
    'sotto_admitted_calls_total{mode="privasip2-ecies",outcome="unanswered"} 1',
  ]) {
    expect(text.split('\n')).toContain(line);
  }
  expect(text).toContain('sotto_sip_refusals_total{method="INVITE",status="408"}');
  expect(text).toMatch(/^process_cpu_seconds_total /m);
  expect(text).not.toMatch(/someone|127\.0\.0\.1|~|minitrue/);
  expect((await fetch(`${home.url}/metrics`)).status).toBe(404);
  expect(await home.domain.db.selectFrom('call_records').selectAll().execute()).toEqual([]);
});

test('a draining node refuses new calls, and waits for the others for a bounded time', async () => {
  const [caller, callee, late] = [await home.phone(), await home.registered(), await home.phone()];
  const { answer } = await connect(caller, callee);
  const prepared = await late.prepareCall(callee);

  home.domain.config.calls.drain_seconds = 0;
  await home.drain();
  expect(home.logs.at(-1)).toContain('The wait for calls to end is over');

  home.domain.config.calls.drain_seconds = 300;
  const drained = vi.fn();
  const draining = home.drain().then(drained);
  expect((await late.send(prepared).final()).status).toBe(503);
  expect((await fetch(`${home.url}/healthz`)).status).toBe(503);
  expect(await scrape()).toContain('sotto_draining 1');
  expect((await callee.register()).status).toBe(200);
  expect(drained).not.toHaveBeenCalled();

  await caller.inDialog(answer, 'BYE').final();
  await draining;
  await home.stop();
  await callee.receive('BYE');
});
