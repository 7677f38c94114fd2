import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { Domain, expect, PASSWORD, Person, sharedWorkspace, test } from './support/index.ts';

const workspace = sharedWorkspace();
let home: Domain;

test.beforeAll(async () => {
  home = await Domain.start(workspace, 'minitrue.org');
});

/** The names of all that the origin keeps, as one tab sees it. */
const storageOf = (page: Page) =>
  page.evaluate(async () => [
    ...(await indexedDB.databases()).map(({ name }) => name),
    ...Object.keys(sessionStorage),
    ...Object.keys(localStorage),
  ]);

async function signOut(person: Person) {
  await person.press('Settings');
  await person.press('Sign out');
}

async function openStored(page: Page, origin: string, address: string) {
  const person = new Person(page, address);
  await page.goto(origin);
  await person.press(address);
  await person.expectStatus('Ready');
  return person;
}

test('an invitation checks the password, leaves the address bar, and works once', async ({ page }) => {
  const invitation = await home.addUser('winston');
  const winston = new Person(page, invitation.address);
  await page.goto(invitation.inviteUrl);
  await expect(page.getByText('winston@minitrue.org')).toBeVisible();
  expect(page.url()).not.toContain('invite');
  await page.reload();

  for (const [password, repeated, complaint] of [
    ['seven77', 'seven77', 'too short'],
    [PASSWORD, 'something else', 'differ'],
  ] as const) {
    await page.getByLabel('Password', { exact: true }).fill(password);
    await page.getByLabel('Repeat password').fill(repeated);
    await winston.press('Create account');
    await expect(page.getByRole('alert')).toContainText(complaint);
  }
  await page.getByLabel('Repeat password').fill(PASSWORD);
  await page.keyboard.press('Enter');
  await winston.expectStatus('Ready');

  // Only the fragment changes, as when a link is pasted into the open tab.
  await page.goto(invitation.inviteUrl);
  await expect(page.getByRole('alert')).toContainText('used or has expired');
  await winston.press('Continue without it');
  await winston.expectStatus('Ready');
});

test('two tabs of one profile keep their own accounts over a reload, and call', async ({ context }) => {
  const julia = await Person.join(await context.newPage(), await home.addUser('julia'));
  const syme = await Person.join(await context.newPage(), await home.addUser('syme'));
  for (const person of [julia, syme]) {
    await person.page.reload();
    await person.expectStatus('Ready');
    await expect(person.page.getByText(person.address)).toBeVisible();
  }
  await julia.call(syme);
  await syme.hangUp(julia);
});

test('signing out erases the account in every tab, and only the password brings it back', async ({
  context,
}) => {
  const [requests, frames, logged]: [string[], string[], string[]] = [[], [], []];
  const origins = new Set<string>();
  context.on('console', (message) => logged.push(message.text()));
  context.on('request', (request) => {
    origins.add(new URL(request.url()).host);
    const basic = atob(request.headers().authorization?.replace('Basic ', '') ?? '');
    requests.push(`${request.url()} ${JSON.stringify(request.headers())} ${basic} ${request.postData()}`);
  });
  const page = await context.newPage();
  page.on('websocket', (socket) => {
    origins.add(new URL(socket.url()).host);
    socket.on('framesent', ({ payload }) => frames.push(String(payload)));
  });

  const parsons = await Person.join(page, await home.addUser('parsons'), 'doubleplusgood');
  const otherTab = await openStored(await context.newPage(), page.url(), parsons.address);
  const removal = page.waitForResponse('**/sign-out');
  await signOut(parsons);
  await expect(page.getByRole('alert')).toContainText('was erased from this browser');
  await expect(otherTab.page.getByRole('alert')).toContainText('signed out in another tab');
  expect((await removal).ok()).toBe(true);
  expect(frames.join()).toContain('Expires: 0');
  expect([await storageOf(page), await storageOf(otherTab.page)]).toEqual([[], []]);

  await parsons.signIn('parsons', 'doubleplusungood');
  await expect(page.getByText('Wrong user name or password')).toBeVisible();
  await parsons.signIn(' Parsons@minitrue.org', 'doubleplusgood');
  await parsons.expectStatus('Ready');

  expect(requests.join()).toContain('"finish"');
  expect([...requests, ...frames].join()).not.toContain('doubleplus');
  expect([...frames, ...logged].join()).not.toContain('parsons');
  expect([...origins]).toEqual([new URL(page.url()).host]);
});

test('a device that the server forgot is erased, and a new invitation starts afresh', async ({ page }) => {
  const tillotson = await Person.join(page, await home.addUser('tillotson'));
  await tillotson.press('Settings');
  await page.getByRole('radio', { name: 'Hide nothing' }).check();
  const invitation = await home.run<{ address: string; inviteUrl: string }>('user', 'reset', 'tillotson');
  await Person.join(page, invitation);
  await expect(page.getByText('Privacy mode: Hide both names')).toBeVisible();

  await home.run('user', 'reset', 'tillotson');
  await page.reload();
  await expect(page.getByRole('alert')).toContainText('no longer knows this device');
  // The line says so first, and the erasing follows.
  await expect.poll(() => storageOf(page)).toEqual([]);
});

test('the phone comes back after a restart, and signs out without its server', { tag: '@long' }, async ({
  context,
  workspace,
}) => {
  const domain = await Domain.start(workspace, 'miniluv.org');
  const obrien = await Person.join(await context.newPage(), await domain.addUser('obrien'));
  const martin = await Person.join(await context.newPage(), await domain.addUser('martin'));

  await domain.stop();
  await obrien.expectStatus('Reconnecting');
  await expect(obrien.page.getByRole('alert')).toContainText('Your server cannot be reached');
  await expect(obrien.button('Call')).toBeDisabled();
  await domain.start();
  await Promise.all([obrien.expectStatus('Ready'), martin.expectStatus('Ready')]);
  await obrien.call(martin);
  expect(await obrien.page.pageErrors()).toEqual([]);

  await domain.stop();
  await obrien.expectStatus('Reconnecting');
  await signOut(obrien);
  await expect(obrien.page.getByRole('alert')).toContainText('the server could not be told');
  // What is left is the other account's database.
  expect(await storageOf(obrien.page)).toEqual([expect.stringMatching(/^sotto-[\da-f-]{36}$/)]);
});

test('the phone never picks a mode that hides less, even if no other is allowed', async ({
  page,
  workspace,
}) => {
  const domain = await Domain.init(workspace, 'minipax.org');
  await appendFile(join(domain.data, 'sotto.toml'), 'modes = ["plain"]\n');
  await domain.start();
  const { address, inviteUrl } = await domain.addUser('jones');
  const jones = new Person(page, address);
  await page.goto(inviteUrl);
  await page.getByLabel('Password', { exact: true }).fill(PASSWORD);
  await page.getByLabel('Repeat password').fill(PASSWORD);
  await jones.press('Create account');
  await expect(page.getByRole('alert')).toContainText('does not allow your privacy mode');

  await jones.press('Settings');
  await expect(page.getByRole('radio', { disabled: true })).toHaveCount(5);
  await page.getByRole('radio', { name: 'Hide nothing' }).check();
  await jones.expectStatus('Ready');
});

test('an invitation waits for a server that cannot be reached', async ({ page }) => {
  const { address, inviteUrl } = await home.addUser('ampleforth');
  await page.route('**/api/**', (route) => route.abort(), { times: 1 });
  await page.goto(inviteUrl);
  await expect(page.getByRole('alert')).toContainText('Your server cannot be reached');
  await page.getByRole('button', { name: 'Try again' }).click();
  await expect(page.getByText(address)).toBeVisible();
});

test('an insecure page says what to open instead', async ({ page }) => {
  // The test itself answers for this name, which never reaches the network.
  await page.route('http://sotto.test/**', async (route) => {
    const url = home.url + new URL(route.request().url()).pathname;
    await route.fulfill({ response: await route.fetch({ url }) });
  });
  await page.goto('http://sotto.test/');
  await expect(page.getByRole('alert')).toContainText('Open the https:// link');
  // The icon may still be on its way.
  await page.unrouteAll({ behavior: 'wait' });
});

test('a browser without WebRTC is told why it cannot call', async ({ page }) => {
  await page.addInitScript(() => Reflect.deleteProperty(window, 'RTCPeerConnection'));
  await page.goto(home.url);
  await expect(page.getByRole('alert')).toContainText('Calls are turned off in this browser');
});
