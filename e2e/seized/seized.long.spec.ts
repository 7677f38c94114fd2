import { fill } from '../account/fixture.ts';
import { holding } from '../leaks/files.ts';
import { checkScreen } from '../support/axe.ts';
import { Domain, expect, PASSWORD, Person, sharedWorkspace, test } from '../support/index.ts';
import { Profile } from './profile.ts';
import {
  addAuthenticator,
  byName,
  expectLocked,
  join,
  LOCK_PASSWORD,
  setLock,
  signOut,
  unlock,
} from './steps.ts';

const shared = sharedWorkspace();
const NEXT_PASSWORD = 'seven lanterns under a viaduct';
let home: Domain;

test.beforeAll(async () => {
  home = await Domain.start(shared, 'minitrue.org');
});

const devicesOf = (name: string) => home.run<unknown[]>('device', 'list', name);

async function visit(profile: Profile, address: string): Promise<Person> {
  const person = new Person(await profile.newPage(), address);
  await person.page.goto(byName(home.url));
  return person;
}

async function changePassword(person: Person): Promise<void> {
  await person.tab('Settings').click();
  await person.press('Change');
  await person.page.getByLabel('Current password').fill(PASSWORD);
  await person.page.getByLabel('New password').fill(NEXT_PASSWORD);
  await fill(person, { 'Repeat password': NEXT_PASSWORD });
  await expect(person.page.getByLabel('Current password')).toBeHidden();
  await person.expectStatus('Ready');
}

test('nothing is left after a removal, a deletion or a sign-out without the home', async ({ workspace }) => {
  const own = await Domain.start(workspace, 'minitrue.org');
  const profile = await Profile.create(workspace, 'rutherford84', 'aaronson84', 'charrington84');
  const removed = await join(await profile.newPage(), own, 'rutherford84');
  const deleted = await join(await profile.newPage(), own, 'aaronson84');
  const offline = await join(await profile.newPage(), own, 'charrington84');
  await signOut(offline);
  await offline.signIn('charrington84');
  await offline.expectStatus('Ready');
  await offline.dial('aaronson84');
  await deleted.press('Decline');

  await own.run('user', 'reset', 'rutherford84');
  await expect(removed.page.getByRole('alert')).toContainText('no longer knows this device');
  await deleted.tab('Settings').click();
  await deleted.press('Delete…');
  await fill(deleted, { 'Current password': PASSWORD });
  await expect(deleted.page.getByRole('alert')).toContainText('Your account was deleted');
  await own.stop();
  await offline.expectStatus('Reconnecting');
  await offline.tab('Settings').click();
  await offline.press('Sign out');
  await expect(offline.page.getByRole('alert')).toContainText('the server could not be told');
  expect(await profile.seize()).toEqual([]);
});

test('a copy of the profile is the account without a lock, and is useless with one', async ({
  workspace,
}) => {
  const profile = await Profile.create(workspace, 'winston84', LOCK_PASSWORD);
  const { address } = await join(await profile.newPage(), home, 'winston84');
  await profile.quit();
  const unlocked = await profile.copy();
  const thief = await visit(unlocked, address);
  await thief.press(address);
  await thief.expectStatus('Ready');
  await unlocked.quit();

  const winston = await visit(profile, address);
  await winston.press(address);
  await winston.tab('Settings').click();
  await winston.press('Lock with a password');
  await fill(winston, { 'Password of the lock': 'short', 'Repeat it': 'short' });
  await expect(winston.page.getByRole('alert')).toContainText('password');
  await checkScreen(winston.page, 'lock-new');
  await winston.press('Cancel');
  await setLock(winston);
  await checkScreen(winston.page, 'lock-settings');
  await changePassword(winston);
  expect(await profile.seize()).toEqual([]);
  // The browser has offered to save the account's password, but not the lock's.
  expect(holding(await profile.files(), /Sotto account/)).toContain('Default/Login Data');
  expect(holding(await profile.files(), /Sotto lock/)).not.toContain('Default/Login Data');

  const owner = await visit(profile, address);
  await unlock(owner);
  await owner.press(address);
  await owner.expectStatus('Ready');
  await owner.page.reload();
  await expectLocked(owner);
  await unlock(owner, NEXT_PASSWORD);
  await expect(owner.page.getByRole('alert')).toContainText('does not open the lock');
  await owner.press('I cannot unlock it');
  await checkScreen(owner.page, 'lock-lost');
  await owner.press('Erase and start again');
  await expect(owner.page.getByText('was erased from this browser')).toBeVisible();
  expect(await profile.finds()).toEqual([]);
  await owner.signIn('winston84', NEXT_PASSWORD);
  await owner.expectStatus('Ready');
});

test('a tab locks after its time, but not in a call, and a caller cannot keep it open', async ({
  page,
  workspace,
}) => {
  const profile = await Profile.create(workspace);
  const [syme, parsons] = [
    await join(await profile.newPage(), home, 'syme'),
    await join(page, home, 'parsons'),
  ];
  await setLock(syme);
  await syme.page.getByLabel('Lock when unused for').selectOption('1 minute');
  await expect(syme.page.getByLabel('Lock when unused for')).toHaveValue('1');
  /** As when the device sleeps: the date moves on, and no timer runs. */
  const sleep = () =>
    syme.page.evaluate(() => {
      const { now } = Date;
      Date.now = () => now() + 61_000;
    });
  await parsons.dial(syme.address);
  await syme.expectStatus('Incoming call');
  await sleep();
  await expectLocked(syme);
  await unlock(syme);
  await syme.answer();
  await syme.expectStatus('Connected');
  await sleep();

  const second = await visit(profile, syme.address);
  await unlock(second);
  await second.press(syme.address);
  await second.press('Lock now');
  await expectLocked(second);
  await syme.page.waitForTimeout(2000);
  await syme.expectStatus('Connected');
  await parsons.hangUp();
  await expectLocked(syme);

  // Erasing in one tab must not uncover the other, even for a moment.
  await syme.page.evaluate(() =>
    new MutationObserver(() => {
      if (document.querySelector('nav')) document.title = 'uncovered';
    }).observe(document.body, { childList: true, subtree: true }),
  );
  await second.press('I cannot unlock it');
  await second.press('Erase and start again');
  await expect(syme.button('Sign in')).toBeVisible();
  await expect(syme.page).toHaveTitle('Sotto');
  await expect.poll(() => devicesOf('syme')).toEqual([]);
});

test('a passkey without PRF sets no lock, one needs its user, and a lock can be removed', async ({
  page,
}) => {
  const jones = await join(page, home, 'jones');
  const unfit = await addAuthenticator(page, false);
  await jones.tab('Settings').click();
  await jones.press('Lock with a passkey');
  await expect(page.getByRole('alert')).toContainText('cannot encrypt');
  await unfit.remove();
  const passkey = await addAuthenticator(page, true);
  await jones.press('Lock with a passkey');
  await jones.press('Done');
  await expect(jones.button('Lock now')).toBeVisible();
  await checkScreen(page, 'lock-phone');
  await jones.press('Lock now');
  await jones.press('Unlock');
  await jones.tab('Settings').click();
  await jones.press('Remove the lock');
  await expect(jones.button('Lock with a passkey')).toBeVisible();
  await page.reload();
  await jones.expectStatus('Ready');

  await jones.tab('Settings').click();
  await jones.press('Lock with a passkey');
  await jones.press('Lock now');
  await passkey.verify(false);
  await jones.press('Unlock');
  await expect(page.getByRole('alert')).toContainText('did not answer');
  await expectLocked(jones);
});

test('a borrowed sign-in calls, changes the password and ends with a reload, beside a stored account', async ({
  page,
  workspace,
}) => {
  await signOut(await join(page, home, 'katharine84'));
  const profile = await Profile.create(workspace, 'katharine84');
  const owner = await join(await profile.newPage(), home, 'obrien');
  const katharine = await visit(profile, 'katharine84@minitrue.org');
  await katharine.page.getByLabel('This computer is borrowed').check();
  await checkScreen(katharine.page, 'borrowed-sign-in');
  await katharine.signIn('katharine84');
  await katharine.expectStatus('Ready');
  await katharine.call(owner);
  await katharine.hangUp(owner);
  await changePassword(katharine);
  await expect(katharine.page.getByLabel('Ring with a notification')).toHaveCount(0);
  await checkScreen(katharine.page, 'borrowed-settings');
  // The owner's key would open whatever was stored, so the list of stored accounts counts too.
  const other = await visit(profile, owner.address);
  await expect(other.page.getByRole('button', { name: '@' })).toHaveText([owner.address]);

  await katharine.page.reload();
  await expect(katharine.button('Sign in')).toBeVisible();
  await expect.poll(() => devicesOf('katharine84')).toEqual([]);
  await owner.expectStatus('Ready');
  await signOut(owner);
  expect(await profile.seize()).toEqual([]);
});

test('a window without a private file system says so before the invitation is used', async ({ page }) => {
  await page.addInitScript(() => {
    navigator.storage.getDirectory = () => Promise.reject(new DOMException('', 'SecurityError'));
  });
  const { address, inviteUrl } = await home.addUser('martin');
  const martin = new Person(page, address);
  await page.goto(inviteUrl);
  for (const label of ['Password', 'Repeat password'])
    await page.getByLabel(label, { exact: true }).fill(PASSWORD);
  await martin.press('Create account');
  await expect(page.getByRole('alert')).toContainText('cannot keep your account');
  await page.getByLabel('This computer is borrowed').check();
  await martin.press('Create account');
  await martin.expectStatus('Ready');
});
