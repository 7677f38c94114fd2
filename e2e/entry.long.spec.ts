/** What people can do through an entry, and what its screens say. One entry serves two homes. */

import type { BrowserContext, Page } from '@playwright/test';
import { fill } from './account/fixture.ts';
import { attach, comeBack, openUnread, reply, saved, send } from './messages/steps.ts';
import { checkScreen } from './support/axe.ts';
import {
  Domain,
  expect,
  type Invitation,
  PASSWORD,
  Person,
  sharedWorkspace,
  sotto,
  sottoDaemon,
  test,
} from './support/index.ts';

test.describe.configure({ mode: 'serial' });
const workspace = sharedWorkspace();
let minitrue: Domain;
let miniluv: Domain;
let entry: { url: string; data: string; start(): Promise<void>; stop(): Promise<void> };
let newContext: (locale?: string) => Promise<BrowserContext>;
let smith: Person;
let obrien: Person;
let link: string;
/** Whatever a page that came from the entry has asked of any other origin. */
const strays: string[] = [];

const newPage = async (locale?: string) => (await newContext(locale)).newPage();
const invite = (home: Domain, user: string) => home.run<Invitation>('user', 'add', user, '--entry', 'porch');
const linkIn = (page: Page) => page.getByRole('textbox', { name: 'Link' }).inputValue();

async function guestAt(url: string, locale?: string) {
  const page = await newPage(locale);
  await page.goto(url);
  return new Person(page, 'a guest');
}

test.beforeAll(async ({ browser }) => {
  [minitrue, miniluv] = await Promise.all([
    Domain.start(workspace, 'minitrue.test'),
    Domain.start(workspace, 'miniluv.test'),
  ]);
  await Promise.all([minitrue.addPeer(miniluv), miniluv.addPeer(minitrue)]);
  const [data, base] = [await workspace.folder(), String(await workspace.portBase())];
  const url = `http://localhost:${base}`;
  const tokenOf = async (home: Domain) =>
    (
      await home.run<{ token: string }>(
        'relay',
        'add',
        'porch',
        '--address',
        '127.0.0.1',
        '--port-base',
        base,
        '--entry',
        url,
      )
    ).token;
  const args = ['entry', '--data', data, '--port-base', base, '--join', await tokenOf(minitrue)];
  entry = {
    url,
    data,
    async start() {
      const daemon = sottoDaemon(args);
      entry.stop = () => daemon.stop();
      await daemon.ready(() => JSON.parse(daemon.stdout));
    },
    async stop() {},
  };
  workspace.defer(() => entry.stop());
  await entry.start();
  await sotto('entry', 'add', await tokenOf(miniluv), '--data', data);
  await expect.poll(async () => (await (await fetch(`${url}/api/v1/service`)).json()).homes.length).toBe(2);

  newContext = async (locale) => {
    const context = await browser.newContext({ permissions: ['microphone'], locale });
    workspace.defer(() => context.close());
    context.on('weberror', (event) => strays.push(event.error().message));
    context.on('page', (page) => {
      const note = (to: string) =>
        page.url().startsWith(url) &&
        /^(http|ws)/.test(to) &&
        new URL(to).host !== new URL(url).host &&
        strays.push(to);
      page.on('request', (request) => note(request.url())).on('websocket', (socket) => note(socket.url()));
    });
    return context;
  };
});
test.afterEach(() => expect(strays).toEqual([]));

test('one browser holds accounts of two homes at the entry, and they call each other', async () => {
  const context = await newContext();
  const [page, invitation] = [await context.newPage(), await invite(minitrue, 'smith')];
  await page.goto(invitation.inviteUrl);
  await expect(page.getByText('sees your IP address, and when you contact minitrue.test')).toBeVisible();
  await checkScreen(page, 'entry-invitation');
  smith = await Person.join(page, invitation);
  obrien = await Person.join(await context.newPage(), await invite(miniluv, 'obrien'));
  await smith.page.reload();
  await smith.expectStatus('Ready');
  await smith.call(obrien);
  await expect(smith.page.getByText('The entry hides your IP address from your server')).toBeVisible();
  await checkScreen(smith.page, 'entry-call');
  await smith.hangUp(obrien);
});

test('the settings offer nothing that would lead past the entry', async () => {
  await smith.press('Settings');
  await expect(smith.page.getByRole('group', { name: 'You came through an entry' })).toBeVisible();
  for (const text of ['Offer a direct call', 'Name at the visited server', 'push service'])
    await expect(smith.page.getByText(text)).toHaveCount(0);
  await checkScreen(smith.page, 'entry-settings');
  await smith.press('Done');
});

test('another browser signs in by the whole address, and a borrowed one signs out as it closes', async () => {
  const other = new Person(await newPage(), smith.address);
  await other.page.goto(entry.url);
  await expect(other.page.getByText('Give your whole address')).toBeVisible();
  await checkScreen(other.page, 'entry-sign-in');
  await other.signIn('smith');
  await expect(other.page.getByRole('alert')).toBeVisible();
  await other.page.getByLabel('This computer is borrowed').check();
  await other.signIn(smith.address);
  await other.expectStatus('Ready');
  const devices = async () => (await minitrue.run<unknown[]>('device', 'list', 'smith')).length;
  expect(await devices()).toBe(2);
  await other.page.goto('about:blank');
  await expect.poll(devices).toBe(1);
});

test('a guest calls a line through the entry, and only one who comes directly can be barred', async () => {
  await smith.tab('Links').click();
  await smith.press('New line');
  await smith.page.getByLabel('Name of the line').fill('Night desk');
  await smith.press('Make line');
  const card = smith.page.getByRole('region', { name: 'Night desk' });
  await card.getByRole('button', { name: 'New link' }).click();
  await card.getByLabel('Label', { exact: true }).fill('Leaflet');
  await smith.press('Make link');
  link = await linkIn(smith.page);
  await checkScreen(smith.page, 'entry-share');
  await smith.page.getByRole('radio', { name: 'Directly' }).check();
  const direct = await linkIn(smith.page);
  expect([link, direct].map((url) => new URL(url).port)).toEqual([
    new URL(entry.url).port,
    String(minitrue.ports.http),
  ]);

  for (const [url, fact, bars] of [
    [link, 'The entry, localhost', 0],
    [direct, 'The server, minitrue.test, sees your IP address', 1],
  ] as const) {
    const guest = await guestAt(url);
    await expect(guest.page.getByText(fact)).toBeVisible();
    if (url === link) await checkScreen(guest.page, 'entry-guest');
    await guest.press('Call');
    await smith.answer();
    await Promise.all([guest, smith].map((person) => person.expectStatus('Connected')));
    await expect(smith.button('End and bar for an hour')).toHaveCount(bars);
    await guest.press('Hang up');
    await smith.expectStatus('Ready');
    await guest.page.close();
  }
  const arabic = await guestAt(link, 'ar');
  await expect(arabic.page.getByText('يرى خادم الدخول')).toBeVisible();
  await checkScreen(arabic.page, 'entry-guest-ar');
});

test('a guest leaves a large file, and comes back for the reply', async () => {
  const [guest, file] = [await guestAt(link), Buffer.alloc(12_000_000, 'down with big brother')];
  await guest.press('Leave a message');
  await expect(guest.page.getByText('The entry, localhost')).toBeVisible();
  await attach(guest, 'diary.bin', file);
  const words = await send(guest, 'Read this');
  await openUnread(smith);
  expect((await saved(smith.page.getByRole('button', { name: /diary\.bin/ }))).content.equals(file)).toBe(
    true,
  );
  await reply(smith, 'We have it');
  const again = await guestAt(link);
  await again.press('Check for a reply');
  await comeBack(again, words.join(' '));
  await expect(again.page.getByText('We have it')).toBeVisible();
});

test('an owner who came directly can share through the entry', async () => {
  const julia = await Person.join(await newPage(), await minitrue.addUser('julia'));
  await julia.tab('Links').click();
  await julia.press('New link');
  await julia.page.getByLabel('Label').fill('Poster');
  await julia.press('Make link');
  await expect(julia.page.getByRole('radio', { name: 'Directly' })).toBeChecked();
  await julia.page.getByRole('radio', { name: 'Through localhost' }).check();
  const guest = await guestAt(await linkIn(julia.page));
  await guest.press('Call');
  await julia.answer();
  await guest.expectStatus('Connected');
  // The page hangs up as it goes, although its frames must still be sealed.
  await guest.page.close();
  await expect(julia.button('Hang up')).toBeHidden({ timeout: 10_000 });
});

test('a link or an invitation with a wrong key, or none, shows the entry nothing', async () => {
  const { inviteUrl } = await minitrue.addUser('syme');
  const key = /\/([\w-]{43})\//;
  for (const [url, outcome] of [
    [link.replace(key, `/${'B'.repeat(42)}A/`), 'This page cannot reach its server'],
    [link.replace(key, '/'), 'not complete'],
    [entry.url + new URL(inviteUrl).hash, 'invitation'],
  ] as const) {
    const [page, posted] = [await newPage(), [] as string[]];
    page.on('request', (request) => request.method() !== 'GET' && posted.push(request.url()));
    await page.goto(url);
    await expect(page.getByRole('alert')).toContainText(outcome);
    expect(posted).toEqual([]);
  }
});

test("a browser that holds an account of a home does not take the entry's word for its key", async () => {
  const [knowing, fresh] = [await smith.page.context().newPage(), await newPage()];
  const homes = [{ domain: minitrue.name, key: `${'B'.repeat(42)}A` }];
  const [one, other] = [new Person(knowing, 'julia'), new Person(fresh, 'julia')];
  for (const person of [one, other]) {
    await person.page.route('**/api/v1/service', (route) =>
      route.fulfill({ json: { homes, relayUrls: [] } }),
    );
    await person.page.goto(entry.url);
    await person.signIn('julia@minitrue.test');
  }
  await one.expectStatus('Ready');
  await expect(fresh.getByRole('alert')).toContainText('Your server cannot be reached');
  await knowing.close();
});

test('a password is changed, and then recovered in another browser', async () => {
  const user = await Person.join(await newPage(), await invite(miniluv, 'parsons'));
  await user.press('Settings');
  await user.press('Make a code');
  await fill(user, { 'Current password': PASSWORD });
  const shown = user.page.locator('.recovery-code');
  const first = await shown.innerText();
  await user.press('Change');
  const next = 'oranges and lemons';
  await fill(user, { 'Current password': PASSWORD, 'New password': next, 'Repeat password': next });
  await expect(shown).not.toHaveText(first);
  const code = await shown.innerText();
  await user.page.reload();
  await user.expectStatus('Ready');

  const other = await guestAt(entry.url);
  await other.page.getByText('Forgot password?').click();
  const passwords = { 'New password': PASSWORD, 'Repeat password': PASSWORD };
  await fill(other, { 'User name': user.address, 'Recovery code': code, ...passwords });
  await other.expectStatus('Ready');
  await expect(user.page.getByText('no longer knows this device')).toBeVisible();
  for (const { page } of [user, other]) await page.close();
});

test('the entry serves the same client as any home', async () => {
  expect(await sotto('verify', entry.url)).toMatchObject({ differences: [] });
});

test('the phones come back after the entry has restarted with the same command', async () => {
  await entry.stop();
  await expect(smith.page.getByText('Your server cannot be reached')).toBeVisible();
  await entry.start();
  await smith.tab('Phone').click();
  await Promise.all([smith, obrien].map((person) => person.expectStatus('Ready')));
  await obrien.call(smith);
  await obrien.hangUp(smith);
  expect(await sotto('entry', 'list', '--data', entry.data)).toMatchObject([
    { domain: 'minitrue.test' },
    { domain: 'miniluv.test' },
  ]);
});
