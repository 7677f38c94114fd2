import { Profile } from '../seized/profile.ts';
import { EVERY_KIND, setLock, signOut } from '../seized/steps.ts';
import { Domain, expect, type Invitation, Person, test } from '../support/index.ts';
import { buildRelease } from './release.ts';

const kindsOf = (finds: string[]) => [...new Set(finds.map((find) => find.split(' ')[0]))].sort();
/** No page can erase what the release left in these. */
const OUT_OF_REACH = /^name in Default\/(Session Storage|Web Data|Login Data)/;

test('what the release left in a profile is moved, and then erased', async ({ workspace }) => {
  const release = await buildRelease(workspace, ['web']);
  const home = await Domain.reserve(workspace, 'minitrue.org');
  await release.sotto(home, 'init', '--domain', home.name, '--port-base', String(home.ports.http));
  const server = await release.serve(home);
  const profile = await Profile.create(workspace, 'ampleforth84', 'rutherford84');
  const signUp = async (name: string) =>
    Person.join(await profile.newPage(), await release.sotto<Invitation>(home, 'user', 'add', name));

  // The control: the release's own sign-out leaves everything.
  const gone = await signUp('rutherford84');
  await gone.press('Settings');
  await gone.press('Sign out');
  await expect(gone.page.getByRole('alert')).toContainText('erased');
  await gone.signIn('rutherford84');
  await gone.expectStatus('Ready');
  const { address, page } = await signUp('ampleforth84');
  await page.getByRole('button', { name: 'Settings' }).click();
  await page.getByRole('radio', { name: / classic$/ }).check();
  const { origin } = new URL(page.url());
  const left = await profile.seize();
  expect(kindsOf(left)).toEqual(EVERY_KIND);
  await server.stop();

  await home.start();
  // Chromium gives each run a new file for its tabs. So only the release's own is excused.
  const oldTabs = left.filter((find) => find.startsWith('name in Default/Sessions/'));
  const reachable = async () =>
    (await profile.seize()).filter((find) => !OUT_OF_REACH.test(find) && !oldTabs.includes(find));
  async function open(address: string) {
    const person = new Person(await profile.newPage(), address);
    await person.page.goto(origin);
    await person.press(address);
    await person.expectStatus('Ready');
    await person.tab('Settings').click();
    return person;
  }
  const moved = await open(address);
  await expect(moved.page.getByRole('radio', { name: / classic$/ })).toBeChecked();
  await expect(moved.page.getByText('in a way that a lock cannot cover')).toBeVisible();
  await expect(moved.button('Lock with a password')).toHaveCount(0);
  expect(kindsOf(await reachable())).toEqual(['key']);

  // One old key is erased by signing out, and the other is replaced by signing in over it.
  const rutherford = await open(gone.address);
  await signOut(rutherford);
  await rutherford.signIn('ampleforth84');
  await rutherford.expectStatus('Ready');
  await setLock(rutherford);
  expect(await reachable()).toEqual([]);
});
