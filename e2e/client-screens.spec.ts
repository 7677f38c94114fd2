/** With `SCREENSHOTS=<folder>`, this also saves every screen there and remakes the README's picture. */
import { fileURLToPath } from 'node:url';
import type { Page } from '@playwright/test';
import { checkScreen } from './support/axe.ts';
import { Domain, expect, type Invitation, Person, test } from './support/index.ts';

const FOLDER = process.env.SCREENSHOTS;
const README_PICTURE = fileURLToPath(new URL('../docs/images/call.png', import.meta.url));
const SCRIPTED_NAMES = ['Call', 'Answer', 'Decline', 'Mute', 'Hang up', 'Address', 'Password'];

/** Checks the screen's size and accessibility, and that scripts which match a part of a name find only `names`. */
async function inspect(page: Page, screen: string, names: string[]) {
  const found: string[] = [];
  for (const name of SCRIPTED_NAMES) {
    const count = await page.getByRole('button', { name }).or(page.getByLabel(name)).count();
    found.push(...Array<string>(count).fill(name));
  }
  expect(found, screen).toEqual(names);
  expect(await page.getByRole('status').count(), screen).toBeLessThanOrEqual(1);
  await checkScreen(page, screen);
}

test('every screen fits a phone and a desktop, passes axe, and its controls have distinct names', {
  tag: '@long',
}, async ({ context, workspace }) => {
  const [here, there] = [
    await Domain.init(workspace, 'minitrue.org'),
    await Domain.init(workspace, 'miniluv.org'),
  ];
  await Promise.all([here.addPeer(there), there.addPeer(here)]);
  await Promise.all([here.start(), there.start()]);
  const julia = await Person.join(await context.newPage(), await there.addUser('julia'));
  const page = await context.newPage();

  const invitation = await here.addUser('winston');
  await page.goto(invitation.inviteUrl);
  await page.getByLabel('Repeat password').waitFor();
  await inspect(page, 'invitation', ['Password', 'Password']);
  const winston = await Person.join(page, invitation);
  await inspect(page, 'dialler', ['Call', 'Address']);
  await winston.press('Settings');
  await checkScreen(page, 'settings');
  await winston.press('Done');

  await winston.dial('goldstein@@');
  await page.getByRole('alert').waitFor();
  await inspect(page, 'failure', ['Call', 'Address']);

  await winston.dial(julia.address);
  await julia.expectStatus('Incoming call');
  await inspect(julia.page, 'ringing', ['Answer', 'Decline']);
  await julia.answer();
  await winston.expectStatus('Connected');
  await inspect(page, 'call', ['Mute', 'Hang up']);
  if (FOLDER) {
    await expect(page.getByRole('timer')).toHaveText(/[5-9]$/);
    await page.screenshot({ path: README_PICTURE });
  }
  await winston.press('Mute');
  await page.getByText('Details', { exact: true }).click();
  await inspect(page, 'messages', ['Mute', 'Hang up']);
  await winston.hangUp(julia);
  await inspect(page, 'ended', ['Call', 'Address']);

  await Person.join(julia.page, await there.run<Invitation>('user', 'reset', 'julia'));
  await julia.page.getByRole('checkbox', { name: 'Show my name' }).check();
  await julia.dial(winston.address);
  await winston.expectStatus('Incoming call');
  await inspect(page, 'key-changed', ['Decline']);
  await julia.hangUp(winston);

  await there.configureRelay('embedded = false');
  await there.restart();
  await julia.page.reload();
  await julia.expectStatus('Ready');
  await julia.dial(winston.address);
  await julia.button('Connect directly').waitFor();
  await inspect(julia.page, 'no-relay', ['Mute', 'Hang up']);
  await julia.hangUp();

  const newTab = await context.newPage();
  await newTab.goto(page.url());
  await newTab.getByLabel('User name').waitFor();
  await inspect(newTab, 'sign-in', ['Password']);
  await newTab.goto(invitation.inviteUrl);
  await newTab.getByRole('alert').waitFor();
  await inspect(newTab, 'used-invitation', []);
});
