/** The application on an engine outside its process, as with `--drachtio`. */
import { once } from 'node:events';
import { createServer } from 'node:net';
import Srf from 'drachtio-srf';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isSignallingLost } from '../../../shared/sip/dialog-owner.ts';
import { createAuthority, issueCertificate } from '../../base/certificates/authority.ts';
import { createLog } from '../../base/log.ts';
import { startFaultyProxy } from '../../testing/faulty-proxy.ts';
import { startHome } from '../../testing/home.ts';
import { connect, talk } from '../../testing/phone.ts';
import { encodeFrame } from '../edge/control/frames.ts';
import { startEdge } from '../edge/index.ts';
import { listen } from '../edge/testing/live.ts';
import { EngineConnection } from './engine-connection.ts';
import { MAX_SILENCE_MS, PING_MS } from './srf-client.ts';

const host = '127.0.0.1';
const eventually = (check) => vi.waitFor(check, 10_000);

async function start() {
  const home = await startHome('minitrue.test');
  const base = home.ports.http + 20;
  const tls = await issueCertificate(await createAuthority(home.name), [host]);
  let edge;
  async function runEngine(secret = 'secret') {
    await edge?.close();
    edge = await startEdge({
      host,
      advertisedHost: host,
      control: { port: base, secret },
      ports: { udp: base + 1, tcp: base + 1, tls: base + 2, ws: base + 3, wss: base + 4 },
      tls,
      dial: async () => undefined,
      onError: (error) => home.logs.push(error),
    });
  }
  await runEngine();
  const faultyProxy = await startFaultyProxy({ host, port: base });
  const connections = vi.spyOn(Srf.prototype, 'connect');
  onTestFinished(async () => {
    await home.close();
    await edge.close();
    faultyProxy.close();
    connections.mockRestore();
    vi.useRealTimers();
  });
  const attach = () =>
    home.restart({ drachtio: { host, port: Number(faultyProxy.address.split(':')[1]), secret: 'secret' } });
  home.ports.sip = base + 1;
  await home.stop();
  const expectHealth = (text) =>
    eventually(async () => expect(await (await fetch(`${home.url}/healthz`)).text()).toBe(`${text}\n`));

  /** `lines` are what the log has gained besides the loss and the return. */
  async function expectRecovery(...lines) {
    await expectHealth('ok');
    expect((await talk(await home.phone(), await home.registered())).answer.status).toBe(200);
    const logged = ['was lost', ...lines, 'is back'].map((text) => expect.stringContaining(text));
    expect(home.logs).toEqual(logged);
    await home.idle();
    const srf = connections.mock.contexts.at(-1);
    await eventually(() => expect([srf.idle, srf._dialogs.size, edge.stats().dialogs]).toEqual([true, 0, 0]));
  }
  return { home, faultyProxy, runEngine, attach, expectHealth, expectRecovery };
}

test('a lost control connection ends the ringing, lets others talk on, and is made again', async () => {
  const { home, faultyProxy, attach, expectHealth, expectRecovery } = await start();
  await attach();
  const [caller, talking, ringing] = [await home.phone(), await home.registered(), await home.registered()];
  const { answer } = await connect(caller, ringing);
  await caller.inDialog(answer, 'BYE').final();
  // This BYE stays unanswered.
  await ringing.receive('BYE');
  await connect(caller, talking);
  const call = await caller.call(ringing);
  ringing.respond(await ringing.receive('INVITE'), 180);
  await call.ringing();

  faultyProxy.cut();
  expect((await call.final()).status).toBe(503);
  await ringing.receive('CANCEL');
  for (const phone of [caller, talking]) {
    const bye = await phone.next(({ method, status }) => method === 'BYE' && !status);
    expect(isSignallingLost(bye.get('Reason'))).toBe(true);
    phone.respond(bye, 200);
  }
  await expectHealth('not ready: SIP engine');
  const headers = { ...call.request.headers, 'Call-ID': 'meanwhile' };
  expect((await caller.send({ ...call.request, headers }).final()).status).toBe(503);
  faultyProxy.mend();
  await expectRecovery();
});

test('an engine that answers no ping counts as lost', async () => {
  const { faultyProxy, attach, expectHealth, expectRecovery } = await start();
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  await attach();
  faultyProxy.stall();
  vi.advanceTimersByTime(MAX_SILENCE_MS + PING_MS);
  vi.useRealTimers();
  await expectHealth('not ready: SIP engine');
  faultyProxy.mend();
  await expectRecovery();
});

test('an engine that comes back with another secret is reported, and tried until it takes this one', async () => {
  const { home, runEngine, attach, expectRecovery } = await start();
  await attach();
  await runEngine('another');
  await eventually(() => expect(home.logs).toHaveLength(2));
  await runEngine();
  await expectRecovery('refuses the secret');
});

test('an engine whose version cannot be read is pinged too, or an idle one would count as lost', async () => {
  // Under test, the library takes every version for a recent one.
  const { env } = process;
  process.env = { ...env, NODE_ENV: 'production' };
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const log = createLog({ write() {} });
  const connection = new EngineConnection(log);
  onTestFinished(() => {
    connection.close();
    vi.useRealTimers();
    process.env = env;
  });
  const server = createServer();
  const opened = connection.open({ host, port: await listen(server), secret: 'secret' }, log, () => {});
  const [socket] = await once(server, 'connection');
  const [, id] = String(await once(socket, 'data')).split(/[#|]/);
  socket.write(encodeFrame(`0|response|${id}|OK|ws/${host}:80|9c2dd4cb6a|ws/${host}:80`));
  await opened;
  vi.advanceTimersByTime(PING_MS);
  expect(String(await once(socket, 'data', { signal: AbortSignal.timeout(4000) }))).toContain('|ping');
});
