/** Homes, their relays and TURN clients, on real sockets. */

import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ROUTES } from '../../shared/api/home.ts';
import { RELAY_LIMITS } from '../../shared/base/limits.ts';
import { signJson } from '../../shared/base/signatures.ts';
import { now } from '../base/clock.ts';
import { createLog } from '../base/log.ts';
import { importSigningKey } from '../home/keys/keys-file.ts';
import { RELAY_ROUTES } from '../home/relay-plan/model.ts';
import { federate, startHome } from '../testing/home.ts';
import { generateRelayKey } from './addon/relay.ts';
import { eventually, party, talk, udpSocket, unbuilt } from './addon/testing/relays.ts';
import { overUdp } from './client/turn-client.ts';
import { startStandalone } from './standalone.ts';
import { formatToken, homeOf } from './token.ts';

async function open(name: string) {
  const home = await startHome(name);
  onTestFinished(home.close);
  const { user } = await home.addUser();
  const as = await home.domain.devices.addPhone(user);
  const ask = (body: object) => home.api(ROUTES.relays, { as, body });
  return { ...home, user, ask, grant: async (body: object) => (await (await ask(body)).json()).access };
}

function through({ urls, call }) {
  const [, host, port] = /^turn:(.*):(\d+)/.exec(urls[0]);
  return party(overUdp({ host, port: Number(port) }), call);
}

/** Each test's relays use the ports 10 to 29 of their home's block. */
async function invite(home, name: string, roles: string[], offset: number) {
  const base = home.ports.http + offset;
  const site = {
    address: '127.0.0.1',
    roles,
    ports: { turn: base, link: base + 1, media: { first: base + 2, last: base + 4 } },
  };
  return formatToken({
    home: await homeOf(home.domain),
    invitation: await home.domain.relays.invite(name, site),
  });
}

async function run(token: string | undefined, folder?: string) {
  const data = folder ?? (await mkdtemp(join(tmpdir(), 'sotto-')));
  if (!folder) onTestFinished(() => rm(data, { recursive: true }));
  const relay = await startStandalone({ data, join: token, log: createLog({ write() {} }) });
  onTestFinished(relay.close);
  return { ...relay, data };
}

const accessOf = (home, domain: string, path: string) =>
  eventually(async () => {
    const relay = (await home.grant({ domain })).find((each) => each.path === path);
    expect(relay).toBeDefined();
    return relay;
  });

describe.skipIf(unbuilt)('with the addon', { timeout: 60_000 }, () => {
  test('credentials name no user, differ for each call, and are for devices only', async () => {
    const home = await open('a.test');
    const [[one], [two]] = [await home.grant({ domain: 'a.test' }), await home.grant({ domain: 'a.test' })];
    const { turn, turns } = home.ports;
    expect(one.urls).toEqual([
      `turn:127.0.0.1:${turn}?transport=udp`,
      `turn:127.0.0.1:${turn}?transport=tcp`,
      `turns:127.0.0.1:${turns}?transport=tcp`,
    ]);
    expect(one.path).toBe('single');
    expect(JSON.stringify(one)).not.toContain(home.user);
    expect(one.call.username).not.toBe(two.call.username);
    expect(Number.parseInt(one.call.username, 10)).toBeLessThanOrEqual(now() + 120);
    expect((await home.api(ROUTES.relays, { body: { domain: 'a.test' } })).status).toBe(401);
    expect((await home.ask({ domain: 7 })).status).toBe(400);
  });

  test("whoever holds all of an exit's ports gives way to another user", async () => {
    const home = await open('a.test');
    const exit = await run(await invite(home, 'exit', ['exit'], 10));
    await accessOf(home, 'a.test', 'pair');
    const as = await home.domain.devices.addPhone((await home.addUser()).user);
    for (let i = 0; i < 4; i++) await through((await home.grant({ domain: 'a.test' }))[0]);
    expect(exit.stats().gauges.outsidePorts).toBe(3);
    const { access } = await (await home.api(ROUTES.relays, { as, body: { domain: 'a.test' } })).json();
    expect((await through(access[0])).relayed.port).toBeGreaterThan(home.ports.http + 10);
  });

  test('a callee at the same exit takes no port there', async () => {
    const home = await open('a.test');
    const caller = await through((await home.grant({ domain: 'a.test' }))[0]);
    const offered = { address: caller.relayed.host, port: caller.relayed.port };
    const callee = await through((await home.grant({ domain: 'a.test', offered }))[0]);
    const { first, last } = home.ports.media;
    expect([caller, callee].map(({ relayed }) => relayed.port >= first && relayed.port <= last)).toEqual([
      true,
      false,
    ]);
    await talk(caller, callee);
  });

  test('two domains talk through an exit each, once they are peers', async () => {
    const [a, b] = await Promise.all([open('a.test'), open('b.test')]);
    const stranger = await udpSocket();
    const early = await through((await a.grant({ domain: 'b.test' }))[0]);
    await early.bind(stranger.at);
    early.send(Buffer.from('refused'));

    await federate(a, b);
    const [caller, callee] = [await a.grant({ domain: 'b.test' }), await b.grant({ domain: 'a.test' })];
    await talk(await through(caller[0]), await through(callee[0]));
    expect(stranger.heard).toEqual([]);
  });

  test('a desk phone on a private address is reached once the operator lists it', async () => {
    const home = await open('a.test');
    home.domain.config.relay.permitted_peers = ['127.0.0.0/8'];
    await home.restart();
    const [phone, browser] = [await udpSocket(), await through((await home.grant({ domain: 'a.test' }))[0])];
    await browser.bind(phone.at);
    browser.send(Buffer.from('hello'));
    phone.send('who is it', browser.relayed.port, browser.relayed.host);
    await eventually(() => expect([phone.heard, browser.heard].map(String)).toEqual(['hello', 'who is it']));
  });

  test('a token works once and for an hour', async () => {
    const home = await open('a.test');
    const token = await invite(home, 'paris', ['access'], 10);
    const relay = await run(token);
    expect((await stat(join(relay.data, 'relay.json'))).mode & 0o077).toBe(0);
    await expect(run(token)).rejects.toThrow('used or expired');
    await expect(run(token.slice(0, -9))).rejects.toThrow('not a whole token');
    await relay.close();
    await run(token, relay.data);

    const late = await invite(home, 'rome', [], 15);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + (RELAY_LIMITS.tokenSeconds + 1) * 1000 });
    onTestFinished(() => void vi.useRealTimers());
    await expect(run(late)).rejects.toThrow('used or expired');
  });

  test('a relay gives its token to no server but the home that the token names', async () => {
    const [a, b] = await Promise.all([open('a.test'), open('b.test')]);
    const [prefix, secret, url] = (await invite(a, 'paris', ['access'], 10)).split('.');
    const otherCa = (await invite(b, 'paris', ['access'], 10)).split('.')[3];
    await expect(run([prefix, secret, url, otherCa].join('.'))).rejects.toThrow('does not answer');
    expect((await a.domain.relays.plan()).members).toHaveLength(1);
  });

  test('relays follow changes, start and carry calls while their home is down, and stop when removed', async () => {
    const home = await open('a.test');
    const exit = await run(await invite(home, 'exit', ['exit'], 10));
    await accessOf(home, 'a.test', 'pair');
    const paris = await run(await invite(home, 'paris', ['access'], 15));
    await eventually(async () => expect(await home.grant({ domain: 'a.test' })).toHaveLength(2));
    expect(await home.grant({ domain: 'a.test' })).not.toContainEqual(
      expect.objectContaining({ path: 'single' }),
    );
    const offered = { address: '127.0.0.1', port: home.ports.http + 12 };
    const logins = [];
    for (const side of [{}, { offered }]) logins.push((await home.grant({ domain: 'a.test', ...side }))[1]);

    await home.stop();
    await exit.close();
    const restarted = await run(undefined, exit.data);
    await eventually(() => expect(paris.stats().paths).toHaveProperty(restarted.id));
    await eventually(() => expect(restarted.stats().paths).toHaveProperty(paris.id));
    await talk(await through(logins[0]), await through(logins[1]));

    await home.restart();
    await home.domain.relays.remove('paris');
    await paris.removed;
    await eventually(() => expect(restarted.stats().paths).not.toHaveProperty(paris.id));
  });

  test("the document names the exits, and no relay that is only a user's way in", async () => {
    const home = await open('a.test');
    const exits = async () => (await (await fetch(`${home.url}/.well-known/sotto.json`)).json()).exits;
    expect(await exits()).toEqual(['127.0.0.1']);
    home.domain.config.relay.roles = ['access'];
    await home.restart();
    expect(await exits()).toEqual([]);
    expect(await home.grant({ domain: 'a.test' })).toEqual([]);
  });

  test('an exit is shared only while both operators agree', async () => {
    const [a, b, c] = await Promise.all([open('a.test'), open('b.test'), open('c.test')]);
    await Promise.all([federate(a, b), federate(a, c)]);
    const askAs = async (signer, from: string, claim = {}) => {
      const key = await importSigningKey(signer.domain.keys);
      const proof = await signJson('sotto-relay-offer', { to: 'a.test', at: now(), ...claim }, key);
      return (await a.api(RELAY_ROUTES.offer, { body: { version: 1, from, proof } })).status;
    };
    expect(await askAs(b, 'b.test')).toBe(404);
    await a.domain.relays.share('b.test', { exit: 'home' });
    expect(await askAs(b, 'b.test')).toBe(200);
    const refused = [askAs(c, 'c.test'), askAs(c, 'b.test'), askAs(b, 'b.test', { to: 'c.test' })];
    expect(await Promise.all(refused)).toEqual([404, 404, 404]);
    // A wrong clock must not look like the end of the share.
    expect(await askAs(b, 'b.test', { at: 0 })).toBe(502);
    expect(await b.grant({ domain: 'a.test' })).toMatchObject([{ path: 'single' }]);

    await b.domain.relays.share('a.test', { through: ['home'] });
    const borrowed = await through(await accessOf(b, 'a.test', 'pair'));
    expect(borrowed.relayed.port).toBeGreaterThanOrEqual(a.ports.media.first);
    expect(borrowed.relayed.port).toBeLessThanOrEqual(a.ports.media.last);
    await talk(borrowed, await through(await accessOf(a, 'b.test', 'single')));

    await a.domain.relays.unshare('b.test');
    await eventually(async () => expect((await b.domain.relays.plan()).shares[0].theirs).toBeUndefined());
    await accessOf(b, 'a.test', 'single');
  });

  test("a domain cannot take over another's relay by naming its key", async () => {
    const { relays } = (await open('a.test')).domain;
    const { publicKey } = generateRelayKey();
    const lending = (host: string) => ({
      version: 1 as const,
      longestPath: 4,
      exit: { publicKey, address: { host, port: 9 }, media: { first: 2000, last: 2001 } },
    });
    await relays.share('b.test', { through: ['home'] });
    await relays.share('c.test', { through: ['home'] });
    await relays.hear('c.test', lending('127.0.0.3'));
    await expect(relays.hear('b.test', lending('127.0.0.2'))).rejects.toMatchObject({ code: 'relay_taken' });
  });

  test('an access relay that is no exit tells nobody its address', async () => {
    const home = await open('a.test');
    await run(await invite(home, 'paris', ['access'], 10));
    const { urls, probe } = await accessOf(home, 'a.test', 'pair');
    expect((await through({ urls, call: probe })).relayed.host).toBe('192.0.2.0');
  });
});

test('a domain whose relay is switched off says so, and grants nothing', async () => {
  const home = await open('a.test');
  home.domain.config.relay.embedded = false;
  await home.restart();
  expect(home.logs.join('')).toContain('This domain has no relay');
  expect(await home.grant({ domain: 'a.test' })).toEqual([]);
});

test('a device gets 30 grants a minute', async () => {
  const home = await open('a.test');
  home.domain.config.public = { host: '127.0.0.1', bind: '127.0.0.1' };
  await home.restart();
  const statuses = [];
  for (let i = 0; i < 31; i++) statuses.push((await home.ask({ domain: 'a.test' })).status);
  expect(statuses).toEqual([...Array(30).fill(200), 429]);
});
