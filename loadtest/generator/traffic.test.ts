import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { startHome } from '../../server/testing/home.ts';
import { sdp } from '../../server/testing/phone.ts';
import { MODES } from '../../shared/sealed-id/modes.ts';
import { findProgram } from '../find-program.ts';
import { checkAgainstSipp } from '../server/sipp.ts';
import { onTarget } from '../tls/fixture.ts';
import { drive, measure } from './drive.ts';
import { startHost } from './host.ts';
import { Phone } from './phone.ts';
import { withSetup } from './setup.ts';
import { Traffic } from './traffic.ts';

const LOADED_MACHINE_MS = 120_000;
vi.setConfig({ testTimeout: LOADED_MACHINE_MS });

const folder = await mkdtemp(join(tmpdir(), 'sotto-'));
vi.stubEnv('TMPDIR', folder);
afterAll(() => rm(folder, { recursive: true }));

test('a real server takes every mode, refuses a wrong password, and serves as a target', () =>
  withSetup({}, async (setup) => {
    const host = await startHost(setup);
    const home = await host.start({ name: 'minitrue.test', accounts: 22 });
    const traffic = await Traffic.open(setup, { home, transport: 'wss' });
    const jobs = (await Promise.all(MODES.map((mode) => traffic.calls(2, mode)))).flat();
    const run = await measure(setup, host, jobs, { queue: 4 });
    expect([run.failures, run.delaysMs.length]).toEqual([[], 12]);
    expect(run.cpuMsPerCall).toBeGreaterThan(0);
    // The server really opened them: it knows a sealed target or a ticket that it has seen.
    const again = await drive(setup, jobs, { queue: 4 });
    expect(again.failures.toSorted().map((reason) => reason.slice(0, 3))).toEqual([
      '403',
      '403',
      '480',
      '480',
      '480',
      '480',
    ]);

    const target = { url: home.url, ca: home.ca, credentials: home.devices[0] };
    const stage = await onTarget(setup, target);
    const each = await Promise.all(stage.kinds.map((kind) => stage.prepare(kind, 1)));
    expect(await drive(setup, each.flat(), { queue: 1 })).toMatchObject({ calls: 6, failures: [] });
    expect(stage.meter).toBeUndefined();

    const wrong = { ...target, credentials: { ...target.credentials, password: 'wrong' } };
    await expect(onTarget(setup, wrong)).rejects.toMatchObject({ code: 'refused' });
    // A report keeps the message of a part that failed.
    const message = expect.not.stringContaining(home.host);
    const untrusted = onTarget(setup, { ...target, ca: undefined });
    await expect(untrusted).rejects.toMatchObject({ code: 'unreachable', message });
  }));

test("a delay includes the way to the callee, which the home's own 180 does not wait for", async () => {
  const home = await startHome('minitrue.test');
  onTestFinished(home.close);
  const [callee, { credentials: device }] = [await home.registered(), await home.phone()];
  const phone = await Phone.open({ transport: 'tcp', host: '127.0.0.1', port: home.ports.sip });
  onTestFinished(() => phone.close());
  const rang = phone.call({ device, name: device.username }, `sip:${callee.user}@${home.name}`);
  const invite = await callee.receive('INVITE');
  const reached = performance.now();
  callee.respond(invite, 200, sdp());
  callee.respond(await callee.receive('BYE'), 200);
  expect(await rang).toBeGreaterThan(reached);
});

test('an experiment that is stopped leaves no server and no file', async () => {
  const stop = new AbortController();
  let url;
  const running = withSetup(stop, async (setup) => {
    const home = await (await startHost(setup)).start({ name: 'minitrue.test', accounts: 21 });
    url = home.url;
    const traffic = await Traffic.open(setup, { home, transport: 'udp' });
    expect(await readdir(folder)).toHaveLength(1);
    setTimeout(() => stop.abort(new Error('stopped')), 50);
    await drive(setup, await traffic.calls(1000), { rate: 100 });
  });
  await expect(running).rejects.toThrow('stopped');
  expect(await readdir(folder)).toEqual([]);
  await expect(fetch(url)).rejects.toMatchObject({ cause: { code: 'ECONNREFUSED' } });
});

test("SIPp's calls and the generator's both go through", async ({ skip }) => {
  const sipp = findProgram('sipp');
  skip(!sipp && !process.env.CI, 'SIPp is not installed (apt-get install sip-tester)');
  const check = await withSetup({}, (setup) => checkAgainstSipp(setup, sipp, { quick: true, progress() {} }));
  for (const caller of [check.generator, check.sipp]) {
    expect(caller).toMatchObject({ calls: 100, failed: 0 });
    expect(caller.meanMs).toBeGreaterThan(0);
  }
});
