/** Overload, and the loss of the control connection, on a real drachtio-server. */
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { findProgram } from '../../../loadtest/find-program.ts';
import { EDGE_LIMITS } from '../../../shared/base/limits.ts';
import { startFaultyProxy } from '../../testing/faulty-proxy.ts';
import { startHome } from '../../testing/home.ts';
import { connect, talk } from '../../testing/phone.ts';
import { lowerLimits } from '../edge/testing/limits.ts';
import { MAX_SILENCE_MS, PING_MS } from '../engine/srf-client.ts';
import { portsBeside, startDrachtio } from './testing/drachtio.ts';

const program = findProgram('drachtio');
const eventually = (check) => vi.waitFor(check, 10_000);
const BROWSER = { transport: 'ws' };

async function start() {
  const home = await startHome('minitrue.test');
  await home.stop();
  const launch = () => startDrachtio(program, home.domain.folder, portsBeside(home.ports));
  let server = await launch();
  const faultyProxy = await startFaultyProxy(server.address);
  onTestFinished(async () => {
    vi.useRealTimers();
    await home.close();
    await server.daemon.kill();
    faultyProxy.close();
  });
  await home.restart({ drachtio: { ...server.address, port: Number(faultyProxy.address.split(':')[1]) } });
  const expectHealth = (text) =>
    eventually(async () => expect(await (await fetch(`${home.url}/healthz`)).text()).toBe(`${text}\n`));
  return {
    home,
    faultyProxy,
    daemon: server.daemon,
    relaunch: async () => {
      server = await launch();
    },
    expectLoss: () => expectHealth('not ready: SIP engine'),
    async expectRecovery() {
      await expectHealth('ok');
      const { answer } = await talk(await home.phone(BROWSER), await home.registered(BROWSER));
      expect(answer.status).toBe(200);
      await home.idle();
      expect(home.logs).toEqual(['was lost', 'is back'].map((text) => expect.stringContaining(text)));
    },
  };
}

describe.skipIf(!program)('(skipped unless `drachtio` is on PATH)', () => {
  test('with no room left, a new request is shed, and a running call can end', async () => {
    const { home } = await start();
    const [caller, callee] = [await home.phone(BROWSER), await home.registered(BROWSER)];
    const { answer } = await connect(caller, callee);
    lowerLimits({ exemptBacklog: 0 });
    const uri = `sip:${home.name}`;
    const headers = { From: `<${uri}>;tag=1`, To: `<${uri}>`, 'Call-ID': 'new' };
    const refusal = await caller.send({ method: 'OPTIONS', uri, headers }).final();
    expect([refusal.status, refusal.get('Retry-After')]).toEqual([
      503,
      String(EDGE_LIMITS.retryAfterSeconds),
    ]);
    expect((await caller.inDialog(answer, 'BYE').final()).status).toBe(200);
    await callee.receive('BYE');
  });

  test('the server crashes in a call, and is started again', async () => {
    const { home, daemon, relaunch, expectLoss, expectRecovery } = await start();
    await connect(await home.phone(BROWSER), await home.registered(BROWSER));
    await daemon.kill();
    await expectLoss();
    await relaunch();
    await expectRecovery();
  });

  test('the server hangs, and goes on', async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    const { daemon, expectLoss, expectRecovery } = await start();
    daemon.signal('SIGSTOP');
    vi.advanceTimersByTime(MAX_SILENCE_MS + PING_MS);
    vi.useRealTimers();
    await expectLoss();
    daemon.signal('SIGCONT');
    await expectRecovery();
  });

  test('only the control connection is lost: calls are forgotten, and registrations are not', async () => {
    const { home, faultyProxy, expectLoss, expectRecovery } = await start();
    const [caller, callee] = [await home.phone(BROWSER), await home.registered(BROWSER)];
    const { answer } = await connect(caller, callee);
    faultyProxy.cut();
    await expectLoss();
    faultyProxy.mend();
    await expectRecovery();
    expect((await caller.inDialog(answer, 'BYE').final()).status).toBe(481);
    expect((await talk(caller, callee)).answer.status).toBe(200);
  });
});
