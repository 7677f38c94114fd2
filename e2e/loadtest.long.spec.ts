import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { MODES } from '../shared/sealed-id/modes.ts';
import { Domain, expect, test } from './support/index.ts';
import { loadtest, openReport } from './support/loadtest.ts';

test('every scenario runs, and its model makes a plan', async ({ workspace, page }) => {
  const out = await workspace.folder();
  const { code, stderr } = await loadtest(workspace, ['all', '--quick', '--out', out]);
  expect(code, stderr).toBe(0);
  const { results, server } = await openReport(page, out);
  expect(Object.keys(results)).toEqual(['server', 'tls', 'client', 'relay', 'playout', 'cost']);
  for (const mode of MODES) expect(server).toContainEqual(expect.objectContaining({ mode, failed: 0 }));

  const plan = await loadtest(workspace, [
    'plan',
    out,
    '--users',
    '1e7',
    '--calls-per-hour',
    '1e7',
    '--json',
  ]);
  expect(JSON.parse(plan.stdout).cores).toBeGreaterThan(1);
});

test("an operator's own server is measured, and the rest is skipped", async ({ workspace, page }) => {
  const [out, domain] = [await workspace.folder(), await Domain.start(workspace, 'minitrue.test')];
  await domain.addUser('load');
  const credentials = join(await workspace.folder(), 'device.json');
  await writeFile(credentials, JSON.stringify(await domain.addDevice('load')));
  const target = ['--target', `https://127.0.0.1:${domain.ports.https}`, '--ca', domain.caFile];
  const args = ['all', '--quick', '--out', out, '--credentials', credentials, ...target];
  const { code, stdout, stderr } = await loadtest(workspace, args);
  expect(code, stderr).toBe(0);
  expect(stdout).toContain('client was skipped');
  const { server } = await openReport(page, out);
  expect(server[0]).toMatchObject({ failed: 0, cpuMsPerCall: null });
});
