/** Nothing that the screen calls saved is lost, and a device learns at once what has happened elsewhere. */
import { checkbox, expectAlert, expectText } from '../call-keys/screen.ts';
import { checkScreen } from '../support/axe.ts';
import { expect, PASSWORD, Person, sharedWorkspace, test } from '../support/index.ts';
import { type Fixture, fill, rowsOf, setUp } from './fixture.ts';

const NEXT_PASSWORD = 'oranges and lemons';
const VAULT = '**/api/v1/vault';
const workspace = sharedWorkspace();
let stage: Fixture;

test.describe.configure({ mode: 'serial' });

test.beforeAll(async ({ browser }) => {
  stage = await setUp(workspace, browser);
});

async function addContact(person: Person, address: string, name: string) {
  await person.tab('Contacts').click();
  await person.press('Add');
  await fill(person, { 'address or contact link': address, Name: name });
  await expect(person.button('Add')).toBeFocused();
}

async function changePassword(person: Person, current: string, next: string) {
  await person.tab('Settings').click();
  await person.press('Change');
  await fill(person, { 'Current password': current, 'New password': next, 'Repeat password': next });
  await expectAlert(person, 'Your password was changed');
}

test('a block and a contact from just after a call are on the other device, though the tab was closed', async () => {
  const { winston, laptop, julia } = stage;
  await checkbox(julia, 'Show my name').check();
  await julia.dial(winston.address);
  await winston.press('Decline');
  await winston.tab('History').click();
  await rowsOf(winston).getByRole('button', { name: 'Declined' }).click();
  await winston.press('Block');
  await addContact(winston, 'syme', 'Syme of Research');
  const url = winston.page.url();
  await winston.page.goto('about:blank');

  await laptop.tab('Contacts').click();
  await expectText(laptop, 'Syme of Research');
  await laptop.tab('Settings').click();
  await expect(laptop.button(`Unblock ${julia.address}`)).toBeVisible();
  await winston.page.goto(url);
  await winston.expectStatus('Ready');
});

test('"Do not disturb" and the privacy settings reach an open device', async () => {
  const { winston, laptop } = stage;
  await winston.press('Do not disturb');
  await laptop.expectStatus('Do not disturb');
  await checkbox(laptop, 'Do not disturb').uncheck();
  await winston.expectStatus('Ready');

  await checkbox(winston, 'Show my name').check();
  await winston.chooseMode('privasip1-ecies');
  await checkbox(laptop, 'Offer a direct call').check();
  await expect(laptop.page.getByRole('radio', { name: / privasip1-ecies$/ })).toBeChecked();
  await winston.tab('Settings').click();
  await expect(checkbox(winston, 'Offer a direct call')).toBeChecked();
});

test('adding a saved address keeps its name, and blocking a domain blocks no user', async () => {
  const { winston } = stage;
  await fill(winston, { 'Block a person': 'evil.org' });
  await expect(winston.button('Unblock @evil.org')).toBeVisible();
  await checkScreen(winston.page, 'settings-blocked');
  await addContact(winston, 'syme', '');
  await expectText(winston, 'Syme of Research');
});

test('an edit that the home lacks is called unsaved, and outlasts a password change elsewhere', async () => {
  const { winston, laptop } = stage;
  await winston.page.route(VAULT, (route) => route.abort());
  await addContact(winston, 'parsons', 'Tom Parsons');
  await expectText(winston, '1 change is not saved yet');
  await winston.tab('Settings').click();
  await winston.press('Sign out');
  await expectAlert(winston, 'Signing out now loses');
  await checkScreen(winston.page, 'unsaved');

  // The home carries the change out, and its reply is lost.
  await laptop.page.route('**/api/v1/password', (route) => route.fetch().then(() => route.abort()));
  await changePassword(laptop, PASSWORD, NEXT_PASSWORD);
  await winston.page.unroute(VAULT);
  await expect(winston.page.getByRole('alert')).toContainText([
    'no longer knows this device',
    '1 change is not saved',
  ]);
  await checkScreen(winston.page, 'stranded');
  await winston.signIn('winston', NEXT_PASSWORD);
  await laptop.tab('Contacts').click();
  await expect(rowsOf(laptop)).toContainText([/Syme of Research/, /Tom Parsons/]);
});

test('the privacy settings are there after a new sign-in', async () => {
  const { winston } = stage;
  await expect(checkbox(winston, 'Show my name')).toBeChecked();
  await winston.tab('Settings').click();
  await expect(winston.page.getByRole('radio', { name: / privasip1-ecies$/ })).toBeChecked();
  await expect(checkbox(winston, 'Offer a direct call')).toBeChecked();
});

test('a new recovery code stays on show until it is written down', async () => {
  const { winston } = stage;
  await winston.press('Make a code');
  await fill(winston, { 'Current password': NEXT_PASSWORD });
  const shown = winston.page.locator('.recovery-code');
  const code = await shown.innerText();
  for (const tab of ['Contacts', 'Settings', 'Phone']) {
    await winston.tab(tab).click();
    await expect(shown).toHaveText(code);
  }
  await checkScreen(winston.page, 'unkept-code');
  await winston.press('I have written it down');
  await expect(shown).toHaveCount(0);
});

test("signing out leaves no contact link's address on show", async () => {
  const { winston, julia } = stage;
  await julia.tab('Contacts').click();
  await julia.press('Your contact link');
  await winston.page.goto(await julia.page.getByRole('code').innerText());
  await expectText(winston, julia.address);
  await winston.tab('Settings').click();
  await winston.press('Sign out');
  await expectAlert(winston, 'was erased from this browser');
  await expect(winston.page.locator('body')).not.toContainText('julia');
  expect(await winston.page.evaluate(() => Object.keys(sessionStorage))).toEqual([]);
});

test('the tabs of a disabled, reset or removed user say so, and the right password is told the truth', async ({
  page,
}) => {
  const { home, laptop, julia } = stage;
  const syme = await Person.join(page, await home.addUser('syme'));
  const secondTab = new Person(await laptop.page.context().newPage(), laptop.address);
  await secondTab.page.goto(laptop.page.url());
  await secondTab.press(laptop.address);
  await laptop.expectStatus('In another tab');
  await home.run('user', 'disable', 'winston');
  await home.run('user', 'reset', 'julia');
  await home.run('user', 'remove', 'syme');
  for (const person of [laptop, secondTab, julia, syme])
    await expectAlert(person, 'disabled, reset or removed');

  await laptop.signIn('winston', PASSWORD);
  await expectText(laptop, 'Wrong user name or password');
  await laptop.signIn('winston', NEXT_PASSWORD);
  await expectText(laptop, 'Your account is disabled');
  await checkScreen(laptop.page, 'disabled');
});
