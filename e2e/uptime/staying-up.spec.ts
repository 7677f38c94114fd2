/** Two people at two domains, each behind a network that can be cut. Their clocks are ten minutes off, each its own way. */
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { BrowserContext } from '@playwright/test';
import { startPushService } from '../../server/testing/push-service.ts';
import { keepCallConnection } from '../location/browser.ts';
import { checkScreen } from '../support/axe.ts';
import { launchOptions } from '../support/chromium.ts';
import { Domain, expect, Person, sharedWorkspace, test } from '../support/index.ts';
import { deliverPush, readerOf, shiftClock, subscribeAt, whileFrozen } from './devtools.ts';
import { expectPicture, expectSound, survive } from './gap.ts';
import { Network } from './network.ts';

const TEN_MINUTES = 600_000;
const { args = [], ...launch } = launchOptions();
test.use({
  launchOptions: { ...launch, args: args.filter((arg) => !arg.startsWith('--autoplay-policy')) },
  permissions: ['microphone', 'notifications'],
});

interface BrowserOnHost {
  person: Person;
  home: Domain;
  network: Network;
  context: BrowserContext;
  /** The SIP that has come to any of their tabs. */
  received: string[];
}

const workspace = sharedWorkspace();
const crashes: Error[] = [];
let pushService: Awaited<ReturnType<typeof startPushService>>;
let winston: BrowserOnHost;
let julia: BrowserOnHost;

const registrations = ({ received }: BrowserOnHost) =>
  received.filter((message) => /^SIP\/2.0 200.*CSeq: \d+ REGISTER/s.test(message)).length;
const pages = () => [winston.person.page, julia.person.page];

test.beforeAll(async ({ browser }) => {
  pushService = await startPushService();
  workspace.defer(pushService.close);
  const homes = await Promise.all([
    Domain.init(workspace, 'minitrue.org'),
    Domain.init(workspace, 'miniluv.org'),
  ]);
  async function launchBrowserOn(
    name: string,
    home: Domain,
    peer: Domain,
    clockMs: number,
  ): Promise<BrowserOnHost> {
    await appendFile(
      join(home.data, 'sotto.toml'),
      `[push]\npermitted_origins = ["${pushService.origin}"]\n`,
    );
    await home.addPeer(peer);
    const [{ address, inviteUrl }] = await Promise.all([home.addUser(name), home.start()]);
    const [network, context] = [await Network.before(workspace, home), await browser.newContext()];
    workspace.defer(() => context.close());
    await context.addInitScript(keepCallConnection);
    await context.addInitScript(shiftClock, clockMs);
    await context.addInitScript(subscribeAt, `${pushService.origin}/subscription`);
    const received: string[] = [];
    context.on('weberror', (event) => crashes.push(event.error()));
    context.on('page', (page) =>
      page.on('websocket', (socket) =>
        socket.on('framereceived', ({ payload }) => received.push(String(payload))),
      ),
    );
    const person = await Person.join(await context.newPage(), { address, inviteUrl: network.via(inviteUrl) });
    return { person, home, network, context, received };
  }
  [winston, julia] = await Promise.all([
    launchBrowserOn('winston', homes[0], homes[1], TEN_MINUTES),
    launchBrowserOn('julia', homes[1], homes[0], -TEN_MINUTES),
  ]);
});

test.afterEach(() => expect(crashes.splice(0)).toEqual([]));

test('a hidden caller’s call to another domain survives each change of network', async () => {
  const clocks = await Promise.all(pages().map((page) => page.evaluate(() => Date.now())));
  expect(clocks.map((time) => Math.round((time - Date.now()) / TEN_MINUTES))).toEqual([1, -1]);
  await winston.person.call(julia.person);
  await expect(julia.person.page.getByRole('heading', { level: 1 })).toContainText('Hidden caller');

  for (const [who, movers] of Object.entries({
    caller: [winston],
    callee: [julia],
    both: [winston, julia],
  })) {
    await test.step(`${who} moved`, async () => {
      const seconds = await survive(pages(), () => movers.map(({ network }) => network.change()));
      console.log(`Sound again ${seconds.toFixed(1)} s after ${who} moved`);
    });
  }

  await test.step('video goes on too, and no server sees that there is any', async () => {
    await winston.person.press('Camera');
    await expectPicture(julia.person.page);
    await survive(pages(), () => julia.network.change());
    await expectPicture(julia.person.page);
  });

  const descriptions = [...winston.received, ...julia.received].filter((message) =>
    message.includes('m=audio'),
  );
  expect(descriptions.length).toBeGreaterThanOrEqual(10);
  for (const message of descriptions) {
    expect(message.match(/^m=\w+|typ \w+/gm)).toEqual(['m=audio', 'typ relay', 'm=application']);
    expect(message).not.toMatch(/winston|julia|Sotto-Owner/);
  }

  await test.step('sockets that close do not end it, and the BYE finds the new ones', async () => {
    const before = registrations(julia);
    for (const { network } of [winston, julia]) network.reset();
    await expect.poll(() => registrations(julia)).toBeGreaterThan(before);
    await expectSound(julia.person.page);
    await winston.person.hangUp(julia.person);
    await expect.poll(() => julia.received.some((message) => message.startsWith('BYE'))).toBe(true);
  });
});

test('two who call each other at once get one call, and neither is named', async () => {
  const people = [winston.person, julia.person] as const;
  const field = ({ page }: Person) => page.getByRole('textbox', { name: 'Address', exact: true });
  await Promise.all([field(people[0]).fill(people[1].address), field(people[1]).fill(people[0].address)]);
  // Neither INVITE leaves before both have dialled.
  const dialled = people.map(({ page }) => page.waitForRequest('**/relays'));
  for (const { page } of people) {
    await page.route('**/relays', (route) => Promise.all(dialled).then(() => route.continue()), { times: 1 });
  }
  await Promise.all(people.map((person) => person.press('Call')));
  for (const { page } of people)
    await expect(page.getByRole('heading', { level: 2, name: 'Hidden caller' })).toBeVisible();
  const [callee, caller] = people;
  await callee.answer();
  await caller.expectStatus('Connected');
  await caller.hangUp(callee);
});

test('someone who is dialled during an outage rings once they are back', { tag: '@long' }, async () => {
  julia.network.down();
  await winston.person.dial(julia.person.address);
  await winston.person.expectStatus('Ringing');
  julia.network.up();
  await julia.person.page.evaluate(() => dispatchEvent(new Event('online')));
  await julia.person.expectStatus('Incoming call');
  await winston.person.hangUp(julia.person);
});

test('a registration survives a reload, a lost reply, sleep and a restart, and its loss shows', async () => {
  const { person, network, home } = julia;
  const { page } = person;
  await test.step('a reload whose REGISTER gets no reply', async () => {
    network.lose(/SIP\/2.0 200.*REGISTER/s);
    await page.reload();
    await person.expectStatus('Ready');
    expect(network.hasLost).toBe(true);
  });

  await test.step('a frozen tab whose socket died in silence', async () => {
    const before = registrations(julia);
    await whileFrozen(page, () => network.change());
    await expect.poll(() => registrations(julia)).toBeGreaterThan(before);
  });

  await test.step('a server that is away', async () => {
    await home.stop();
    await expect(page.getByText('Nobody can reach you')).toBeVisible();
    await expect(page).toHaveTitle(/^Unreachable/);
    await expect(page.locator('link[rel=icon]')).toHaveAttribute('href', /^data:/);
    await checkScreen(page, 'unreachable');
    await page.reload();
    await expect(page.getByRole('heading', { name: 'Nobody can reach you' })).toBeVisible();
    await expect(page).toHaveTitle(/^Unreachable/);
    await home.start();
    await person.expectStatus('Ready');
    await expect(page).toHaveTitle('Sotto');
  });

  await winston.person.dial(person.address);
  await person.expectStatus('Incoming call');
  await winston.person.hangUp(person);
});

test('of two tabs one rings, and a page that cannot ring aloud asks for a click', async () => {
  const first = julia.person;
  const second = new Person(await julia.context.newPage(), first.address);
  // As in a restored session: the tab has its account, and nobody has touched it.
  await second.page.addInitScript((address) => {
    sessionStorage.setItem('sotto:account', address);
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function () {
      Object.assign(window, { ring: this.context });
      start.call(this);
    };
  }, first.address);
  const read = await readerOf(second.page);
  await second.page.goto(julia.network.origin);
  await expect.poll(() => read('document.body.innerText')).toMatch(/Ready.*This page cannot ring yet/s);
  await checkScreen(second.page, 'sound');
  await second.press('Turn on sound');
  await expect(second.page.getByText('This page cannot ring yet')).toBeHidden();

  await first.expectStatus('In another tab');
  await checkScreen(first.page, 'another-tab');
  await winston.person.dial(first.address);
  await second.expectStatus('Incoming call');
  await expect.poll(() => read('window.ring?.state')).toBe('running');
  await first.expectStatus('In another tab');
  await winston.person.hangUp(second);
  // The tab that waits must not keep a setting that the person has left.
  const showName = ({ page }: Person) => page.getByRole('checkbox', { name: 'Show my name' });
  for (const checked of [true, false]) {
    await showName(second).setChecked(checked);
    await expect(showName(first)).toBeChecked({ checked });
  }

  await first.press('Use this tab');
  await Promise.all([first.expectStatus('Ready'), second.expectStatus('In another tab')]);
  await first.page.close();
  await second.expectStatus('Ready');
  julia.person = second;
});

test('it can be installed, and a push rings a closed tab', async () => {
  const { context, network } = julia;
  const { page, address } = julia.person;
  const session = await context.newCDPSession(page);
  const { installabilityErrors } = await session.send('Page.getInstallabilityErrors');
  // Every context of a test is one.
  expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([]);
  expect(await session.send('Page.getAppManifest')).toMatchObject({
    errors: [],
    manifest: { name: 'Sotto' },
  });

  await julia.person.press('Settings');
  const choice = page.getByRole('checkbox', { name: 'Ring with a notification' });
  await expect(choice).toHaveAccessibleDescription(/push service .* learns the time/);
  const [worker] = await Promise.all([
    context.waitForEvent('serviceworker'),
    page.waitForResponse((response) => response.url().endsWith('/push') && response.status() === 204),
    choice.check(),
  ]);
  await checkScreen(page, 'push');
  await page.close();

  await winston.person.dial(address);
  await winston.person.expectStatus('Ringing');
  await expect.poll(() => pushService.pushes.length).toBe(1);
  expect(pushService.pushes[0]?.headers['content-encoding']).toBe('aes128gcm');
  await deliverPush(context, network.origin);
  const shown = 'registration.getNotifications().then((all) => all.map(({ title }) => title))';
  await expect.poll(() => worker.evaluate(shown)).toEqual(['Incoming call']);

  // No protocol clicks a notification, and only a real click may open a window.
  const url = await worker.evaluate<string>(`new Promise(async (resolve) => {
    clients.openWindow = resolve;
    const [notification] = await registration.getNotifications();
    onnotificationclick({ notification, waitUntil() {} });
  })`);
  expect(url).toMatch(/^\/#wake=[\da-f]{16}$/);
  julia.person = new Person(await context.newPage(), address);
  await julia.person.page.goto(network.origin + url);
  await julia.person.answer();
  await winston.person.expectStatus('Connected');
  await winston.person.hangUp(julia.person);

  await julia.person.press('Settings');
  await julia.person.page.getByRole('checkbox', { name: 'Ring with a notification', checked: true }).click();
  const scopes = () =>
    navigator.serviceWorker.getRegistrations().then((all) => all.map(({ scope }) => scope));
  await expect.poll(() => julia.person.page.evaluate(scopes)).toEqual([`${network.origin}/`]);
});

test('a guest’s call survives a change of network, and the guest’s page registers no worker', {
  tag: '@long',
}, async ({ page }) => {
  const { person, home } = julia;
  await person.press('Links');
  await person.press('New link');
  await person.page.getByLabel('Label').fill('Poster');
  await person.press('Make link');
  const link = await person.page.getByRole('textbox', { name: 'Link' }).inputValue();

  const [guest, network] = [new Person(page, 'a guest'), await Network.before(workspace, home)];
  await page.addInitScript(keepCallConnection);
  await page.addInitScript(shiftClock, TEN_MINUTES);
  await page.goto(network.via(link));
  await guest.press('Call');
  await person.answer();
  await Promise.all([guest.expectStatus('Connected'), person.expectStatus('Connected')]);
  const seconds = await survive([page, person.page], () => network.change());
  console.log(`Sound again ${seconds.toFixed(1)} s after a guest moved`);
  await person.hangUp();
  expect(await page.evaluate(() => navigator.serviceWorker.getRegistrations())).toEqual([]);
});
