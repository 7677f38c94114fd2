/** One account's life, from its first contact to its deletion, on two devices. */
import { checkbox, expectAlert, expectText, nameOn } from '../call-keys/screen.ts';
import { checkScreen } from '../support/axe.ts';
import { expect, PASSWORD, type Person, sharedWorkspace, test } from '../support/index.ts';
import { byKeyboard } from '../support/keyboard.ts';
import { type Fixture, fill, rowsOf, setUp, written } from './fixture.ts';

const workspace = sharedWorkspace();
let stage: Fixture;
let code: string;
const hosts = new Set<string>();
const [sent, violations, crashes]: [string[], string[], Error[]] = [[], [], []];

test.describe.configure({ mode: 'serial' });

test.beforeAll(async ({ browser }) => {
  stage = await setUp(workspace, browser, {
    async watch(page) {
      page.on('pageerror', (error) => crashes.push(error));
      page.on('websocket', (socket) => hosts.add(new URL(socket.url()).host));
      page.context().on('request', (request) => {
        hosts.add(new URL(request.url()).host);
        sent.push(`${request.url().split('#')[0]} ${request.postData()}`);
      });
      await page.exposeFunction('violated', (directive: string) => void violations.push(directive));
      await page.addInitScript(
        `addEventListener('securitypolicyviolation', (e) => violated(e.effectiveDirective))`,
      );
    },
  });
});

async function reopen(person: Person, tab: string) {
  await person.page.reload();
  await person.expectStatus('Ready');
  await person.tab(tab).click();
}

test('a contact link verifies a key, and a forged one is warned of', async () => {
  const { winston, julia } = stage;
  await byKeyboard(julia.tab('Contacts'));
  await byKeyboard(julia.button('Your contact link'));
  await expect(julia.page.getByRole('img', { name: 'QR code' })).toBeVisible();
  await checkScreen(julia.page, 'contact-link');
  const link = await julia.page.getByRole('code').innerText();

  await winston.page.goto(link);
  await expectText(winston, julia.address);
  expect(winston.page.url()).not.toContain('#');
  await checkScreen(winston.page, 'contact-offer');
  await written([winston], () => fill(winston, { Name: 'Julia <b>Dixon</b>' }));

  await byKeyboard(winston.tab('Contacts'));
  await expect(rowsOf(winston).getByRole('img', { name: 'Verified key' })).toBeVisible();
  await byKeyboard(winston.button('Add'));
  await fill(winston, {
    'address or contact link': link.replace(/(?<==.{8})./, (c) => (c === 'A' ? 'B' : 'A')),
  });
  await expectAlert(winston, 'not the key that you have');
  await byKeyboard(winston.button('Not now'));
  await expect(winston.button('Add')).toBeFocused();
});

test('contacts added on two devices are on both', async () => {
  const { winston, laptop } = stage;
  await laptop.tab('Contacts').click();
  await laptop.press('Add');
  await winston.press('Add');
  await written([winston, laptop], () =>
    Promise.all([
      fill(winston, { 'address or contact link': 'obrien@miniluv.org', Name: 'O’Brien' }),
      fill(laptop, { 'address or contact link': 'syme', Name: 'Syme' }),
    ]),
  );
  for (const device of [winston, laptop]) {
    await expect(rowsOf(device)).toHaveText([/Julia <b>Dixon<\/b>/, /O’Brien/, /Syme/]);
  }
  await byKeyboard(rowsOf(winston).getByRole('button', { name: 'syme@minitrue.org' }));
  await checkScreen(winston.page, 'contacts');
  await byKeyboard(winston.button('Remove'));
  await expect(rowsOf(winston)).toHaveCount(2);
});

test('a call is made by keyboard, goes on behind other screens, and is listed once on each device', async () => {
  const { winston, laptop, julia } = stage;
  await julia.tab('Phone').click();
  await checkbox(julia, 'Show my name').check();
  await julia.dial(winston.address);
  await laptop.expectStatus('Incoming call');
  await expect(nameOn(winston)).toHaveText(`Julia <b>Dixon</b> ${julia.address}`);
  await expectText(winston, 'Verified key');
  await written([laptop], () => byKeyboard(winston.button('Answer')));
  await winston.expectStatus('Connected');

  await byKeyboard(winston.tab('Contacts'));
  await expect(winston.page.getByRole('region', { name: 'Your call' })).toContainText('Julia');
  await expect(winston.page.locator('audio')).toHaveJSProperty('paused', false);
  await checkScreen(winston.page, 'call-bar');
  await written([winston, julia], () => byKeyboard(winston.button('Hang up')));

  await byKeyboard(winston.button('Call Julia <b>Dixon</b>'));
  await julia.expectStatus('Incoming call');
  await written([winston, julia], () => winston.hangUp(julia));
  await expect(julia.tab('History')).toHaveAccessibleName('History 1 missed');
  await julia.tab('History').click();
  await expect(rowsOf(julia)).toHaveText([/Hidden caller Missed/, /winston@minitrue.org Outgoing · 0:\d\d/]);
  await expect(julia.tab('History')).toHaveAccessibleName('History');
  await byKeyboard(rowsOf(julia).getByRole('button', { name: 'Outgoing' }));
  await checkScreen(julia.page, 'history');

  await winston.tab('History').click();
  await reopen(laptop, 'History');
  for (const device of [winston, laptop])
    await expect(rowsOf(device)).toHaveText([/Julia.* Not answered/, /Julia.* Incoming · 0:\d\d/]);
});

test('the history can be cleared for all devices, and switched off', async () => {
  const { winston, laptop, julia } = stage;
  await byKeyboard(winston.button('Clear'));
  await written([winston], () => byKeyboard(winston.button('Clear history')));
  await expectText(laptop, 'No calls yet');

  await julia.tab('Settings').click();
  await written([julia], () => byKeyboard(checkbox(julia, 'Keep a history'), 'Space'));
  await julia.tab('Phone').click();
  await julia.dial('goldstein');
  await julia.expectStatus('Ringing');
  await written([julia], () => julia.press('Hang up'));
  await julia.tab('History').click();
  await expectText(julia, 'History is off');
});

test('a device is named, seen from another and revoked', async () => {
  const { winston, laptop } = stage;
  await laptop.tab('Settings').click();
  await laptop.press('Manage');
  await rowsOf(laptop).getByRole('button', { name: 'This device' }).click();
  await laptop.page.getByRole('textbox', { name: 'Name', exact: true }).fill('Attic laptop');
  await written([laptop], () => laptop.press('Save'));

  await reopen(winston, 'Settings');
  await byKeyboard(winston.button('Manage'));
  await expect(rowsOf(winston)).toHaveText([/Chrome · Linux \([\dA-F]{4}\) This device/, /Attic laptop/]);
  await byKeyboard(rowsOf(winston).getByRole('button', { name: 'Attic laptop' }));
  await checkScreen(winston.page, 'devices');
  await byKeyboard(winston.button('Remove this device'));
  await checkScreen(winston.page, 'device-removal');
  await fill(winston, { 'Current password': PASSWORD });
  await expect(rowsOf(winston)).toHaveCount(1);
  await expectAlert(laptop, 'no longer knows this device');
});

test('a recovery code is made, and the password is changed', async () => {
  const { winston, laptop } = stage;
  await byKeyboard(winston.button('Make a code'));
  await fill(winston, { 'Current password': 'a wrong one' });
  await expectAlert(winston, 'not your password');
  await fill(winston, { 'Current password': PASSWORD });
  code = await winston.page.locator('.recovery-code').innerText();
  await byKeyboard(winston.button('Change'));
  await checkScreen(winston.page, 'password');

  const next = 'oranges and lemons';
  await fill(winston, { 'Current password': PASSWORD, 'New password': next, 'Repeat password': next });
  await expectAlert(winston, 'Your password was changed');
  await winston.expectStatus('Ready');
  await expect(winston.page.locator('.recovery-code')).not.toHaveText(code);
  code = await winston.page.locator('.recovery-code').innerText();
  await laptop.signIn('winston');
  await expectText(laptop, 'Wrong user name or password');
  await laptop.signIn('winston', next);
  await laptop.tab('Contacts').click();
  await expect(rowsOf(laptop)).toHaveCount(2);
  await expect(winston.page.getByText('Another browser signed in to your account')).toBeVisible();
  await checkScreen(winston.page, 'new-sign-in');
});

test('"Forgot password?" says what a reset loses, and the code saves the keys', async () => {
  const { winston, laptop, julia } = stage;
  await laptop.tab('Settings').click();
  await laptop.press('Sign out');
  await byKeyboard(laptop.page.getByRole('link', { name: 'Forgot password?' }));
  await expect(rowsOf(laptop)).toHaveText([/your keys/, /your contacts/, /your call links/]);
  await checkScreen(laptop.page, 'forgot-password');
  const fields = { 'User name': 'winston', 'New password': PASSWORD, 'Repeat password': PASSWORD };
  await fill(laptop, { ...fields, 'Recovery code': code.toLowerCase() });
  await laptop.expectStatus('Ready');
  await expectAlert(winston, 'no longer knows this device');

  await julia.tab('Phone').click();
  await julia.dial(laptop.address);
  await expectText(julia, 'Same key as before');
  await expectText(laptop, 'Verified key');
  await julia.hangUp(laptop);
});

test('an account is deleted from the server and the browser', async () => {
  const { home, laptop } = stage;
  await laptop.tab('Settings').click();
  await byKeyboard(laptop.button('Delete…'));
  await checkScreen(laptop.page, 'delete-account');
  await fill(laptop, { 'Current password': PASSWORD });
  await expectText(laptop, 'Your account was deleted');
  expect(await laptop.page.evaluate(() => indexedDB.databases())).toEqual([]);
  expect(await home.run('user', 'list')).toMatchObject([{ address: 'julia@minitrue.org' }]);
});

test('in all this no name or secret was sent, no other origin was asked, and the policy refuses one', async () => {
  const { home, julia } = stage;
  expect(sent.join()).toContain('recoveryKey');
  for (const secret of [
    'Dixon',
    'obrien',
    'miniluv',
    'Attic',
    'Linux',
    'oranges',
    PASSWORD,
    code,
    'contact=',
  ])
    expect(sent.filter((request) => request.includes(secret)).length, secret).toBe(0);
  const { host, origin } = new URL(julia.page.url());
  expect([[...hosts], violations, crashes]).toEqual([[host], [], []]);

  // The same server, under its other name.
  const elsewhere = origin === home.url ? `http://localhost:${home.ports.http}` : home.url;
  await julia.page.evaluate(async (url) => {
    const add = (tag: string, fields: object) =>
      document.head.append(Object.assign(document.createElement(tag), fields));
    add('script', { text: 'document.title = "ran"' });
    add('style', { textContent: 'body { color: red }' });
    add('img', { src: `${url}/favicon.svg` });
    await fetch(`${url}/healthz`, { mode: 'no-cors' }).catch(() => {});
  }, elsewhere);
  await expect
    .poll(() => violations.toSorted())
    .toEqual(['connect-src', 'img-src', 'script-src-elem', 'style-src-elem']);
});
