/** Slips of the hand, and faults of the browser. None may cost a call, or leave a page with no way on. */
import { openDevices, watchMedia } from './in-call/probes.ts';
import { Domain, expect, Person, sharedWorkspace, test } from './support/index.ts';

const workspace = sharedWorkspace();
let home: Domain;
let winston: Person;
let julia: Person;
let syme: Person;

test.beforeAll(async ({ browser }) => {
  home = await Domain.start(workspace, 'minitrue.org');
  const context = await browser.newContext();
  workspace.defer(() => context.close());
  await context.addInitScript(watchMedia);
  const join = async (name: string) => Person.join(await context.newPage(), await home.addUser(name));
  [winston, julia, syme] = await Promise.all([join('winston'), join('julia'), join('syme')]);
});

test('a double click on "Decline" leaves the next caller ringing', async () => {
  for (const caller of [winston, syme]) {
    await caller.dial('julia');
    await caller.expectStatus('Ringing');
  }
  await julia.button('Decline').dblclick({ delay: 100 });
  await winston.expectStatus('Ready');
  await julia.answer();
  await syme.expectStatus('Connected');
  await syme.hangUp(julia);
});

test('a call that rings while the line is down does not take that out of the title', async () => {
  await julia.page.route('**/service', (route) => route.abort());
  await julia.page.evaluate(() => dispatchEvent(new Event('online')));
  await expect(julia.page).toHaveTitle(/^Unreachable/);
  // The last registration still holds, and this kind of call does not ask the home for the time.
  await winston.page.getByRole('checkbox', { name: 'Desk phone' }).check();
  await winston.dial('julia');
  await expect(julia.page).toHaveTitle('Incoming call');
  await winston.hangUp();
  await expect(julia.page).toHaveTitle(/^Unreachable/);
  await julia.page.unrouteAll();
  await julia.expectStatus('Ready');
});

test('a copy that fails says so', async () => {
  await syme.page.evaluate(() => {
    navigator.clipboard.writeText = () => Promise.reject(new Error());
  });
  await syme.press('Copy');
  await expect(syme.button('Not copied')).toBeVisible();
});

test('a test call whose microphone does not start offers the others', async () => {
  await syme.page.evaluate(() => Object.assign(window, { deviceError: 'NotReadableError' }).deviceError);
  await syme.press('Settings');
  await syme.press('Test my sound');
  await expect(syme.page.getByText('The microphone would not start')).toBeVisible();
  await expect(syme.page.getByRole('combobox', { name: 'Microphone' })).toBeVisible();
});

test('a fault in the screen ends the call, closes the microphone, and offers a reload', async () => {
  await julia.page.evaluate(() => Reflect.deleteProperty(window, 'AnalyserNode'));
  await winston.dial('julia');
  await julia.answer();
  await expect(julia.page.getByRole('heading', { name: 'Something went wrong' })).toBeVisible();
  await winston.expectStatus('Ready');
  expect(await openDevices(julia.page, 'audio')).toEqual([]);
  await julia.press('Try again');
  await julia.expectStatus('Ready');
});

test("a guest's page whose script does not come says so", async ({ page }) => {
  await page.route('**/page.js', (route) => route.fulfill({ status: 503 }));
  await page.goto(`${home.url}/guest/`);
  await expect(page.getByRole('alert')).toContainText('did not load');
});
