import { rowsOf } from '../account/fixture.ts';
import { checkbox } from '../call-keys/screen.ts';
import { Domain, expect, type Invitation, Person, test } from '../support/index.ts';
import { buildRelease } from './release.ts';

test("after an upgrade, a browser has all that the release stored, and the release's printed link rings it", async ({
  browser,
  context,
  workspace,
}) => {
  const release = await buildRelease(workspace, ['web', 'web/guest']);
  const home = await Domain.reserve(workspace, 'minitrue.org');
  await release.sotto(home, 'init', '--domain', home.name, '--port-base', String(home.ports.http));
  const server = await release.serve(home);
  const signUp = async (name: string) =>
    Person.join(await context.newPage(), await release.sotto<Invitation>(home, 'user', 'add', name));
  const [winston, julia] = [await signUp('winston'), await signUp('julia')];

  await winston.tab('Links').click();
  await winston.press('New link');
  await winston.page.getByLabel('Label').fill('Poster');
  await winston.press('Make link');
  const link = await winston.page.getByRole('textbox', { name: 'Link' }).inputValue();
  await winston.tab('Phone').click();
  await winston.chooseMode('privasip1-ecies');
  await checkbox(winston, 'Show my name').check();
  await checkbox(julia, 'Show my name').check();
  // Without the addon the release has no relay, so its calls go direct.
  await julia.dial(winston.address);
  await julia.press('Connect directly');
  await winston.answer();
  await winston.press('Connect directly');
  await Promise.all([julia.expectStatus('Connected'), winston.expectStatus('Connected')]);
  await julia.hangUp(winston);
  // So soon after a call, the release keeps a block on the device, and the home does not have it yet.
  await winston.tab('History').click();
  await rowsOf(winston).first().getByRole('button', { name: 'Incoming' }).click();
  await winston.press('Block');
  await expect(winston.button('Unblock')).toBeVisible();
  await julia.page.close();
  await server.stop();

  await home.start();
  await winston.page.reload();
  await winston.expectStatus('Ready');
  const elsewhere = await browser.newContext();
  workspace.defer(() => elsewhere.close());
  for (const device of [winston, await winston.onDevice(await elsewhere.newPage())]) {
    await expect(checkbox(device, 'Show my name')).toBeChecked();
    await device.tab('History').click();
    await expect(rowsOf(device)).toHaveText([/julia.*Incoming/]);
    await device.tab('Settings').click();
    await expect(device.page.getByRole('radio', { name: / privasip1-ecies$/ })).toBeChecked();
    await expect(device.button(`Unblock ${julia.address}`)).toBeVisible();
  }

  const guest = new Person(await context.newPage(), 'a guest');
  await guest.page.goto(link);
  await guest.press('Call');
  await winston.answer();
  await Promise.all([guest.expectStatus('Connected'), winston.expectStatus('Connected')]);
});
