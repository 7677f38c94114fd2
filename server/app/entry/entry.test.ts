/** One entry for two homes, on real sockets. */

import { createDecipheriv, hkdfSync } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { ACCOUNT_ROUTES } from '../../../shared/api/account.ts';
import { ADMIN_ROUTES } from '../../../shared/api/admin.ts';
import { CHANNEL_PROTOCOL } from '../../../shared/api/entry.ts';
import { ROUTES } from '../../../shared/api/home.ts';
import { PUSH_ROUTE } from '../../../shared/api/push.ts';
import { ENTRY_LIMITS, RATE_LIMITS, UPLOAD_LIMITS } from '../../../shared/base/limits.ts';
import { GUEST_ROUTES } from '../../../shared/links/api.ts';
import { fetchJson } from '../../base/network/fetch-json.ts';
import { writeSecrets } from '../../base/secret-files.ts';
import { member } from '../../home/links/testing/people.ts';
import { RELAY_ROUTES } from '../../home/relay-plan/model.ts';
import { eventually, party, talk, unbuilt } from '../../relay/addon/testing/relays.ts';
import { overUdp } from '../../relay/client/turn-client.ts';
import { startHome } from '../../testing/home.ts';
import { talk as talkSip } from '../../testing/phone.ts';
import { diagnose } from '../doctor/index.ts';
import { problems, webServer } from '../doctor/testing/subjects.ts';
import { addHome, readState, removeHome } from './state.ts';
import { entryFor, statusOf } from './testing/entries.ts';

describe.skipIf(unbuilt)('an entry', async () => {
  if (unbuilt) return;
  const homes = await Promise.all(['minitrue.test', 'miniluv.test'].map((name) => startHome(name)));
  const [minitrue, miniluv] = homes;
  const entry = await entryFor(homes);
  afterAll(() => Promise.all([entry, ...homes].map((part) => part.close())));
  const deviceAt = async (home) => home.domain.devices.addPhone((await home.addUser()).user);
  const turnAt = (port) => overUdp({ host: '127.0.0.1', port });

  test('carries requests to each of its homes, and to no other', async () => {
    for (const home of homes) {
      const service = (await entry.channelTo(home).api('GET', ROUTES.service)).json();
      expect(service).toMatchObject({
        domain: home.name,
        entries: { origins: [entry.url], key: entry.pinned[home.name].key },
      });
    }
    expect(await statusOf(entry.socketTo('minipax.test'))).toBe(404);
    expect(await statusOf(new WebSocket(`${entry.url}/sip`, 'sip'))).toBe(400);
    expect((await fetch(entry.url + ROUTES.tickets, { method: 'POST' })).status).toBe(404);
  });

  test('carries a call both ways, and the home ends the registration with the channel', async () => {
    const channel = entry.channelTo(minitrue);
    const [inside, outside] = [
      await minitrue.registered({ transport: 'ws', channel }),
      await minitrue.registered(),
    ];
    const { answer } = await talkSip(inside, outside);
    expect(answer.get('Via')).toMatch(/received=ff[\da-f]{2}:/);
    await talkSip(outside, inside);
    expect(entry.seen()).toMatchObject([{ address: '127.0.0.1', home: minitrue.name }]);
    const { connections } = minitrue.stats();
    channel.close();
    await eventually(() =>
      expect([minitrue.stats().connections, entry.seen()]).toEqual([connections - 1, []]),
    );
  });

  test('is the access relay of those who come through it, and of nobody else', async () => {
    for (const home of homes) {
      const [as, json] = [await deviceAt(home), { domain: home.name }];
      const channel = entry.channelTo(home);
      await eventually(async () => {
        const { members } = await home.domain.relays.plan();
        for (const { reaches } of members) expect(reaches).toHaveLength(1);
      });
      const [through, ...others] = (await channel.api('POST', ROUTES.relays, { as, json })).json().access;
      expect([through.urls[0], others]).toEqual([`turn:127.0.0.1:${entry.ports.turn}?transport=udp`, []]);
      const { access } = await (await home.api(ROUTES.relays, { as, body: json })).json();
      expect(access.map(({ urls }) => urls[0])).toEqual([`turn:127.0.0.1:${home.ports.turn}?transport=udp`]);
      await talk(
        await party(turnAt(entry.ports.turn), through.call),
        await party(turnAt(home.ports.turn), access[0].call),
      );
    }
  });

  test("tells no home of another's relays", async () => {
    for (const { domain } of homes) {
      const { members } = await domain.relays.plan();
      expect(members.find(({ entry }) => entry).reaches).toEqual([members.find(({ entry }) => !entry).id]);
    }
  });

  test('passes the doctor', async () => {
    const ca = await readFile(`${entry.data}/ca.crt`, 'utf8');
    const findings = await diagnose(minitrue.domain, { ca, env: {}, resolve: async () => ['127.0.0.1'] });
    expect([...(await problems(findings, 'entries')), ...(await problems(findings, 'relays'))]).toEqual([]);
    expect(findings.filter(({ check }) => check === 'entries')).toHaveLength(4);
  });

  test('cannot tell from their credentials that two guests call the same link', async () => {
    const json = { alias: await (await member(minitrue)).link() };
    const [home] = (await readState(entry.data)).homes;
    const { secret } = await fetchJson(minitrue.url + RELAY_ROUTES.sync, home, {
      post: { version: 1, reaches: [] },
      bearer: home.password,
    });
    const key = Buffer.from(hkdfSync('sha256', secret, 'sotto relay v1 credential', 'grant', 16));
    async function grantOf(channel) {
      const answer = await vi.waitUntil(
        async () => (await channel.api('POST', GUEST_ROUTES.relays, { json })).json().access[0],
        { timeout: 20_000, interval: 500 },
      );
      const sealed = Buffer.from(answer.call.username.split(':')[1], 'base64url');
      return createDecipheriv('aes-128-gcm', key, sealed.subarray(0, 12)).update(sealed.subarray(12, -16));
    }
    const [one, other] = [entry.channelTo(minitrue), entry.channelTo(minitrue)];
    expect(await grantOf(one)).toEqual(await grantOf(one));
    expect(await grantOf(one)).not.toEqual(await grantOf(other));
  });

  test('a channel reaches neither the pages, the admin, push, roaming nor the routes of relays', async () => {
    const [{ api }, as] = [entry.channelTo(minitrue), await deviceAt(minitrue)];
    const refused = [
      ...['/', '/healthz/source', '/api/../healthz', ADMIN_ROUTES.users, PUSH_ROUTE].map((path) => [
        'GET',
        path,
      ]),
      ...[ROUTES.visit, RELAY_ROUTES.sync, RELAY_ROUTES.join].map((path) => ['POST', path]),
    ];
    for (const [method, path] of refused) expect((await api(method, path, { as })).status, path).toBe(404);
    expect((await api('POST', ROUTES.tickets, { as })).status).toBe(200);
    expect((await api('POST', ROUTES.tickets)).status).toBe(401);
  });

  test('a home takes channels only from its entries', async () => {
    const site = {
      address: '127.0.0.1',
      roles: [],
      ports: { turn: 1, link: 1, media: { first: 1, last: 1 } },
    };
    const [invitation, password] = [await miniluv.domain.relays.invite('middle', site, []), 'p'.repeat(43)];
    await miniluv.domain.relays.join({ invitation, publicKey: entry.pinned[minitrue.name].key, password });
    onTestFinished(() => miniluv.domain.relays.remove('middle'));
    const passwords = (await readState(entry.data)).homes.map((home) => home.password);
    const statuses = ['', password, ...passwords].map((one) =>
      statusOf(
        new WebSocket(`${miniluv.url}/sip?channel`, CHANNEL_PROTOCOL, {
          headers: { authorization: `Bearer ${one}` },
        }),
      ),
    );
    expect(await Promise.all(statuses)).toEqual([403, 403, 403, 101]);
  });

  test('a channel counts as a source of its own', async () => {
    const [one, other] = [entry.channelTo(minitrue), entry.channelTo(minitrue)];
    const guess = async ({ api }) =>
      (await api('POST', ACCOUNT_ROUTES.login, { json: { user: 'smith', request: 'A' } })).status;
    for (let i = 0; i < RATE_LIMITS.passwords; i++) expect(await guess(one)).not.toBe(429);
    expect(await guess(one)).toBe(429);
    expect(await guess(other)).not.toBe(429);
  });

  test('a body that is too large for its route keeps no place, and one beyond all routes closes the channel', async () => {
    const channel = entry.channelTo(minitrue);
    const post = (length) => channel.api('POST', ACCOUNT_ROUTES.recover, { bytes: new Uint8Array(length) });
    for (let i = 0; i <= UPLOAD_LIMITS.source; i++) expect((await post(400_000)).status).toBe(413);
    expect(await post(ENTRY_LIMITS.requestBytes + 40_000)).toBeUndefined();
  });

  test('what is no handshake closes the channel, and is not logged', async () => {
    const lines = minitrue.logs.length;
    for (const garbage of [
      Buffer.alloc(65),
      Buffer.alloc(65).fill(1, 0, 1),
      Buffer.alloc(20_000),
      'INVITE',
    ]) {
      const socket = entry.socketTo(minitrue.name).on('message', () => expect.unreachable());
      await once(socket, 'open');
      socket.send(garbage);
      await once(socket, 'close');
    }
    expect(minitrue.logs.slice(lines)).toEqual([]);
  });

  test("passes on no header of the browser, and none of the home's, nor its redirect", async () => {
    const heard = [];
    const elsewhere = await webServer((_, response) => response.end(String(heard.push('redirected'))));
    let answer = `302 Found\r\nLocation: ${elsewhere}/\r\nContent-Length: 0`;
    const url = await webServer(({ url, headers, socket }, response) => {
      if (url !== '/sip?channel') return response.writeHead(503).end();
      heard.push(headers);
      socket.write(`HTTP/1.1 ${answer}\r\nSet-Cookie: a=b\r\nAlt-Svc: h2="minipax.test:443"\r\n\r\n`);
    });
    const state = await readState(entry.data);
    const added = { ...state.homes[0], domain: 'minipax.test', url, joinedBy: 'x' };
    await writeSecrets(`${entry.data}/entry.json`, { ...state, homes: [...state.homes, added] });
    onTestFinished(() => removeHome(entry.data, 'minipax.test'));
    await eventually(() => expect(entry.homes()).toContain('minipax.test'));

    const headers = {
      'user-agent': 'Firefox',
      'accept-language': 'fa',
      cookie: 'c=d',
      'x-forwarded-for': '192.0.2.9',
    };
    expect(await statusOf(entry.socketTo('minipax.test', { headers }))).toBe(502);
    answer = '101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket';
    const socket = entry.socketTo('minipax.test', { headers });
    onTestFinished(() => socket.terminate());
    const [response] = await once(socket, 'upgrade');
    const own = ['connection', 'upgrade', 'sec-websocket-protocol'];
    expect(Object.keys(response.headers).sort()).toEqual([...own, 'sec-websocket-accept'].sort());
    const sent = [...own, 'authorization', 'host', 'sec-websocket-key', 'sec-websocket-version'].sort();
    expect(heard.map((one) => Object.keys(one).sort())).toEqual([sent, sent]);
  });

  test('limits the channels of each address, and of no other', async () => {
    const reach = { host: '127.0.0.1', bind: '127.0.0.1' };
    const hosting = { public: reach, proxy: { trusted: ['127.0.0.1'] } };
    const home = await startHome('minipax.test');
    const limited = await entryFor([home], hosting);
    onTestFinished(() => Promise.all([limited.close(), home.close()]));
    const from = (address) =>
      statusOf(limited.socketTo(home.name, { headers: { 'x-forwarded-for': address } }));
    const statuses = await Promise.all(
      Array.from({ length: ENTRY_LIMITS.channelsOfSource }, () => from('192.0.2.1')),
    );
    expect(new Set(statuses)).toEqual(new Set([101]));
    expect([await from('192.0.2.1'), await from('192.0.2.2')]).toEqual([429, 101]);
    expect(limited.logs.join() + home.logs.join()).not.toContain('192.0.2.');

    const examine = () =>
      problems(diagnose(home.domain, { env: {}, resolve: async () => ['127.0.0.1'] }), 'entries');
    await removeHome(limited.data, home.name);
    await eventually(() => expect(limited.seen()).toEqual([]));
    expect(await examine()).toEqual(['fault entry_unlisted']);
  });

  test('a home that removes it closes its channels, and a new token brings it back', async () => {
    const channel = entry.channelTo(miniluv);
    expect(await channel.opened).toBe(true);
    await miniluv.domain.relays.remove('porch');
    await eventually(() => expect(channel.closed.aborted).toBe(true));
    expect(await entry.channelTo(miniluv).opened).toBe(false);
    expect(await entry.channelTo(minitrue).opened).toBe(true);

    const token = await entry.add(miniluv);
    await vi.waitFor(async () => expect(await entry.channelTo(miniluv).opened).toBe(true), {
      timeout: 10_000,
      interval: 200,
    });
    expect(await addHome(entry.data, token)).toMatchObject({ domain: miniluv.name });
    await removeHome(entry.data, miniluv.name);
    expect(await addHome(entry.data, token)).toBeUndefined();
  });
});
