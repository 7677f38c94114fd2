/** The first release's client, built from the repository's history, against today's. */
import { execFileSync, spawnSync } from 'node:child_process';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { wordsOn } from '../call-keys/screen.ts';
import { Domain, expect, Person, test } from '../support/index.ts';

const RELEASE = '07ae7fa';
const ROOT = fileURLToPath(new URL('../..', import.meta.url));

test('a client without in-call messages calls and is called, and is offered none', async ({
  context,
  workspace,
}) => {
  const folder = await workspace.folder();
  const archive = join(folder, 'release.tar');
  const { status } = spawnSync('git', ['archive', '--output', archive, RELEASE], { cwd: ROOT });
  test.skip(status !== 0, 'this checkout lacks the history');
  execFileSync('tar', ['-xf', archive], { cwd: folder });
  await symlink(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  execFileSync('node_modules/.bin/vite', ['build', '--config', 'web/vite.config.ts'], { cwd: folder });

  const home = await Domain.start(workspace, 'minitrue.org');
  const page = await context.newPage();
  await page.route(
    ({ pathname }) => pathname === '/' || pathname.startsWith('/assets/'),
    (route) => {
      const { pathname } = new URL(route.request().url());
      return route.fulfill({ path: join(folder, 'dist/web', pathname === '/' ? 'index.html' : pathname) });
    },
  );
  // A page that the test serves counts as one from the internet, which may not reach loopback unasked.
  await context.grantPermissions(['microphone', 'local-network-access']);
  const old = await Person.join(page, await home.addUser('winston'));
  const current = await Person.join(await context.newPage(), await home.addUser('julia'));

  for (const [caller, callee] of [
    [old, current],
    [current, old],
  ] as const) {
    await caller.call(callee);
    expect(await wordsOn(old)).toBe(await wordsOn(current));
    await current.press('Hold');
    await expect(old.page.getByRole('timer')).toHaveText('0:03');
    await expect(old.button('Hold')).toHaveCount(0);
    await expect(current.page.locator('.controls button')).toHaveText(['Mute', 'Hold', 'Devices', 'Hang up']);
    await caller.hangUp(callee);
    for (const { page } of [old, current]) await expect(page.getByRole('alert')).toContainText('Call ended');
  }
});
