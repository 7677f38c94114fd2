/** Who the callee sees, the words, and what becomes of a key from one call to the next. */
import type { BrowserContext } from '@playwright/test';
import { findId } from '../privacy/find-ids.ts';
import { kindOf, tapWebSockets, tracesOf } from '../privacy/traffic.ts';
import {
  Domain,
  expect,
  type Invitation,
  PASSWORD,
  Person,
  sharedWorkspace,
  test,
} from '../support/index.ts';
import { checkbox, expectAlert, expectText, nameOn, wordsOn } from './screen.ts';

const workspace = sharedWorkspace();
let context: BrowserContext;
let there: Domain;
let winston: Person;
let julia: Person;
let frames: string[];
const requests = { winston: [] as string[], julia: [] as string[] };

test.describe.configure({ mode: 'serial' });

test.beforeAll(async ({ browser }) => {
  const here = await Domain.init(workspace, 'minitrue.org');
  there = await Domain.init(workspace, 'miniluv.org');
  await Promise.all([here.addPeer(there), there.addPeer(here)]);
  await Promise.all([here.start(), there.start()]);
  context = await browser.newContext();
  workspace.defer(() => context.close());
  async function join(domain: Domain, user: keyof typeof requests) {
    const page = await context.newPage();
    if (user === 'winston') frames = tapWebSockets(page);
    page.on('request', (request) => {
      const { pathname } = new URL(request.url());
      if (pathname.startsWith('/api/'))
        requests[user].push(`${request.method()} ${pathname} ${request.postData()?.length}`);
    });
    return Person.join(page, await domain.addUser(user));
  }
  [winston, julia] = await Promise.all([join(here, 'winston'), join(there, 'julia')]);
});

const vaultWrites = (people = [winston, julia]) =>
  people.map(({ page }) => page.waitForResponse((one) => one.request().method() === 'PUT'));

/** Waits for the history too, whose write would otherwise count as the next call's. */
const hangUp = () => Promise.all([...vaultWrites(), winston.hangUp(julia)]);

/** How many spare grants a browser asks for depends only on how long the call has lasted. */
const withoutSpares = (all: string[]) =>
  all.filter((one, index) => !one.includes('/relays') || all.indexOf(one) === index).toSorted();

/** Gives what the two homes saw of a call in which the callee's screen said `name`. */
async function callAs(name: string) {
  for (const record of [frames, requests.winston, requests.julia]) record.length = 0;
  await winston.dial(julia.address);
  await julia.expectStatus('Incoming call');
  await expect(nameOn(julia)).toHaveText(name);
  const pinned = vaultWrites();
  await julia.answer();
  await Promise.all([winston.expectStatus('Connected'), julia.expectStatus('Connected'), ...pinned]);
  const words = await wordsOn(winston);
  expect(await wordsOn(julia)).toBe(words);
  expect([winston, julia].flatMap(({ address }) => findId(address, frames))).toEqual([]);
  // On a busy machine a 200 is sent again before its ACK arrives.
  const messages = [...new Set(tracesOf('INVITE', frames).flat())];
  const lengths = messages
    .join('')
    .match(/(?<=^(?:a=sotto-\w+|Sotto-Hello-Tag):).*/gim)
    ?.map(({ length }) => length);
  const visible = {
    lengths,
    sip: [...new Set(messages.map(kindOf))],
    caller: withoutSpares(requests.winston),
    callee: withoutSpares(requests.julia),
  };
  return { words, visible };
}

const HIDDEN = 'Hidden caller from minitrue.org';

test('a first call looks the key up, hides the caller, and shows the same words on both screens', async () => {
  await callAs(HIDDEN);
  expect(frames.map(kindOf)).toContain('200 MESSAGE');
  await expectText(winston, 'New key, not verified yet');
  await expect(winston.page.getByText('Keys so far')).toBeHidden();
  await winston.page.getByText('Details', { exact: true }).click();
  await expect(winston.page.getByRole('definition').nth(1)).toHaveText(/^([3-9]|\d\d+)$/);
  await expect(winston.page.getByRole('definition').nth(2)).toHaveText(/^\d+ ms$/);
  await hangUp();
});

test('a caller who chooses is seen, and neither home can tell from the call', async () => {
  const hidden = await callAs(HIDDEN);
  await hangUp();
  await Promise.all([...vaultWrites([winston]), checkbox(winston, 'Show my name').check()]);
  const shown = await callAs(winston.address);
  await expectText(winston, 'Same key as before');
  await hangUp();

  expect(hidden.visible.lengths).toContain(884);
  expect(shown.visible).toEqual(hidden.visible);
  expect(shown.words).not.toBe(hidden.words);
});

test('a name can be kept for verified keys, and comparing the words verifies one', async () => {
  await winston.press('Settings');
  await Promise.all([...vaultWrites([winston]), checkbox(winston, 'only to verified keys').check()]);
  await winston.page.reload();
  await winston.expectStatus('Ready');
  await expect(checkbox(winston, 'Show my name')).toBeChecked();
  await callAs(HIDDEN);
  await winston.press('They match');
  await expectText(winston, 'You compared these words');
  await winston.hangUp(julia);
  await winston.dial(julia.address);
  await expect(nameOn(julia)).toHaveText(winston.address);
  await winston.hangUp(julia);
});

test("the account's other devices have its keys and pins", async ({ page }) => {
  const laptop = new Person(page, winston.address);
  await page.goto(winston.page.url());
  await page.getByLabel('User name').fill('winston');
  await page.getByLabel('Password').fill(PASSWORD);
  await laptop.press('Sign in');
  await laptop.expectStatus('Ready');
  await checkbox(laptop, 'Show my name').check();
  await laptop.dial(julia.address);
  await expectText(laptop, 'Verified key');
  await expectText(julia, 'Same key as before');
  await laptop.hangUp(julia);
});

test('a call without end-to-end encryption is a choice, and is marked while it rings', async () => {
  await checkbox(winston, 'Desk phone').check();
  await winston.dial(julia.address);
  await expectText(julia, 'Not end-to-end encrypted');
  await julia.answer();
  await winston.expectStatus('Connected');
  await expectText(winston, 'Not end-to-end encrypted');
  await winston.hangUp(julia);
  await expect(checkbox(winston, 'Desk phone')).not.toBeChecked();
});

test('after a reset, the new key stops calls in both directions until it is accepted', async () => {
  await Person.join(julia.page, await there.run<Invitation>('user', 'reset', 'julia'));
  await winston.dial(julia.address);
  await expectAlert(winston, 'This person’s key has changed');
  await expect(julia.page.getByRole('alert')).toHaveCount(0);

  await checkbox(julia, 'Show my name').check();
  await julia.dial(winston.address);
  await winston.expectStatus('Incoming call');
  await expectAlert(winston, 'This person’s key has changed');
  await expect(winston.button('Answer')).toHaveCount(0);
  await winston.press('Trust the new key');
  await winston.answer();
  await julia.expectStatus('Connected');
  await julia.hangUp(winston);

  // The new key has not inherited the old one's verification.
  await winston.dial(julia.address);
  await expect(nameOn(julia)).toHaveText(HIDDEN);
  await winston.hangUp(julia);
});
