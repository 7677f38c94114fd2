/** PrivaSIP's figure 1: Smith of minitrue is at minipax, and O'Brien is at miniluv. */

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import WebSocket from 'ws';
import { decodeClaim } from '../../../shared/sealed-id/format.ts';
import { sendAuthenticated } from '../../../web/phone/sip/digest.ts';
import { now } from '../../base/clock.ts';
import { openKeyring } from '../../home/keys/keyring.ts';
import { headerValue, parseMessage } from '../../sip/edge/index.ts';
import { federate, startHome } from '../../testing/home.ts';
import { decline, sdp, sealFor, targetFor } from '../../testing/phone.ts';

let home;
let visited;
let far;
let smith;
let guest;
/** By domain, what came of each sealed ID that it tried to open. */
const opened = {};

async function watched(name, settings = '') {
  const domain = await startHome(name, settings);
  const { opener } = await openKeyring(domain.domain);
  opened[name] = [];
  async function open(...parameters) {
    const plaintext = await opener.open(...parameters);
    opened[name].push(plaintext && (decodeClaim(plaintext, now())?.user ?? 'a target'));
    return plaintext;
  }
  await domain.restart({ opener: { ...opener, open } });
  return domain;
}

async function deviceAt({ domain }, user) {
  await domain.accounts.add(user);
  return domain.devices.addPhone(user);
}

beforeAll(async () => {
  [home, visited, far] = await Promise.all([
    watched('minitrue.test'),
    watched('minipax.test', '[roaming]\nvisitors = true\n'),
    startHome('miniluv.test'),
  ]);
  await Promise.all([federate(home, visited), federate(home, far)]);
  [smith, guest] = [await deviceAt(home, 'smith'), await deviceAt(visited, 'guest17')];
});
afterAll(async () => {
  expect(visited.logs.join()).not.toMatch(/smith|guest17|"level":50/);
  await Promise.all([home, visited, far].map((domain) => domain.close()));
});

const socketTo = ({ ports }) => new WebSocket(`ws://127.0.0.1:${ports.http}/sip?visit`, 'sip');

/** The client's own Digest code on a socket to the proxy. `passed` is all that the proxy can read. */
async function roam({ sealed = true, credentials = guest, realm = home.name } = {}) {
  const socket = socketTo(visited);
  const [passed, received] = [[], []];
  socket.on(
    'message',
    (bytes) => passed.push(`${bytes}`) && received.push({ ...parseMessage(bytes), data: `${bytes}` }),
  );
  await once(socket, 'open');
  const write = (lines, body = '') => {
    passed.push([...lines, `Content-Length: ${Buffer.byteLength(body)}`, '', body].join('\r\n'));
    socket.send(passed.at(-1));
  };
  const next = (matches) => vi.waitUntil(() => received.find(matches), { timeout: 10_000, interval: 5 });
  const contact = 'Contact: <sip:sotto@sotto.invalid;transport=ws>';

  async function request(method, uri, body = '') {
    const username = sealed ? await sealFor(home, 'ecies', { user: 'smith' }) : 'smith';
    const [self, callId] = [`<sip:${username}@${realm}>`, randomUUID()];
    const visit = { credentials, username: () => sealFor(visited, 'ecies', { user: credentials.username }) };
    const statuses = [];
    await sendAuthenticated(
      { method, uri, username },
      { ...smith, visit },
      async ({ cseq, extraHeaders }) => {
        const head = (verb, to) => [
          `${verb} ${uri} SIP/2.0`,
          `Via: SIP/2.0/WS sotto.invalid;branch=z9hG4bK${callId}${cseq}`,
          ...[`From: ${self};tag=1`, `To: ${to}`, `Call-ID: ${callId}`, `CSeq: ${cseq} ${verb}`, contact],
        ];
        write(
          [...head(method, body ? `<${uri}>` : self), 'Content-Type: application/sdp', ...extraHeaders],
          body,
        );
        const final = await next((m) => m.callId === callId && m.cseq === cseq && m.status >= 200);
        if (body) write(head('ACK', headerValue(final.headers, 'To')));
        statuses.push(final.status);
        return { statusCode: final.status, data: final.data };
      },
    );
    return statuses;
  }
  return { socket, passed, write, next, request, register: () => request('REGISTER', `sip:${realm}`) };
}

/** Registers, calls O'Brien, and is called by him. Each callee declines. */
async function bothWays(sealed) {
  const [phone, obrien] = [await roam({ sealed }), await far.registered({ mode: 'privasip2-ecies' })];
  expect(await phone.register()).toEqual([407, 401, 200]);

  const body = sdp();
  const outgoing = phone.request('INVITE', `sip:${await targetFor(obrien, body)}@${far.name}`, body);
  await decline(obrien);
  expect(await outgoing).toEqual([407, 407, 603]);

  const incoming = await obrien.call({ home, user: 'smith' });
  const { headers } = await phone.next(({ method, status }) => method === 'INVITE' && !status);
  const copied = ['Via', 'From', 'To', 'Call-ID', 'CSeq'].map(
    (name) => `${name}: ${headerValue(headers, name)}`,
  );
  for (const status of ['180 Ringing', '603 Decline']) phone.write([`SIP/2.0 ${status}`, ...copied]);
  expect((await incoming.final()).status).toBe(603);
  phone.socket.terminate();
  return phone.passed.join('\n');
}

test('calls go both ways, each realm opens only its own username, and the proxy reads no ID', async () => {
  expect(await bothWays(true)).not.toMatch(/smith|guest17|someone/);
  expect(new Set(opened[visited.name])).toEqual(new Set(['guest17']));
  expect(new Set(opened[home.name])).toEqual(new Set(['smith', 'a target']));
});

test('the same search finds the home ID when it is not sealed', async () => {
  expect(await bothWays(false)).toMatch(/smith/);
});

test.each([
  ['a wrong secret', () => ({ credentials: { ...guest, password: 'wrong' } }), 'visit_refused'],
  ["the home's credentials", () => ({ credentials: { ...smith, realm: visited.name } }), 'visit_refused'],
  ['a home that is no Sotto domain', () => ({ realm: 'nowhere.test' }), 'visit_unreachable'],
])('%s is refused at the proxy, and the home hears nothing', async (_, options, code) => {
  const before = opened[home.name].length;
  const phone = await roam(options());
  await expect(phone.register()).rejects.toMatchObject({ code });
  expect(opened[home.name]).toHaveLength(before);
  phone.socket.terminate();
});

test('a domain takes no visitors unless its operator says so', async () => {
  expect((await once(socketTo(far), 'error'))[0].message).toContain('403');
});

test("a device's pass leads to the visited proxy alone, and the page may connect to none", async () => {
  const ask = (domain, as = smith) => home.api('/api/v1/visit', { as, body: { domain } });
  const present = ({ pass }) => fetch(`${home.url}/api/v1/visit?pass=${pass}`);
  const given = await (await ask(visited.name)).json();
  expect(await (await present(given)).json()).toEqual({
    url: `ws://127.0.0.1:${visited.ports.http}/sip?visit`,
  });
  expect((await fetch(home.url)).headers.get('content-security-policy')).not.toContain('ws:');
  expect(given.pass).not.toContain('smith');

  const refused = [
    await ask(visited.name, guest),
    await ask('nowhere.test'),
    await ask(home.name),
    await ask('a b'),
  ];
  expect(refused.map(({ status }) => status)).toEqual([401, 502, 400, 400]);
  const foreign = await (
    await visited.api('/api/v1/visit', { as: guest, body: { domain: home.name } })
  ).json();
  expect((await present(foreign)).status).toBe(404);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 31_000 });
  const late = await present(given).finally(() => vi.useRealTimers());
  expect(late.status).toBe(404);
});

test('the proxy lets go of a visitor whose home has gone', async () => {
  const phone = await roam();
  await phone.register();
  const closed = once(phone.socket, 'close');
  await home.stop();
  expect((await closed)[0]).toBe(1006);
});
