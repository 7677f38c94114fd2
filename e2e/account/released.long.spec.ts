/** The released client, built from the repository's history, on today's server. */
import { execFileSync, spawnSync } from 'node:child_process';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { rowsOf } from '../account/stage.ts';
import { checkbox, wordsOn } from '../call-keys/screen.ts';
import { Domain, expect, Person, test } from '../support/index.ts';

const RELEASE = 'e848293';
const ROOT = fileURLToPath(new URL('../..', import.meta.url));

test('a tab of the released client still calls, and after a reload has all that it stored', async ({
  browser,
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

  await old.chooseMode('privasip1-ecies');
  await checkbox(old, 'Show my name').check();
  await checkbox(current, 'Show my name').check();
  for (const [caller, callee] of [
    [old, current],
    [current, old],
  ] as const) {
    await caller.call(callee);
    expect(await wordsOn(old)).toBe(await wordsOn(current));
    await caller.hangUp(callee);
  }
  // So soon after a call, that release keeps a block on the device.
  await old.tab('History').click();
  await rowsOf(old).first().getByRole('button', { name: 'Incoming' }).click();
  await old.press('Block');
  await expect(old.button('Unblock')).toBeVisible();

  await page.unrouteAll();
  await page.reload();
  await old.expectStatus('Ready');
  const elsewhere = await browser.newContext();
  workspace.defer(() => elsewhere.close());
  for (const device of [old, await old.onDevice(await elsewhere.newPage())]) {
    await expect(checkbox(device, 'Show my name')).toBeChecked();
    await device.tab('History').click();
    await expect(rowsOf(device)).toHaveText([/julia.*Incoming/, /julia.*Outgoing/]);
    await device.tab('Settings').click();
    await expect(device.page.getByRole('radio', { name: / privasip1-ecies$/ })).toBeChecked();
    await expect(device.button(`Unblock ${current.address}`)).toBeVisible();
  }
});
