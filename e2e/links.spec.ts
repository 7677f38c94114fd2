import { type BrowserContext, chromium, type Locator, type Page } from '@playwright/test';
import { openCard } from '../shared/links/card.ts';
import { readLink } from '../shared/links/link.ts';
import { filesOf, holding, SITE_DATA } from './leaks/files.ts';
import { checkScreen } from './support/axe.ts';
import { launchOptions } from './support/chromium.ts';
import { Domain, expect, Person, sharedWorkspace, test } from './support/index.ts';

const MAX_SCRIPT_BYTES = 200_000;

test.describe.configure({ mode: 'serial' });

const workspace = sharedWorkspace();
let home: Domain;
let origin: string;
let julia: Person;
let syme: Person;
let profile: string;
let guests: BrowserContext;
let guest: Person;
let url: string;

/** All that the guests' browser asks for, is told, and complains of. */
const seen = {
  urls: [] as string[],
  told: [] as string[],
  faults: [] as string[],
  scripts: new Map<string, number>(),
};

function watch(context: BrowserContext): void {
  context.on('weberror', (event) => seen.faults.push(String(event.error())));
  context.on(
    'console',
    (line) => /Content.Security.Policy/i.test(line.text()) && seen.faults.push(line.text()),
  );
  context.on('request', (request) => seen.urls.push(request.url()));
  context.on('response', async (response) => {
    const [address, headers] = [response.url(), response.headers()];
    if (address.endsWith('.js')) seen.scripts.set(address, Number(headers['content-length']));
    if (address.includes('/api/')) seen.told.push(await response.text().catch(() => ''));
  });
  context.on('page', (page) =>
    page.on('websocket', (socket) => {
      seen.urls.push(socket.url().replace('ws', 'http'));
      socket.on('framereceived', ({ payload }) => seen.told.push(String(payload)));
    }),
  );
}

const card = ({ page }: Person, name: string) => page.getByRole('region', { name });
const entry = ({ page }: Person, name: string) => page.getByRole('listitem', { name });
const heading = ({ page }: Person) => page.getByRole('heading', { level: 1 });
/** Every control in this file is worked by the keyboard. */
const press = (within: Locator | Page, name: string) =>
  within.getByRole('button', { name, exact: true }).press('Enter');

async function openLinks(person: Person): Promise<void> {
  await press(person.page, 'Phone');
  await person.tab('Links').press('Enter');
}

/** The form takes the focus at its first field. */
async function makeLink(
  person: Person,
  within: Locator,
  label: string,
  more?: () => Promise<unknown>,
): Promise<string> {
  await press(within, 'New link');
  await expect(within.getByLabel('Label')).toBeFocused();
  await person.page.keyboard.type(label);
  await more?.();
  await press(within, 'Make link');
  return entry(person, label).getByRole('textbox', { name: 'Link' }).inputValue();
}

async function visit(link: string, person = guest): Promise<void> {
  await person.page.goto('about:blank');
  await person.page.goto(link);
}

async function connect(caller: Person, callee: Person): Promise<void> {
  await callee.answer();
  await Promise.all([caller.expectStatus('Connected'), callee.expectStatus('Connected')]);
}

test.beforeAll(async ({ browser }) => {
  home = await Domain.start(workspace, 'minitrue.org');
  origin = `http://localhost:${home.ports.http}`;
  const staff = await browser.newContext();
  workspace.defer(() => staff.close());
  const join = async (name: string) => Person.join(await staff.newPage(), await home.addUser(name));
  profile = await workspace.folder();
  [julia, syme, guests] = await Promise.all([
    join('julia'),
    join('syme'),
    chromium.launchPersistentContext(profile, launchOptions()),
  ]);
  workspace.defer(() => guests.close());
  watch(guests);
  guest = new Person(await guests.newPage(), 'a guest');
});

test('a user makes a link and its QR code, with a label', async () => {
  // A guest is as hidden as a caller can be, but was invited.
  await press(julia.page, 'Settings');
  await julia.page.getByLabel(/Refuse hidden/).press('Space');
  await expect(julia.page.getByLabel(/Refuse hidden/)).toBeChecked();
  await openLinks(julia);
  url = await makeLink(julia, card(julia, 'Your call links'), 'Bakery <b>poster</b>', () =>
    julia.page.getByLabel('Name that guests see').fill('The Times'),
  );
  expect(url).toMatch(new RegExp(`^${origin}/guest/#minitrue\\.org/[\\w-]{66}$`));
  await expect(julia.page.getByRole('img', { name: 'QR code of the link' })).toBeVisible();
  await checkScreen(julia.page, 'links');
});

test('a guest calls with one button, and the owner sees which link rang', async () => {
  const response = await guest.page.goto(url);
  expect(response?.headers()['content-security-policy']).toMatch(
    /^default-src 'none'; script-src 'self' blob:;(?!.*unsafe)/,
  );
  await expect(heading(guest)).toHaveText('Talk to The Times');
  await expect(guest.page.getByRole('button')).toHaveText([
    'Quick exit',
    'Call',
    'Write instead',
    'Leave a message',
    'Check for a reply',
  ]);
  await expect(
    guest.page.getByText('this page in its history, and your answer about the microphone'),
  ).toBeVisible();
  await checkScreen(guest.page, 'guest');
  for (const _ of ['the language', 'Quick exit', 'Call']) await guest.page.keyboard.press('Tab');
  await guest.page.keyboard.press('Enter');

  await expect(heading(julia)).toHaveText('Bakery <b>poster</b> A guest, by your link');
  await guest.expectStatus('Ringing');
  await connect(guest, julia);
  await guest.page.getByText('If they ask for your four words').press('Enter');
  await expect(julia.page.getByText('hang up', { exact: false }).filter({ visible: true })).toHaveText([
    'Hang up',
  ]);
  await julia.page.getByText('If the guest asks').press('Enter');
  for (const form of ['.words', '.numbers'])
    await expect(guest.page.locator(form)).toHaveText(await julia.page.locator(form).innerText());
  await expect(guest.page.locator('.numbers')).toHaveText(/^\d{4}( \d{4}){3}$/);
  await expect(guest.button('Transfer')).toHaveCount(0);
  await checkScreen(guest.page, 'guest-call');
  await checkScreen(julia.page, 'link-call');
  await press(guest.page, 'Hang up');
  await expect(heading(guest)).toHaveText('The call has ended');
  await julia.expectStatus('Ready');
  await julia.page.getByRole('button', { name: 'History' }).press('Enter');
  await expect(julia.page.getByRole('listitem')).toContainText('Bakery <b>poster</b>');
});

test('a link that is revoked, and one that has expired, no longer work', async () => {
  await openLinks(julia);
  await press(entry(julia, 'Bakery'), 'Revoke');
  await press(entry(julia, 'Bakery'), 'Revoke for good');
  await expect(entry(julia, 'Bakery')).toHaveCount(0);
  await press(guest.page, 'Call again');
  await expect(heading(guest)).toHaveText('This link does not work');

  // An hour is the least that the form offers, so it is shortened on its way to the home.
  await julia.page.route('**/api/v1/links', (route) => {
    const body = route.request().postDataJSON();
    return route.continue(body?.seconds === 3600 ? { postData: { ...body, seconds: 3 } } : {});
  });
  const brief = await makeLink(julia, card(julia, 'Your call links'), 'Brief', () =>
    julia.page.getByLabel('Expires').selectOption('In an hour'),
  );
  await julia.page.unrouteAll();
  await expect(async () => {
    await openLinks(julia);
    await expect(entry(julia, 'Brief')).toContainText('Expired', { timeout: 1000 });
  }).toPass();
  await visit(brief);
  await expect(heading(guest)).toHaveText('This link does not work');
  await checkScreen(guest.page, 'guest-stopped');
  // The last test shows that a short address leaves no more behind than a link.
  await visit(`${origin}/to/nothing`);
  await expect(heading(guest)).toHaveText('This link does not work');
});

test('an owner makes a line, and invites someone whose key they have verified', async () => {
  await press(julia.page, 'Phone');
  await julia.call(syme);
  await julia.press('They match');
  await expect(julia.page.getByText('You compared these words')).toBeVisible();
  await julia.hangUp(syme);

  await openLinks(julia);
  await press(julia.page, 'New line');
  await julia.page.getByLabel('Name of the line').fill('Night desk');
  await press(julia.page, 'Make line');
  url = await makeLink(julia, card(julia, 'Night desk'), 'Leaflet');
  await press(julia.page, 'Invite someone');
  await expect(julia.page.getByLabel('Person')).toHaveValue('syme');
  await checkScreen(julia.page, 'line');
  await press(julia.page, 'Invite');
  await expect(entry(julia, 'syme')).toContainText('Invited');

  await openLinks(syme);
  await expect(card(syme, 'Night desk')).toContainText('Made by julia@minitrue.org');
  await checkScreen(syme.page, 'line-invitation');
  await press(syme.page, 'Join, and go on duty');
  await expect(card(syme, 'Night desk')).toContainText('2 members can be rung');
  await expect(card(syme, 'Night desk').getByRole('button')).toHaveText(['Share', 'Pause', 'Leave line']);
});

test('a line rings everyone on duty, and the first to answer takes the call', async () => {
  await visit(url);
  await press(guest.page, 'Call');
  for (const member of [julia, syme])
    await expect(heading(member)).toHaveText('Leaflet A guest, on Night desk');
  await connect(guest, syme);
  await expect(julia.page.getByText('Another member or device answered')).toBeVisible();
});

test('a caller who must wait is told so, and is put through when a member is free', async () => {
  await openLinks(julia);
  await julia.page.getByLabel('On duty').press('Space');
  await expect(card(julia, 'Night desk')).toContainText('One member can be rung');
  const second = new Person(await guests.newPage(), 'a second guest');
  await second.page.goto(url);
  await press(second.page, 'Call');
  await expect(second.page.getByRole('alert')).toContainText('Please wait. You are next.');
  await checkScreen(second.page, 'guest-waiting');
  for (const member of [julia, syme]) await expect(member.button('Answer')).toHaveCount(0);

  await press(guest.page, 'Hang up');
  await connect(second, syme);
  await press(second.page, 'Hang up');
  await syme.expectStatus('Ready');
});

test('a member pauses a link that is abused, and another resumes it', async () => {
  await press(syme.page, 'Pause this link');
  await press(syme.page, 'Pause now');
  await expect(syme.page.getByText('“Leaflet” is paused')).toBeVisible();
  await press(guest.page, 'Call again');
  await expect(guest.page.getByText(/^Closed now. It opens again on/)).toBeVisible();
  await expect(entry(julia, 'Leaflet')).toContainText('Paused until');
  await press(entry(julia, 'Leaflet'), 'Resume');
  await expect(syme.page.getByText('Is “Leaflet” being abused?')).toBeVisible();
  await press(guest.page, 'See if it is open now');
});

test("removing a member renews the line's key, and its link keeps working", async () => {
  const { alias, pin = '' } = readLink(new URL(url).hash) ?? {};
  async function key() {
    const response = await julia.page.request.post(`${origin}/api/v1/guest/card`, { data: { alias } });
    return (await openCard((await response.json()).card, pin)).sealing;
  }
  const before = await key();
  await julia.page.getByLabel('On duty').press('Space');
  await press(entry(julia, 'syme'), 'Remove');
  await press(entry(julia, 'syme'), 'Remove, and renew the key');
  await expect(entry(julia, 'syme')).toHaveCount(0);
  expect(await key()).not.toBe(before);

  // The guest's page has been open since before.
  await press(guest.page, 'Call again');
  await expect(julia.button('Answer')).toBeVisible();
  await openLinks(syme);
  await expect(card(syme, 'Night desk')).toHaveCount(0);
  await syme.expectStatus('Ready');
  await connect(guest, julia);
  await julia.hangUp();
});

test('the guests learnt no address, and their page was small and asked no other origin', async () => {
  const told = seen.told.join();
  expect(told).toContain('a=sotto-answer');
  expect(told).not.toMatch(/\b(?:julia|syme)\b|Bakery|Leaflet|Night desk/);
  expect(new Set(seen.urls.map((one) => new URL(one).origin))).toEqual(new Set([origin]));
  expect(seen.faults).toEqual([]);

  // The page fetches all its scripts as it opens.
  const bytes = [...seen.scripts.values()].reduce((sum, length) => sum + length);
  console.log(`A guest's page has ${bytes} bytes of compressed script`);
  expect(bytes).toBeLessThan(MAX_SCRIPT_BYTES);
});

test("the guests' browser keeps no site data or file, and the home has no label", async () => {
  expect(await guests.cookies()).toEqual([]);
  // So that the search is seen to find things: the phone's page, under another origin, is cached and stores.
  await guest.page.goto(home.url, { waitUntil: 'networkidle' });
  await guest.page.evaluate(() => localStorage.setItem('left', 'behind'));
  await guests.close();

  const [kept, stored] = [await filesOf(profile), await filesOf(home.data)];
  const traces = holding(kept, new RegExp(`localhost[:_]${home.ports.http}`));
  const control = holding(kept, new RegExp(`127\\.0\\.0\\.1:${home.ports.http}`));
  for (const place of [/Cache_Data/, /Code Cache/, /Storage/])
    expect(control).toContainEqual(expect.stringMatching(place));
  expect(traces).toContain('Default/History');
  expect(traces.filter((path) => SITE_DATA.test(path))).toEqual([]);

  expect(holding(stored, /julia/)).not.toEqual([]);
  expect(holding(stored, /Bakery|Leaflet|Night desk|The Times/)).toEqual([]);
});
