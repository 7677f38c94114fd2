/** What people are told without asking: that calls are recorded, that a text is lost, and that no relay answers. */
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expectAlert, expectText } from '../call-keys/screen.ts';
import { tapWebSockets } from '../privacy/traffic.ts';
import { checkScreen } from '../support/axe.ts';
import { Domain, expect, Person, sharedWorkspace, test } from '../support/index.ts';
import { Network } from '../uptime/network.ts';

const RECORDS = 'miniluv.org keeps call records for 7 days';

const workspace = sharedWorkspace();
let winston: Person;
let julia: Person;
let network: Network;
let frames: string[];

test.beforeAll(async ({ browser }) => {
  const [here, there] = await Promise.all([
    Domain.init(workspace, 'minitrue.org'),
    Domain.init(workspace, 'miniluv.org'),
  ]);
  await appendFile(join(there.data, 'sotto.toml'), '[records]\nenabled = true\nretention_days = 7\n');
  await Promise.all([here.addPeer(there), there.addPeer(here)]);
  await Promise.all([here.start(), there.start()]);
  network = await Network.before(workspace, here);
  const context = await browser.newContext();
  workspace.defer(() => context.close());
  const [page, { address, inviteUrl }] = [await context.newPage(), await here.addUser('winston')];
  frames = tapWebSockets(page);
  [winston, julia] = await Promise.all([
    Person.join(page, { address, inviteUrl: `${network.via(inviteUrl).replace('#', '%23')}).` }),
    Person.join(await context.newPage(), await there.addUser('julia')),
  ]);
});

test('call records are shown before a call, and a text is delivered or shown to be lost', async () => {
  await expectText(julia, RECORDS);
  await expect(winston.page.getByText('call records')).toHaveCount(0);
  await checkScreen(julia.page, 'records');
  await winston.dial(julia.address);
  await expectAlert(winston, RECORDS);
  expect(frames.join()).not.toMatch(/(?:INVITE|MESSAGE) sip/);
  await checkScreen(winston.page, 'records-question');
  await winston.press('Continue');
  await julia.answer();

  async function write(body: string) {
    await winston.page.getByLabel('Message').fill(body);
    await winston.press('Send');
  }
  const log = winston.page.getByRole('log').locator('p');
  await winston.press('Text');
  await write('one');
  await expect(log).toHaveText(['You wrote: one']);
  await winston.page.getByLabel('Message').fill('two');
  network.down();
  await winston.page.keyboard.press('Enter');
  await expect(log).toHaveText(['You wrote: one', 'You wrote: two Not delivered yet']);
  await winston.expectStatus('Reconnecting');
  await write('three');
  await expectText(winston, 'That was not sent');
  await expect(winston.page.getByLabel('Message')).toHaveValue('three');
  await checkScreen(winston.page, 'text-unconfirmed');
  network.up();
  await expect(julia.page.getByRole('log').locator('bdi')).toHaveText(['one', 'two']);
  await expect(log).toHaveText(['You wrote: one', 'You wrote: two']);

  await winston.expectStatus('Connected');
  await winston.page.getByLabel('Message').focus();
  network.down();
  await winston.page.keyboard.press('Enter');
  await winston.press('Hang up');
  await expectText(winston, 'This text may not have arrived');
  await expect(winston.page.locator('bdi')).toHaveText('three');
  await checkScreen(winston.page, 'text-lost');
  network.up();
  await julia.hangUp();
});

test('a guest is told of call records, and is offered no direct call', async ({ page }) => {
  await julia.press('Links');
  await julia.press('New link');
  await julia.page.getByLabel('Label').fill('Poster');
  await julia.press('Make link');
  const link = await julia.page.getByRole('textbox', { name: 'Link' }).inputValue();
  const guest = new Person(page, 'a guest');
  await page.route('**/relays', (route) => route.fulfill({ json: { access: [] } }));
  await page.goto(`${link.replace('#', '%23')}.`);
  await expectText(guest, RECORDS);
  await checkScreen(page, 'guest-records');
  await guest.press('Call');
  await expectText(guest, 'The relay that hides where you are did not answer');
});
