/** `sotto demo`: two people on two domains talk, and the page in the middle shows what the proxy saw. */
import { readdir } from 'node:fs/promises';
import { chromium } from '@playwright/test';
import { DEFAULT_MODE, MODES } from '../shared/sealed-id/modes.ts';
import { expectConversation, type Scores } from './speech/hearing.ts';
import { VOICES, type Voice } from './speech/voices.ts';
import { checkScreen } from './support/axe.ts';
import { launchOptions } from './support/chromium.ts';
import { type Demo, startDemo } from './support/demo.ts';
import { expect, type Invitation, Person, sharedWorkspace, test } from './support/index.ts';

const workspace = sharedWorkspace();
let demo: Demo;
let smith: Person;
let obrien: Person;

/** The fake microphone belongs to the whole browser, so each voice needs a browser of its own. */
async function speaker(invitation: Invitation, voice: Voice): Promise<Person> {
  const browser = await chromium.launch(launchOptions(voice.file));
  workspace.defer(() => browser.close());
  return Person.join(await browser.newPage(), invitation);
}

const format = ({ other, own }: Scores) => `${other.toFixed(2)} (own speech ${own.toFixed(2)})`;

test.beforeAll(async () => {
  demo = await startDemo(workspace);
  [smith, obrien] = await Promise.all([
    speaker(demo.users[0], VOICES.caller),
    speaker(demo.users[1], VOICES.callee),
  ]);
});

test("the page shows what each relay knows, from the relays' counters", async ({ page }) => {
  await page.goto(demo.transitUrl);
  await expect(page.getByRole('heading', { name: 'No calls yet' })).toBeVisible();
  const cards = page.getByRole('region', { name: 'What each relay knows' }).getByRole('listitem');
  const figures = async (name: string) => {
    const texts = await cards.locator('dl > div', { hasText: name }).locator('dd').allInnerTexts();
    return texts.map((text) => Number(text.replace(/\D/g, '')));
  };
  await expect(cards.locator('code')).toHaveText([11, 12, 13, 14, 15].map((last) => `127.0.0.${last}`));
  await expect.poll(() => figures('Browser addresses')).toEqual([0, 0, 0, 0, 0]);
  const before = await figures('Packets');

  await smith.call(obrien);
  // A browser allocates once for each of its network interfaces.
  const holders = async (name: string) => (await figures(name)).map(Math.sign);
  await expect.poll(() => holders('Browser addresses')).toEqual([1, 0, 0, 0, 1]);
  await expect.poll(() => holders('Sealed routes')).toEqual([0, 0, 1, 0, 0]);
  const leastGrowth = async () =>
    Math.min(...(await figures('Packets')).map((n, i) => n - (before[i] as number)));
  await expect.poll(leastGrowth).toBeGreaterThan(50);
  for (const { page } of [smith, obrien])
    await expect(page.getByText('A chain of relays hides')).toBeVisible();
  await smith.hangUp(obrien);
  await expect.poll(() => figures('Browser addresses')).toEqual([0, 0, 0, 0, 0]);
});

test('the transit page shows no ID by default, and both in plain mode', async ({ page }) => {
  const problems: string[] = [];
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  await page.goto(demo.transitUrl);
  const callsUnder = (name: string) => page.getByRole('region', { name }).getByRole('article');
  const [sealed, plain] = [callsUnder('PrivaSIP'), callsUnder('Plain SIP')];

  await smith.call(obrien);
  const running = sealed.filter({ hasText: 'In progress' });
  await expect(running).toContainText(DEFAULT_MODE);
  await expect(running).toContainText(/INVITE sip:~[\w-]+@miniluv\.test/);
  const calls = await sealed.count();
  await obrien.hangUp(smith);
  await expect(sealed.filter({ hasText: 'Ended' })).toHaveCount(calls);
  await expect(page.locator('body')).not.toContainText(/smith|obrien/i);

  await smith.chooseMode('plain');
  await smith.call(obrien);
  await smith.hangUp(obrien);
  await expect(plain.getByRole('heading')).toHaveText('smith@minitrue.test called obrien@miniluv.test');
  await expect(plain).toContainText('INVITE sip:obrien@miniluv.test');

  await page.reload();
  await expect(page.getByRole('article')).toHaveCount(calls + 1);
  expect(problems).toEqual([]);
});

for (const mode of MODES) {
  const tag = mode === DEFAULT_MODE ? [] : '@long';
  test(`in ${mode}, each hears what the other says`, { tag }, async ({ page }) => {
    await smith.chooseMode(mode);
    await smith.call(obrien);
    const [caller, callee] = await expectConversation(smith, obrien);
    console.log(`${mode}: the callee's score is ${format(callee)}, the caller's ${format(caller)}`);

    // The call really was in this mode, on the wire between the domains.
    await page.goto(demo.transitUrl);
    const call = page.getByRole('article').filter({ hasText: 'In progress' });
    await expect(call.getByText(mode, { exact: true })).toBeVisible();
    await smith.hangUp(obrien);
  });
}

test('the transit page fits a phone and a desktop, and passes axe', { tag: '@long' }, async ({ page }) => {
  await page.goto(demo.transitUrl);
  await smith.call(obrien);
  await page.getByRole('article').filter({ hasText: 'In progress' }).waitFor();
  await checkScreen(page, 'transit');
  await smith.hangUp(obrien);
});

test('both invitations work through the entry, and the page shows what it sees', { tag: '@long' }, async ({
  workspace,
  context,
  page,
}) => {
  const { users, transitUrl } = await startDemo(workspace);
  const join = async ({ address, entryInviteUrl }: Demo['users'][0]) =>
    Person.join(await context.newPage(), { address, inviteUrl: entryInviteUrl });
  const [one, other] = [await join(users[0]), await join(users[1])];
  await other.call(one);
  await page.goto(transitUrl);
  const seen = page.getByRole('region', { name: 'What the entry sees' });
  for (const text of [
    '127.0.0.1 to minitrue.test',
    '127.0.0.1 to miniluv.test',
    /Browser addresses there: [1-9]/,
  ])
    await expect(seen).toContainText(text);
  await expect(seen).not.toContainText(/smith|obrien/);
  await checkScreen(page, 'transit-entry');
});

test('the transit page answers only to its own name', async ({ request }) => {
  const response = await request.get(demo.transitUrl, { headers: { Host: 'minipax.test' } });
  expect(response.status()).toBe(421);
});

test('stopping the demo ends the call and leaves nothing behind', async ({ page }) => {
  await page.goto(demo.transitUrl);
  await smith.call(obrien);
  expect(await readdir(demo.data)).toHaveLength(1);

  await demo.stop();
  expect(await readdir(demo.data)).toEqual([]);
  await expect(page.getByRole('status')).toHaveText('Is the demo running?');
  for (const person of [smith, obrien]) await expect(person.button('Hang up')).toBeHidden();
});
