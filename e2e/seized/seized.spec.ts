import { checkScreen } from '../support/axe.ts';
import { Domain, expect, PASSWORD, Person, sharedWorkspace, test } from '../support/index.ts';
import { Profile } from './profile.ts';
import { addAuthenticator, byName, EVERY_KIND, expectLocked, join, signOut } from './steps.ts';

const shared = sharedWorkspace();
let home: Domain;

test.beforeAll(async () => {
  home = await Domain.start(shared, 'minitrue.org');
});

test('after signing out, the profile holds nothing of the account', async ({ workspace }) => {
  const profile = await Profile.create(workspace, 'ampleforth84');
  const person = await join(await profile.newPage(), home, 'ampleforth84');
  await person.page.reload();
  await person.expectStatus('Ready');
  // The control: without a lock, the browser's key is on disk.
  expect(await profile.finds()).toEqual([expect.stringMatching(/^key in Default\/.*File ?System/)]);

  await signOut(person);
  expect(profile.known).toEqual(EVERY_KIND);
  expect(await profile.seize()).toEqual([]);
});

test('a passkey locks a tab, which still rings, and the profile holds nothing', async ({
  page,
  workspace,
}) => {
  const profile = await Profile.create(workspace, 'withers84');
  const [withers, julia] = await Promise.all([
    join(await profile.newPage(), home, 'withers84'),
    join(page, home, 'julia'),
  ]);
  await addAuthenticator(withers.page, true);
  await withers.tab('Settings').click();
  await withers.press('Lock with a passkey');
  await withers.press('Lock now');
  await julia.dial(withers.address);
  await withers.expectStatus('Incoming call');
  await expectLocked(withers);
  await expect(withers.button('Answer')).toHaveCount(0);
  await checkScreen(withers.page, 'lock-ringing');
  await withers.press('Unlock');
  await withers.answer();
  await julia.expectStatus('Connected');
  await withers.hangUp(julia);

  await withers.page.reload();
  await expectLocked(withers);
  await withers.press('Unlock');
  await withers.expectStatus('Ready');
  expect(profile.known).toEqual(EVERY_KIND);
  expect(await profile.seize()).toEqual([]);
});

test('a borrowed computer stores nothing, and its device goes with the tab', async ({ workspace }) => {
  const profile = await Profile.create(workspace, 'tillotson84');
  const { address, inviteUrl } = await home.addUser('tillotson84');
  const person = new Person(await profile.newPage(), address);
  const { page } = person;
  await page.goto(byName(inviteUrl));
  await page.getByLabel('This computer is borrowed').check();
  for (const label of ['Password', 'Repeat password'])
    await page.getByLabel(label, { exact: true }).fill(PASSWORD);
  await person.press('Create account');
  await person.expectStatus('Ready');
  await page.getByRole('combobox', { name: 'Language' }).selectOption('es');
  await expect(page.locator('html')).toHaveAttribute('lang', 'es');
  const devices = () => home.run<unknown[]>('device', 'list', 'tillotson84');
  expect(await devices()).toHaveLength(1);
  await page.close();
  await expect.poll(devices).toEqual([]);

  expect(profile.known).toEqual(EVERY_KIND);
  expect(await profile.seize()).toEqual([]);
  const stores = /IndexedDB|Local Storage|Session Storage|Service Worker|File ?System/;
  const files = (await profile.files()).filter(
    ({ path, text }) => stores.test(path) && /localhost/.test(text),
  );
  expect(files.map(({ path }) => path)).toEqual([]);
});
