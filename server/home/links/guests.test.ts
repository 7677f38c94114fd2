import { subscribe } from 'node:diagnostics_channel';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { GUEST_ROUTES, LINK_HEADER, LINK_ROUTES } from '../../../shared/links/api.ts';
import { openNotice } from '../../../shared/links/notice.ts';
import { digestSecret } from '../../../shared/sip/digest.ts';
import { LOOKUP_TYPE } from '../../../shared/sip/headers.ts';
import { sha256 } from '../../base/hashes.ts';
import { party } from '../../relay/addon/testing/relays.ts';
import { overUdp } from '../../relay/client/turn-client.ts';
import { startHome } from '../../testing/home.ts';
import { sdp } from '../../testing/phone.ts';
import { guest, member } from './testing/people.ts';

const routes = [];
let home;
let owner;
let browser;
let alias;

beforeAll(async () => {
  subscribe('fastify.initialization', ({ fastify }) =>
    fastify.addHook('onRoute', (route) => void routes.push(route)),
  );
  home = await startHome('minitrue.test');
  owner = await member(home);
  browser = await owner.browser();
  alias = await owner.link();
});
afterEach(() => vi.useRealTimers());
afterAll(() => home.close());

const statusOf = async (call) => (await (await call).final()).status;
const later = (seconds) => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + seconds * 1000 });

test("a guest rings the owner's browsers, which alone can tell by which link, and learns no name", async () => {
  const desk = await home.registered({ user: owner.user });
  const caller = await guest(home, alias);
  const call = await caller.dial();
  const invite = await browser.receive('INVITE');
  const { username, realm, password } = browser.credentials;
  const notice = await openNotice(
    invite.get(LINK_HEADER),
    digestSecret(sha256, username, realm, password),
    invite.body,
  );
  expect(notice).toEqual({ alias, line: null });

  browser.respond(invite, 200, sdp('answer'), { 'P-Asserted-Identity': `<sip:${owner.user}@${realm}>` });
  const answer = await call.final();
  expect(answer.status).toBe(200);
  for (const method of ['INFO', 'MESSAGE', 'NOTIFY', 'REFER', 'UPDATE']) {
    expect(await statusOf(caller.inDialog(answer, method)), method).toBe(405);
  }
  await caller.inDialog(answer, 'BYE').final();
  browser.respond(await browser.receive('BYE'), 200);

  expect(desk.rings()).toBe(0);
  const wire = [...caller.seen, ...browser.seen].map(({ text }) => text).join() + home.logs;
  for (const secret of [owner.user, alias]) expect(wire).not.toContain(secret);
  expect(invite.text).not.toContain(caller.pass.username);
});

test('a pass calls no user, no other link and no other domain, and no user calls an alias', async () => {
  const foreigner = { home: { name: 'miniluv.test' } };
  const rings = browser.rings();
  const fresh = () => guest(home, alias);

  expect(await statusOf((await fresh()).dial(owner.user))).toBe(480);
  expect(await statusOf((await fresh()).dial(await owner.link()))).toBe(480);
  for (const callee of [foreigner, { home, user: alias, clear: true }, { ...owner, clear: true }]) {
    const caller = await fresh();
    const uri = `sip:${callee.clear ? callee.user : '~x'}@${callee.home.name}`;
    const headers = { ...caller.own.headers, To: `<${uri}>`, 'Call-ID': caller.pass.username };
    expect(await statusOf(caller.send({ method: 'INVITE', uri, body: sdp(), headers }))).toBe(403);
  }
  // As one of the home's own devices.
  const caller = await fresh();
  expect(await statusOf(caller.call(owner, { from: caller.pass.username }))).toBe(403);
  const user = await home.phone({ mode: 'privasip2-ecies' });
  expect(await home.ringBriefly(() => user.call({ home, user: alias }))).toBe(408);
  expect(browser.rings()).toBe(rings);
});

test.each([
  ['REGISTER', 403],
  ['MESSAGE', 403],
  ['INFO', 481],
  ['NOTIFY', 405],
  ['PUBLISH', 405],
  ['REFER', 405],
  ['SUBSCRIBE', 405],
  ['BYE', 481],
  ['PRACK', 481],
  ['UPDATE', 481],
  // The same for everyone and every address.
  ['OPTIONS', 200],
])("a guest's %s gets %i", async (method, status) => {
  const caller = await guest(home, alias);
  const { uri, headers } = await caller.prepareCall({ home, user: alias }, caller.own);
  const all = { ...headers, 'Content-Type': LOOKUP_TYPE, Event: 'presence' };
  expect(await statusOf(caller.send({ method, uri, body: 'question', headers: all }))).toBe(status);
});

test("a pass registers nothing under the home's domain either", async () => {
  const caller = await guest(home, alias);
  expect((await caller.register({ from: caller.pass.username })).status).toBe(403);
});

test('a personal link rings out alike, whether its owner is away, offline, busy or disabled', async () => {
  const owners = [await member(home), await member(home), await member(home), await member(home)];
  const [away, , busy, disabled] = owners;
  const aliases = await Promise.all(owners.map((one) => one.link()));
  for (const [tab, status] of [
    [await away.browser(), 180],
    [await busy.browser(), 486],
  ]) {
    void tab.receive('INVITE').then((invite) => tab.respond(invite, status));
  }
  await home.domain.accounts.disable(disabled.user);
  const seen = [];
  for (const one of aliases) {
    const caller = await guest(home, one);
    expect(await home.ringBriefly(caller.dial)).toBe(408);
    seen.push(caller.seen.slice(-2).map(({ status, text }) => [status, text.length]));
  }
  expect(seen).toEqual(Array(4).fill([[180, seen[0][0][1]], seen[0][1]]));
});

test('a pass needs its password, works once, and expires', async () => {
  const offline = await (await member(home)).link();
  const caller = await guest(home, offline);
  expect(await statusOf(caller.dial(offline, { password: 'wrong' }))).toBe(403);
  expect([await home.ringBriefly(caller.dial), await statusOf(caller.dial())]).toEqual([408, 403]);
  const late = await guest(home, offline);
  later(CALL_LIMITS.guestPassSeconds);
  expect(await statusOf(late.dial())).toBe(403);
});

test('on every HTTP route, a pass gets what a stranger gets', async () => {
  const { pass } = await guest(home, alias);
  const seen = new Map();
  for (const { method: methods, url } of routes.filter(({ url }) => !url.includes('*'))) {
    for (const method of [methods].flat()) {
      const path = url.replace(/:\w+/g, home.name);
      const body = ['GET', 'HEAD'].includes(method) ? undefined : { alias, paused: true };
      const [stranger, holder] = await Promise.all(
        [undefined, pass].map((as) => home.api(path, { method, body, as })),
      );
      expect(holder.status, `${method} ${url}`).toBe(stranger.status);
      seen.set(url, holder.status);
    }
  }
  for (const url of [...Object.values(LINK_ROUTES), '/api/v1/relays', '/api/v1/vault']) {
    expect(seen.get(url), url).toBe(401);
  }
});

test('revoked, expired, paused and unknown links look alike, and a pass from before gets 480', async () => {
  const [revoked, expired, paused] = [
    await owner.link(),
    await owner.link({ seconds: 5 }),
    await owner.link(),
  ];
  const early = await Promise.all([revoked, expired, paused].map((one) => guest(home, one)));
  const rings = browser.rings();
  await owner.ask(LINK_ROUTES.revoke, { alias: revoked });
  await owner.ask(LINK_ROUTES.pause, { alias: paused, paused: true });
  later(5);

  const answers = new Set();
  for (const route of [GUEST_ROUTES.card, GUEST_ROUTES.pass, GUEST_ROUTES.relays]) {
    for (const one of [revoked, expired, paused, 'f'.repeat(32)]) {
      const response = await home.api(route, { body: { alias: one } });
      answers.add(`${response.status} ${[...response.headers.keys()]} ${await response.text()}`);
    }
  }
  expect([...answers]).toEqual([expect.stringMatching(/^404 .*link_unknown/)]);
  for (const caller of early) expect(await statusOf(caller.dial())).toBe(480);
  expect(browser.rings()).toBe(rings);

  await owner.ask(LINK_ROUTES.pause, { alias: paused, paused: false });
  expect((await home.api(GUEST_ROUTES.card, { body: { alias: paused } })).status).toBe(200);
});

test("a guest's TURN credentials reach nothing beyond the exit", async (context) => {
  const [device] = (await (await owner.ask('/api/v1/relays', { domain: home.name })).json()).access;
  context.skip(!device, 'the native addon is not built, so there is no relay');
  const [guest] = (await (await home.api(GUEST_ROUTES.relays, { body: { alias } })).json()).access;
  const { turn, media } = home.ports;
  async function hasRealPort({ call }) {
    const { port } = (await party(overUdp({ host: '127.0.0.1', port: turn }), call)).relayed;
    return port >= media.first && port <= media.last;
  }
  expect([await hasRealPort(device), await hasRealPort(guest)]).toEqual([true, false]);
});
