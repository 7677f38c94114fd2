/** Whole domains with small limits. 127.0.0.2 misbehaves, and neither it nor 127.0.0.1 is exempt. */
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import fs from 'node:fs';
import { readdir } from 'node:fs/promises';
import { connect as connectTcp } from 'node:net';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';
import { reservePorts } from '../../../e2e/support/ports.ts';
import { EDGE_LIMITS, HTTP_LIMITS } from '../../../shared/base/limits.ts';
import { builtPath } from '../../base/built-files.ts';
import { createAuthority } from '../../base/certificates/authority.ts';
import { startEdge } from '../../sip/edge/index.ts';
import { lowerLimits } from '../../sip/edge/testing/limits.ts';
import { request, wire } from '../../sip/edge/testing/messages.ts';
import { federate, startHome } from '../../testing/home.ts';
import { connect, talk } from '../../testing/phone.ts';
import { connectWire } from '../../testing/wire.ts';

const [HOST, FLOODER] = ['127.0.0.1', '127.0.0.2'];
const HEALTH = 'GET /healthz HTTP/1.1\r\nHost: h\r\n\r\n';
const eventually = (check) => vi.waitFor(check, { timeout: 15_000, interval: 10 });

let home;
let metrics;
beforeAll(async () => {
  metrics = await reservePorts();
  const shared = `[public]\nhost = "${HOST}"\nbind = "${HOST}"\nsip_name = "sip.minitrue.test"\n`;
  home = await startHome('minitrue.test', `${shared}[metrics]\nport = ${metrics.base}\n`);
});
afterAll(() => Promise.all([home.close(), metrics.release()]));

async function socketTo(port, localAddress = FLOODER) {
  const socket = connectTcp({ host: HOST, port, localAddress }).on('error', () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  return socket.resume();
}

/** In one write, so that one turn of the event loop brings them all. Gives the refusals. */
async function burst(to, count) {
  const flooder = await connectWire(to, { transport: 'tcp', localAddress: FLOODER });
  onTestFinished(flooder.close);
  flooder.send(Array.from({ length: count }, () => wire(request('OPTIONS'))).join(''));
  await eventually(() => expect(flooder.seen).toHaveLength(count));
  return flooder.seen.filter(({ status }) => status === 503);
}

test('squatters on every port displace each other, and no registration or call', async () => {
  lowerLimits({ strangers: 20 });
  const [caller, callee] = [
    await home.phone({ transport: 'tcp', localAddress: FLOODER }),
    await home.registered({ transport: 'ws' }),
  ];
  const { answer } = await connect(caller, callee);
  const { sip, sips, http, https } = home.ports;
  for (const localAddress of [FLOODER, HOST]) {
    const webSocket = new WebSocket(`ws://${HOST}:${http}/sip`, 'sip', { localAddress });
    await once(webSocket, 'open');
    const first = await Promise.all([sip, sips, http, https].map((port) => socketTo(port, localAddress)));
    for (let count = 0; count < 12; count++) {
      for (const port of [sip, sips, http, https]) await socketTo(port, localAddress);
    }
    // Sooner than any deadline of theirs, unless the machine stalls.
    await eventually(() => expect(first.filter(({ closed }) => !closed)).toEqual([]));
    await eventually(() => expect(webSocket.readyState).toBe(WebSocket.CLOSED));
  }
  expect((await caller.inDialog(answer, 'BYE').final()).status).toBe(200);
  callee.respond(await callee.receive('BYE'), 200);
  expect((await talk(await home.phone({ transport: 'ws' }), callee)).answer.status).toBe(200);
});

test('what is shed is counted, and the next call goes through', async () => {
  lowerLimits({ backlog: 8 });
  const refusals = await burst(home, 30);
  expect(refusals[0].get('Retry-After')).toBe('1');
  expect(await (await fetch(`http://${HOST}:${metrics.base}/metrics`)).text()).toContain(
    `sotto_sip_refusals_total{method="OPTIONS",status="503"} ${refusals.length}\n`,
  );
  const caller = await home.phone({ localAddress: FLOODER });
  expect((await talk(caller, await home.registered())).answer.status).toBe(200);
});

test('a flood of keep-alives costs a connection its life', async () => {
  lowerLimits({ burstMs: 100, pauseMs: 10 });
  const socket = await socketTo(home.ports.sip, '127.0.0.3');
  const webSocket = new WebSocket(`ws://${HOST}:${home.ports.http}/sip`, 'sip', {
    localAddress: '127.0.0.4',
  });
  await once(
    webSocket.on('error', () => {}),
    'open',
  );
  socket.write('\r\n\r\n'.repeat(2000));
  for (let count = 0; count < 2000; count++) webSocket.send('\r\n\r\n');
  await eventually(() => expect([socket.closed, webSocket.readyState]).toEqual([true, WebSocket.CLOSED]));
});

test('an HTTP request beyond the rate gets 429, and loses its connection', async () => {
  const socket = await socketTo(home.ports.http, '127.0.0.5');
  let answers = '';
  socket.on('data', (chunk) => {
    answers += chunk;
  });
  socket.write(HEALTH);
  await once(socket, 'data');
  // A busy machine could not send fast enough to use the burst up.
  lowerLimits({ burstMs: 0 });
  socket.write(HEALTH);
  await once(socket, 'close');
  expect(answers).toMatch(/^HTTP\/1.1 200.*HTTP\/1.1 429[^\n]*\nretry-after: 1\r\n/s);
});

test('a connection may ask a little ahead of its answers, and is closed if it asks far ahead', async () => {
  const socket = await socketTo(home.ports.http, '127.0.0.7');
  let answers = '';
  socket.on('data', (chunk) => {
    answers += chunk;
  });
  for (const round of [1, 2]) {
    socket.write(HEALTH.repeat(HTTP_LIMITS.pipelined));
    await eventually(() => expect(answers.match(/ 200 /g)).toHaveLength(round * HTTP_LIMITS.pipelined));
  }
  const onRequest = vi.fn();
  subscribe('http.server.request.start', onRequest);
  onTestFinished(() => unsubscribe('http.server.request.start', onRequest));
  socket.write(HEALTH.repeat(1000));
  await eventually(() => expect(socket.closed).toBe(true));
  expect(onRequest).toHaveBeenCalledTimes(HTTP_LIMITS.pipelined + 1);
});

test('files that were asked for ahead are not left open when the connection goes', async () => {
  const script = (await readdir(builtPath('web/assets'))).find((name) => /^app-.*\.js$/.test(name));
  const opened = vi.spyOn(fs.ReadStream.prototype, '_construct');
  onTestFinished(() => opened.mockRestore());
  const socket = await socketTo(home.ports.http, '127.0.0.8');
  socket.write(`GET /assets/${script} HTTP/1.1\r\nHost: h\r\n\r\n`.repeat(HTTP_LIMITS.pipelined));
  expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 200/);
  socket.resetAndDestroy();
  expect(opened).toHaveBeenCalled();
  await eventually(() => expect(opened.mock.contexts.filter(({ closed }) => !closed)).toHaveLength(0));
});

test('an upgrade counts as an HTTP request, since behind a proxy no other rate applies to it', async () => {
  const socket = await socketTo(home.ports.http, '127.0.0.6');
  await once(socket.write(HEALTH) && socket, 'data');
  lowerLimits({ burstMs: 0 });
  socket.write('GET /sip HTTP/1.1\r\nHost: h\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n');
  expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 429/);
});

test('a message in too many fragments, which no rate counts, closes its WebSocket', async () => {
  const webSocket = new WebSocket(`ws://${HOST}:${home.ports.http}/sip`, 'sip');
  await once(webSocket, 'open');
  for (let count = 0; count < 200; count++) webSocket.send('', { fin: false });
  await vi.waitFor(() => expect(webSocket.readyState).toBe(WebSocket.CLOSED), 4000);
});

test('a caller hears that the other domain is busy, and is not told to keep away from its own', async () => {
  const [here, there] = [await startHome('minipax.test'), await startHome('miniluv.test')];
  onTestFinished(() => Promise.all([here.close(), there.close()]));
  await federate(here, there);
  const [caller, callee] = [await here.phone(), await there.registered()];
  const invite = await caller.prepareCall(callee);
  // Only what answers a challenge is let in now.
  lowerLimits({ exemptBacklog: 0 });
  const refusal = await caller.send(invite).final();
  expect([refusal.status, refusal.get('Retry-After'), callee.rings()]).toEqual([503, undefined, 0]);
  // It has answered, so the operator is not told that it cannot be reached.
  expect(here.logs).toEqual([]);
});

test('on an engine that sheds nothing, the application does', async () => {
  const [secret, base] = ['secret', home.ports.http + 20];
  const edge = await startEdge({
    host: HOST,
    advertisedHost: HOST,
    control: { port: base, secret },
    ports: { udp: base + 1, tcp: base + 1, tls: base + 2, ws: base + 3, wss: base + 4 },
    tls: await createAuthority(home.name),
    dial: async () => undefined,
    onError: (error) => expect.soft(error).toBeUndefined(),
  });
  onTestFinished(() => edge.close());
  await home.restart({ drachtio: { host: HOST, port: base, secret } });
  const there = { ports: { sip: base + 1 } };
  await eventually(async () => expect(await burst(there, 1)).toEqual([]));
  lowerLimits({ backlog: 8 });
  const refusals = await burst(there, 30);
  expect(refusals[0].get('Retry-After')).toBe(String(EDGE_LIMITS.retryAfterSeconds));
});
