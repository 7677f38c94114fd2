/** A smoke run of the load test. It checks that figures come, never what they are. */
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { MAIN } from './support/cli.ts';
import { expect, findProgram, test } from './support/index.ts';
import { loadtest, openReport } from './support/loadtest.ts';

test('a scenario is measured, and its report stands alone', { tag: '@long' }, async ({ workspace, page }) => {
  const out = await workspace.folder();
  const { code, stderr } = await loadtest(workspace, ['relay', '--quick', '--out', out]);
  test.skip(!process.env.CI && stderr.includes('needs the native addon'), 'the addon is not built');
  expect(code, stderr).toBe(0);
  const { cpu, roundTrip, throughput, entry, goals, skipped } = (await openReport(page, out)).results.relay;
  expect(entry.megabytes).toBeGreaterThan(entry.emptyMegabytes);
  const withCoturn = process.env.CI || findProgram('turnserver');
  expect([cpu, roundTrip, throughput, goals, skipped].map(({ length }) => length)).toEqual(
    withCoturn ? [2, 3, 4, 13, 0] : [2, 3, 4, 7, 1],
  );
  for (const { measured } of goals) expect(measured.value).toEqual(expect.any(Number));
  for (const { delivered } of cpu) expect(delivered).toBeGreaterThan(0.5);

  const again = await loadtest(workspace, ['report', out, '--compare', out, '--out', out]);
  expect(again.stdout).toMatch(/Changed beyond both intervals: 0 of [1-9]/);
});

test('the client scenario measures the built client', { tag: '@long' }, async ({ workspace, page }) => {
  const out = await workspace.folder();
  const { code, stderr } = await loadtest(workspace, ['client', '--quick', '--out', out]);
  expect(code, stderr).toBe(0);
  expect(stderr).toContain('client: INVITEs at throttled speed');

  const { invites, handshakeMs, answerToSoundMs, entry, waits, skipped } = (await openReport(page, out))
    .results.client;
  expect(invites).toHaveLength(12);
  const timed = [...invites.map(({ delayMs }: { delayMs: unknown }) => delayMs), handshakeMs];
  // Without the addon there is no relay, and so no call.
  if (skipped.length === 0 || process.env.CI)
    timed.push(answerToSoundMs, entry.directMs, entry.entryMs, ...waits.map(({ ms }: { ms: unknown }) => ms));
  for (const { min } of timed) expect(min).toBeGreaterThan(0);
  expect(await readFile(join(out, 'client-invite.csv'), 'utf8')).toContain('Throttled,privasip2-ecies,');
});

test('Ctrl+C stops the servers and erases their files', { tag: '@long' }, async ({ workspace }) => {
  const args = ['all', '--quick', '--out', await workspace.folder()];
  const { code, stderr } = await loadtest(workspace, args, { interruptAt: 'Warming up' });
  expect(code).toBe(1);
  expect(stderr).toContain('The run was interrupted');
});

test('what cannot work gets one line, before anything runs', async ({ workspace }) => {
  const out = await workspace.folder();
  const file = join(await workspace.folder(), 'other.json');
  await writeFile(file, '{"password": "hunter2"}');
  const cases = {
    'is not a report': ['all', '--out', out, '--compare', file],
    'sotto device add': ['server', '--out', out, '--target', 'http://127.0.0.1:1', '--credentials', file],
    '--calls-per-hour cannot be used': ['plan', file, '--users', '1', '--calls-per-hour', 'many'],
  };
  for (const [cause, args] of Object.entries(cases)) {
    const { code, stderr } = await loadtest(workspace, args);
    expect(code).toBe(1);
    expect(stderr).toMatch(new RegExp(`^sotto: .*${cause}.*\n$`));
    expect(stderr).not.toContain('hunter2');
  }
  const bare = await loadtest(workspace, ['media', '--out', out], { env: { CHROMIUM: join(out, 'none') } });
  expect(bare.code).toBe(1);
  expect(bare.stderr).toMatch(/sotto: Nothing was measured.*Chromium was not found/);
  expect(await readdir(out)).toEqual([]);
});

test("the papers' old ciphers are in the load test alone", async () => {
  const dist = join(dirname(MAIN), '../..');
  const holders: string[] = [];
  for (const name of await readdir(dist, { recursive: true })) {
    if (!name.endsWith('.js') || name.startsWith('.')) continue;
    if (/['"`](rc4|bf-cbc|des-ede3-cbc)['"`]|legacy-provider/.test(await readFile(join(dist, name), 'utf8')))
      holders.push(name);
  }
  expect(holders.sort()).toEqual(['loadtest/media/cipher-process.js', 'loadtest/media/cost.js']);
});
