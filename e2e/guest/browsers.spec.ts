/** Browsers that cannot be installed here, played by a Chromium that lacks what they lack. */
import { setTimeout as sleep } from 'node:timers/promises';
import { LOST_MS } from '../../shared/boat/index.ts';
import { figure } from '../boat/pair.ts';
import { expectText } from '../call-keys/screen.ts';
import { expectToSee, openDevices } from '../in-call/probes.ts';
import { expectToHear } from '../speech/hearing.ts';
import { VOICES } from '../speech/voices.ts';
import { checkScreen } from '../support/axe.ts';
import { launchOptions } from '../support/chromium.ts';
import { expect, Person, test } from '../support/index.ts';
import { iPhone, oldAndroid } from './differences.ts';
import { helpline, write } from './fixture.ts';

test.use({ launchOptions: launchOptions(VOICES.caller.file) });
const line = helpline();

/** Julia's browser plays only frames that it could decrypt. Every microphone here has the same voice. */
const expectSpeech = (...people: Person[]) =>
  Promise.all(people.map(({ page }) => expectToHear(page, { other: VOICES.caller, own: VOICES.callee })));

async function expectKeysToChange(): Promise<void> {
  const before = await figure(line.julia, 'Keys so far');
  await expect.poll(() => figure(line.julia, 'Keys so far')).toBeGreaterThan(before + 3);
}

async function onOldAndroid() {
  const page = await line.newPage();
  await page.addInitScript(oldAndroid);
  await page.context().route(/assets\/worker/, async (route) => {
    const script = await (await route.fetch()).text();
    await route.fulfill({ contentType: 'text/javascript', body: `(${oldAndroid})();${script}` });
  });
  return page;
}

test('an older Android browser calls with speech and video, and only it loads the curves', async () => {
  const { julia } = line;
  const guest = new Person(await onOldAndroid(), 'a guest');
  await Promise.all([guest.page.waitForRequest('**/curves.js'), guest.page.goto(line.url)]);
  await line.connect(guest);
  await julia.press('Mute');
  await Promise.all([expectSpeech(julia), expectKeysToChange()]);
  await julia.press('Camera');
  await expectToSee(guest.page, 'Their camera');
  await guest.press('More');
  await guest.press('Camera');
  await julia.press('Show their video');
  await expectToSee(julia.page, 'Their camera');
  await julia.hangUp();
  const loaded = await julia.page.evaluate(() =>
    performance.getEntriesByType('resource').map(({ name }) => name),
  );
  expect(loaded.join()).toContain('/assets/app');
  expect(loaded.join()).not.toContain('curves');
});

test('it can also make an account, and be called', { tag: '@long' }, async () => {
  const syme = await Person.join(await onOldAndroid(), await line.home.addUser('syme'));
  await line.julia.call(syme);
  await expectKeysToChange();
  await line.julia.hangUp(syme);
});

async function pauseFor(guest: Person, ms: number) {
  const { julia } = line;
  await guest.page.evaluate(() => window.takeMicrophone(true));
  await expectText(guest, 'Your device has paused this call');
  await expectText(julia, 'Their device has paused the call');
  await sleep(ms);
  await julia.press('Text');
  await write(julia, 'I will wait');
  await expect(guest.page.getByRole('log')).toContainText('I will wait');
  await checkScreen(guest.page, 'guest-paused');
  await guest.page.evaluate(() => window.takeMicrophone(false));
  await expect(julia.page.getByText('Their device has paused')).toBeHidden();
  await julia.press('Mute');
  await expectSpeech(julia);
}

test('an iPhone calls, is heard after a change of microphone, and after the system took it', async () => {
  const { julia } = line;
  const guest = await line.guest(iPhone);
  await line.connect(guest);
  const locks = () => guest.page.evaluate(() => window.wakeLocks);
  expect(await locks()).toBe(1);
  await guest.press('Mute');
  await Promise.all([expectSpeech(guest), expectKeysToChange()]);
  await guest.press('Mute');
  expect(
    await guest.page.evaluate(() => 'jitterBufferTarget' in (window.connections[0]?.getReceivers()[0] ?? {})),
  ).toBe(false);

  await guest.press('More');
  await guest.press('Devices');
  await guest.page.getByLabel('Microphone').selectOption('Fake Audio Input 1');
  await expect
    .poll(() => openDevices(guest.page, 'audio'))
    .toEqual([{ label: 'Fake Audio Input 1', enabled: true }]);
  await guest.press('Devices');
  await pauseFor(guest, 2000);

  // A speaker that the person chose is not swapped for a louder one in silence.
  await guest.press('Devices');
  await guest.page.getByLabel('Speaker').selectOption({ index: 1 });
  await expect(guest.button('Play the sound')).toBeVisible();
  await julia.hangUp();
  await expect.poll(locks).toBe(0);
});

test('a paused call outlasts the time in which a silent one ends', { tag: '@long' }, async () => {
  const guest = await line.guest(iPhone);
  await line.connect(guest);
  await pauseFor(guest, 3 * LOST_MS);
  await line.julia.hangUp();
});

test('a browser that cannot call is told why and what a change would cost, and can leave a message', async () => {
  const apple =
    "Object.defineProperties(navigator, { vendor: { value: 'Apple Computer, Inc.' }, maxTouchPoints: { value: 5 } });";
  const noWebRtc = 'delete window.RTCPeerConnection;';
  const noTransform =
    'delete window.RTCRtpScriptTransform; delete RTCRtpSender.prototype.createEncodedStreams;';
  for (const [script, told] of [
    [apple + noWebRtc, /Lockdown Mode .* give up/],
    [noWebRtc, /Tor Browser .* without Tor, this server sees your IP address/],
    [`${apple} delete AbortSignal.any;`, /iOS 17.4 or later(?!.*Chrome)/],
    [noTransform, /too old/],
  ] as const) {
    const page = await line.newPage();
    await page.addInitScript(script);
    await page.goto(line.url);
    await expect(page.getByRole('alert')).toHaveText(told);
    await expect(page.getByRole('button')).toHaveText(['Quick exit', 'Leave a message', 'Check for a reply']);
    await page.close();
  }

  const page = await line.newPage();
  await page.route('**/page.js', (route) =>
    route.fulfill({ contentType: 'text/javascript', body: 'syntax of a later year' }),
  );
  await page.goto(line.url);
  await expect(page.getByRole('alert')).toContainText('This browser is too old');
  await expect(page.getByRole('alert').locator('[lang=fa][dir=rtl]')).toBeVisible();
});
