/** Julia answers a guest, and gets help from Syme. Every microphone has the same speech, so a test mutes those that it does not mean. */
import { helpline, write } from '../guest/fixture.ts';
import { openDevices } from '../in-call/probes.ts';
import { expectToHear } from '../speech/hearing.ts';
import { VOICES } from '../speech/voices.ts';
import { checkScreen } from '../support/axe.ts';
import { launchOptions } from '../support/chromium.ts';
import { expect, Person, test } from '../support/index.ts';
import { addPerson, peakAt, shown } from './steps.ts';

test.use({ launchOptions: launchOptions(VOICES.caller.file) });
test.describe.configure({ mode: 'serial' });

const SILENCE = 0.005;
const line = helpline();
let julia: Person;
let syme: Person;
let guest: Person;

test.beforeAll(async () => {
  julia = line.julia;
  [syme, guest] = await Promise.all([
    Person.join(await line.newPage(), await line.home.addUser('syme')),
    line.guest(),
  ]);
});

const expectSpeech = ({ page }: Person) => expectToHear(page, { other: VOICES.caller, own: VOICES.callee });
const expectNoNames = () => expect(guest.page.locator('body')).not.toContainText(/julia|syme/i);

test('a third person gets nothing of the caller until the caller allows it', async () => {
  await line.connect(guest);
  await julia.press('Mute');
  await addPerson(julia, syme, 'An interpreter');
  await expect(shown(guest, 'Add to this call: An interpreter?')).toBeVisible();
  await expect(shown(syme, 'You are about to be joined with: The caller')).toBeVisible();
  await checkScreen(guest.page, 'group-question');
  expect(await peakAt(syme)).toBeLessThan(SILENCE);

  await guest.press('Refuse');
  await expect(shown(julia, 'Someone refused')).toBeVisible();
  await checkScreen(julia.page, 'group-refused');
  await julia.press('Ask to join them');
  // Julia now hears the guest again.
  await julia.press('Swap');
  await guest.press('Text');
  await write(guest, 'Before');
  await expect(julia.page.getByRole('log')).toContainText('Before');
  expect(await peakAt(syme)).toBeLessThan(SILENCE);

  // The control: a browser that does pass the guest's sound on.
  await julia.page.evaluate(() => {
    const [first, second] = window.connections;
    return second?.getSenders()[0]?.replaceTrack(first?.getReceivers()[0]?.track ?? null);
  });
  expect(await peakAt(syme)).toBeGreaterThan(10 * SILENCE);
  await julia.page.evaluate(() =>
    window.connections[1]?.getSenders()[0]?.replaceTrack(window.captured[1] ?? null),
  );

  await syme.press('Mute');
  await guest.press('Allow');
  await expect(shown(guest, 'Also in this call: An interpreter')).toBeVisible();
  await expect(shown(syme, 'Also in this call: The caller')).toBeVisible();
  await expectSpeech(syme);
  await expect(syme.page.locator('body')).not.toContainText('Before');
  expect(await peakAt(guest), 'what comes back of the guest').toBeLessThan(SILENCE);
  await expectNoNames();
});

test('texts reach everyone, and a new microphone keeps the mix', { tag: '@long' }, async () => {
  await line.connect(guest);
  await julia.press('Mute');
  await guest.press('Text');
  await write(guest, 'Before');
  await expect(julia.page.getByRole('log')).toContainText('Before');
  await addPerson(julia, syme, 'An interpreter');
  await syme.press('Mute');
  await guest.press('Allow');
  await expect(shown(syme, 'Also in this call: The caller')).toBeVisible();
  await write(guest, 'After');
  await write(syme, 'Danach');
  await write(julia, 'Thanks');
  await expect(syme.page.getByRole('log').locator('p')).toHaveText([/The caller After/, /Danach/, /Thanks/]);
  for (const { page } of [guest, julia])
    await expect(page.getByRole('log').locator('p')).toHaveText([
      /Before/,
      /After/,
      /An interpreter Danach/,
      /Thanks/,
    ]);
  await checkScreen(guest.page, 'group-guest');
  await checkScreen(julia.page, 'group-helper');

  await julia.press('Devices');
  await julia.page.getByLabel('Microphone', { exact: true }).selectOption({ label: 'Fake Audio Input 1' });
  const device = { label: 'Fake Audio Input 1', enabled: false };
  await expect.poll(() => openDevices(julia.page, 'audio')).toEqual([device, device]);
  expect(await peakAt(syme)).toBeGreaterThan(10 * SILENCE);
  await julia.press('Mute');
  await expect.poll(() => peakAt(guest), 'the helper').toBeGreaterThan(10 * SILENCE);
});

test('the call ends for everyone when the helper leaves', { tag: '@long' }, async () => {
  await julia.hangUp(syme);
  await expect(shown(guest, 'The call has ended')).toBeVisible();
});

test('a guest who writes is handed to a colleague, by a link that is then revoked', {
  tag: '@long',
}, async () => {
  await guest.page.reload();
  await line.connect(guest, 'Write instead');
  await addPerson(julia, syme, undefined, 'Consult in private');
  await expect(guest.button('Allow')).toBeHidden();
  await julia.press('Hand over to syme');
  await checkScreen(syme.page, 'take-over');
  await syme.press('Take the guest');
  await expect(shown(guest, 'May they pass you on to a colleague?')).toBeVisible();
  await checkScreen(guest.page, 'hand-over-question');
  await guest.press('Allow');
  await syme.answer();
  await expect(shown(julia, 'The guest was handed over')).toBeVisible();
  await write(guest, 'Hello again');
  await expect(syme.page.getByRole('log')).toContainText('Hello again');
  expect(await openDevices(guest.page, 'audio')).toEqual([]);
  await expectNoNames();

  await julia.hangUp();
  const revoked = syme.page.waitForResponse(/links\/revoke$/);
  await syme.hangUp();
  expect((await revoked).ok()).toBe(true);
});

test('a guest who reaches nobody on another line is back in the first call, and stays muted in the next', {
  tag: '@long',
}, async () => {
  await syme.tab('Links').click();
  await syme.press('New line');
  await syme.page.getByLabel('Name of the line').fill('Law desk');
  await syme.page.getByLabel('Name that guests see').fill('Legal Aid');
  await syme.press('Make line');
  const desk = syme.page.getByRole('region', { name: 'Law desk' });
  await desk.getByRole('button', { name: 'New link' }).click();
  await desk.getByLabel('Label', { exact: true }).fill('Leaflet');
  await syme.press('Make link');
  const url = await desk.getByRole('textbox', { name: 'Link' }).inputValue();
  async function handOver(link: string) {
    await julia.page.getByLabel('Link of another line').fill(link);
    await julia.press('Ask them');
  }

  await guest.page.reload();
  await line.connect(guest);
  await julia.press('Transfer');
  await handOver(url.replace('minitrue', 'miniluv'));
  await expect(shown(julia, 'That is not a link of minitrue.org')).toBeVisible();
  await checkScreen(julia.page, 'hand-over-form');
  await handOver(line.url);
  await expect(shown(julia, 'That is not a working link of a line')).toBeVisible();
  await handOver(url);
  await guest.press('Allow');
  await expect(shown(guest, 'You are being passed on')).toBeVisible();
  await syme.press('Decline');
  await expect(shown(guest, 'You could not be passed on')).toBeVisible();
  await expect(shown(julia, 'The guest reached nobody there')).toBeVisible();
  await expect.poll(() => openDevices(guest.page, 'audio')).toMatchObject([{ enabled: true }]);

  await guest.press('Mute');
  await julia.press('Transfer');
  await handOver(url);
  await guest.press('Allow');
  await syme.answer();
  await julia.expectStatus('Ready');
  await expect(guest.page.getByRole('heading', { name: 'Legal Aid' })).toBeVisible();
  await expect.poll(() => openDevices(guest.page, 'audio')).toMatchObject([{ enabled: false }]);
});

test("a guest who is handed to one of the member's lines waits in its queue", { tag: '@long' }, async () => {
  await guest.press('Hang up');
  await julia.tab('Links').click();
  await julia.press('New line');
  await julia.page.getByLabel('Name of the line').fill('Day desk');
  await julia.press('Make line');
  await julia.page
    .getByRole('region', { name: 'Day desk' })
    .getByRole('button', { name: 'New link' })
    .click();
  await julia.page.getByLabel('Label').fill('Card');
  await julia.press('Make link');
  await expect(julia.page.getByRole('listitem').filter({ hasText: 'Card' }).first()).toBeVisible();
  await julia.tab('Phone').click();

  await line.connect(guest, 'Call again');
  await julia.press('Transfer');
  await julia.press('Hand over to Day desk');
  await guest.press('Allow');
  // Its only member is still in the first call.
  await guest.expectStatus('Waiting');
  await expect(guest.button('Leave a message')).toBeHidden();
  await checkScreen(guest.page, 'hand-over-waiting');
  await julia.press('Hang up');
  await julia.answer();
  await guest.expectStatus('Connected');
});
