/** The Docker image, without Docker. `npm run check:install -- image` runs the whole of its build. */
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { symlink, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { copyContext, stepsOf } from '../../scripts/lib/image.js';
import { ROOT } from '../../scripts/lib/shell.js';
import { Domain, expect, sottoDaemon, test } from '../support/index.ts';

test('the server and the pages build from the files that Docker is sent', async ({ workspace }) => {
  const cwd = await workspace.folder();
  copyContext(cwd);
  await symlink(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  await promisify(execFile)(process.execPath, ['scripts/build.js', 'server', 'web'], { cwd });
  expect(existsSync(join(cwd, 'dist/bench/speech.wav'))).toBe(true);
});

test("after a failure that must not be repeated, the image's command waits to be stopped", async ({
  workspace,
}) => {
  const { data } = await Domain.init(workspace, 'minitrue.test');
  await truncate(join(data, 'sotto.db'));
  const command = JSON.parse(Object.fromEntries(stepsOf()).CMD);
  const server = sottoDaemon([...command, '--data', data]);
  workspace.defer(() => server.stop());
  await server.ready(() => /sotto.db is empty.* does nothing until you do/.test(server.output));
  // Another command runs from start to end meanwhile, as "docker compose exec" would.
  await Domain.init(workspace, 'miniluv.test');
  expect(server.running).toBe(true);
});

test('the server imports no package that an install leaves out', () => {
  const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const files = new Set([join(ROOT, 'dist/server/cli/main.js'), join(ROOT, 'dist/server/app/index.js')]);
  const packages = new Set<string>();
  for (const file of files) {
    for (const [, name = ''] of readFileSync(file, 'utf8').matchAll(
      /(?:\bfrom |\bimport[ (])['"]([\w@.:/-]+)['"][;)]/g,
    )) {
      if (name.startsWith('.')) files.add(join(file, '..', name));
      else if (!name.startsWith('node:'))
        packages.add(name.split('/', name.startsWith('@') ? 2 : 1).join('/'));
    }
  }
  expect(packages).toContain('drachtio-srf');
  // The load test says how to add the peer dependencies, before it imports one.
  expect([...packages].filter((name) => !(name in dependencies || name in peerDependencies))).toEqual([]);
});
