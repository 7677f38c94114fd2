/** One call between two people goes through all that a call can do. A third person calls in. */
import type { Worker } from '@playwright/test';
import { frameLength, RATES } from '../../shared/boat/index.ts';
import { sabotage } from '../boat/sabotage.ts';
import { checkbox, expectText, nameOn, wordsOn } from '../call-keys/screen.ts';
import { VOICES } from '../speech/voices.ts';
import { checkScreen } from '../support/axe.ts';
import { launchOptions } from '../support/chromium.ts';
import { Domain, expect, Person, sharedWorkspace, test } from '../support/index.ts';
import { expectToSee, openDevices, received, tapFrames, watchMedia } from './probes.ts';

const { args = [], ...chromium } = launchOptions(VOICES.caller.file);
/** The second is a depth camera, which WebRTC cannot send. */
const CAMERAS = '--use-fake-device-for-media-stream=device-count=3,fps=10';
test.use({ launchOptions: { ...chromium, args: [...args, CAMERAS] } });

const workspace = sharedWorkspace();
const crashes: Error[] = [];
/** All that the pages have sent to their home, over SIP or HTTP. */
const toHome: string[] = [];
let winston: Person;
let julia: Person;
let syme: Person;

test.beforeAll(async ({ browser }) => {
  const home = await Domain.start(workspace, 'minitrue.org');
  const context = await browser.newContext({ permissions: ['microphone', 'camera'] });
  workspace.defer(() => context.close());
  await context.addInitScript(watchMedia);
  context.on('weberror', (event) => crashes.push(event.error()));
  context.on('request', (request) => request.url().includes('/api/') && toHome.push(request.url()));
  context.on('page', (page) =>
    page.on('websocket', (socket) => socket.on('framesent', ({ payload }) => toHome.push(String(payload)))),
  );
  const join = async (name: string) => Person.join(await context.newPage(), await home.addUser(name));
  [winston, julia, syme] = await Promise.all([join('winston'), join('julia'), join('syme')]);
});

/** A test takes the call up where the last one left it. */
async function inCall() {
  if (await winston.button('Call').isVisible()) await winston.call(julia);
  await Promise.all([winston, julia].map((person) => person.button('Text').waitFor()));
}

test.afterEach(() => expect(crashes).toEqual([]));

/** Not the registrations, spare grants and vault writes, which go on by themselves. */
const callTraffic = () => toHome.filter((sent) => /^(?!REGISTER)[A-Z]+ sip:/.test(sent));
const workerOf = ({ page }: Person) => page.workers().at(-1) as Worker;
const key = (person: Person, button: string) => person.button(button).press('Enter');
const heard = async ({ page }: Person) => (await openDevices(page, 'audio')).map(({ enabled }) => enabled);
const plays = ({ page }: Person) =>
  page.locator('audio').evaluate((audio: HTMLAudioElement) => Boolean(audio.srcObject) && !audio.muted);

test('a test call checks microphone, relay and speaker, and sends no SIP', async () => {
  const { page } = syme;
  toHome.length = 0;
  await syme.press('Settings');
  await key(syme, 'Test my sound');
  await expectText(syme, 'Say a few words');
  await expect.poll(async () => (await received(page, 'audio')).packets).toBeGreaterThan(20);
  const policy = () => window.connections.at(-1)?.getConfiguration().iceTransportPolicy;
  expect(await page.evaluate(policy)).toBe('relay');
  await expect(page.locator('.test-call audio')).toHaveJSProperty('paused', false);
  await key(syme, 'Yes');
  await expect(page.locator('.test-call li')).toHaveText([
    'Microphone Works',
    'Relay Works',
    'Speaker Works',
  ]);
  expect(await heard(syme)).toEqual([]);
  expect(toHome.filter((sent) => /^(?:INVITE|MESSAGE)/.test(sent))).toEqual([]);
  await checkScreen(page, 'test-call');
  await syme.press('Done');
});

test('the meter follows the microphone, and mute stills it', async () => {
  await inCall();
  const level = () => winston.page.getByRole('meter').evaluate(({ value }: HTMLMeterElement) => value);
  await expect.poll(level, { intervals: [100] }).toBeGreaterThan(3);
  await key(winston, 'Mute');
  await expect.poll(level).toBe(0);
  await key(winston, 'Mute');
});

test('text goes both ways, stays text, and passes no server', async () => {
  await inCall();
  const markup = '<img src=x onerror=alert(1)> https://example.org';
  await key(winston, 'Text');
  await winston.page.keyboard.insertText(markup);
  await winston.page.keyboard.press('Enter');
  await julia.page.getByLabel('Message').fill('Under the chestnut tree 🌳');
  await key(julia, 'Send');
  await expect(winston.page.getByRole('log').locator('p')).toHaveText([
    `You wrote: ${markup}`,
    'They wrote: Under the chestnut tree 🌳',
  ]);
  await expect(julia.page.getByRole('log').locator('bdi').first()).toHaveText(markup);
  expect(toHome.join()).not.toContain('chestnut');
  // A text counts as read once it has been on screen.
  await winston.page
    .getByRole('log')
    .locator('p')
    .last()
    .evaluate((text) => text.scrollIntoView({ block: 'center' }));
  await expect(winston.button('Text')).toHaveAttribute('data-unread', 'false');
  await checkScreen(winston.page, 'text');
  await winston.page.keyboard.press('Escape');
  await expect(winston.button('Text')).toBeFocused();
});

test('on another screen, the bar tells of a text and of a transfer', async () => {
  await inCall();
  await winston.tab('History').click();
  const news = winston.page.getByRole('region', { name: 'Your call' }).locator('small');
  await expect(news).toBeEmpty();
  if (await julia.page.getByLabel('Message').isHidden()) await key(julia, 'Text');
  await julia.page.getByLabel('Message').fill('I cannot speak');
  await key(julia, 'Send');
  await expect(news).toHaveText('New text');
  await key(julia, 'Transfer');
  await julia.page.keyboard.insertText('syme');
  await julia.page.keyboard.press('Enter');
  await expect(news).toHaveText('Transfer asked');
  await checkScreen(winston.page, 'call-bar');
  await key(winston, 'Show');
  await expect(winston.page.getByRole('log')).toContainText('I cannot speak');
  await key(winston, 'Stay here');
  await key(winston, 'Text');
  await expectText(julia, 'They did not go to syme');
  await key(julia, 'Dismiss');
});

test('on hold nobody is heard, and the frames keep their size and pace', async () => {
  await inCall();
  await key(winston, 'Hold');
  await expectText(julia, 'They put you on hold');
  expect([await heard(winston), await plays(winston)]).toEqual([[false], false]);
  const before = await received(julia.page, 'audio');
  await expect
    .poll(async () => (await received(julia.page, 'audio')).packets)
    .toBeGreaterThan(before.packets + 60);
  const after = await received(julia.page, 'audio');
  const packets = after.packets - before.packets;
  expect(RATES.map(frameLength)).toContain((after.bytes - before.bytes) / packets);
  expect((after.at - before.at) / packets).toBeLessThan(40);
  await key(winston, 'Hold');
  await expect(julia.page.getByText('They put you on hold')).toBeHidden();
  expect([await heard(winston), await plays(winston)]).toEqual([[true], true]);
});

test('a new device is offered and not taken, and a lost one gives way to nothing unasked', async () => {
  await inCall();
  const { page } = winston;
  const microphones = () => openDevices(page, 'audio');
  const before = await microphones();
  await page.evaluate(() => window.unplug('none'));
  await expectText(winston, 'A new device is here');
  await key(winston, 'Devices');
  await checkScreen(page, 'devices');
  expect(await microphones()).toEqual(before);
  await key(winston, 'Use microphone: Fake Audio Input 2');
  await expect.poll(microphones).toEqual([{ label: 'Fake Audio Input 2', enabled: true }]);
  const sent = () => window.connections.at(-1)?.getSenders()[0]?.track?.label;
  await expect.poll(() => page.evaluate(sent)).toBe('Fake Audio Input 2');
  const [sink] = await page.getByRole('combobox', { name: 'Speaker' }).selectOption('Fake Audio Output 2');
  await expect(page.locator('audio')).toHaveJSProperty('sinkId', sink);

  await page.evaluate(() => {
    window.unplug('Output 2');
    window.captured.at(-1)?.dispatchEvent(new Event('ended'));
  });
  await expectText(winston, 'Your speaker is gone');
  await expectText(winston, 'Your microphone was unplugged');
  expect(await plays(winston)).toBe(false);
  await expect.poll(() => heard(winston)).toEqual([false]);
  for (const button of ['Use the default speaker', 'Mute', 'Devices']) await key(winston, button);
  await expect(winston.page.getByText('Your microphone was unplugged')).toBeHidden();
  expect([await heard(winston), await plays(winston)]).toEqual([[true], true]);
});

test('video reaches the other side encrypted, unknown to the home, and starts no camera there', async () => {
  await inCall();
  await winston.page.evaluate(() => Object.assign(window, { deviceError: 'NotAllowedError' }).deviceError);
  await key(winston, 'Camera');
  await expectText(winston, 'The camera is blocked');
  toHome.length = 0;
  await key(winston, 'Camera');
  await expect(winston.page.getByText('The camera is blocked')).toBeHidden();
  await expectToSee(julia.page, 'Their camera');
  await expectText(julia, 'its rate is not constant');
  expect(await julia.page.evaluate(() => window.captured.map(({ kind }) => kind))).not.toContain('video');
  expect(callTraffic()).toEqual([]);

  /** Of the frames that arrive, inside SRTP, how many are the encoder's own, and how many are decoded. */
  async function eavesdrop(unprotected: boolean) {
    await workerOf(winston).evaluate(tapFrames, unprotected);
    async function arrivals() {
      await workerOf(julia).evaluate(tapFrames, false);
      const read = () => workerOf(julia).evaluate(() => [...new Set(frameEnds)]);
      await expect.poll(async () => (await read()).length, { intervals: [100] }).toBeGreaterThan(5);
      return read();
    }
    // The first few may have left before the change.
    await arrivals();
    const before = await received(julia.page, 'video');
    const arrived = await arrivals();
    const encoded = await workerOf(winston).evaluate(() => frameEnds);
    const decoded = (await received(julia.page, 'video')).decoded - before.decoded;
    return { readable: arrived.some((end) => encoded.includes(end)), decoded: decoded > 0 };
  }
  expect(await eavesdrop(false)).toEqual({ readable: false, decoded: true });
  expect(await eavesdrop(true)).toEqual({ readable: true, decoded: false });
  await workerOf(winston).evaluate(tapFrames, false);
});

test('a screen and a second camera join it, a camera can be changed, and hold stops them', {
  tag: '@long',
}, async () => {
  await inCall();
  const cameras = async () => (await openDevices(julia.page, 'video')).map(({ label }) => label);
  await Promise.all([key(julia, 'Camera'), key(winston, 'Share screen')]);
  await Promise.all([expectToSee(winston.page, 'Their camera'), expectToSee(julia.page, 'Their screen')]);
  await key(julia, 'Devices');
  await julia.page.getByRole('combobox', { name: 'Camera' }).selectOption('fake_device_2');
  await expect.poll(cameras).toEqual(['fake_device_2']);
  await key(julia, 'Devices');
  await expectToSee(winston.page, 'Their camera');
  await checkScreen(julia.page, 'video');
  await key(julia, 'Hide their video');
  await expect(julia.page.locator('figcaption')).toHaveText(['You']);

  await key(julia, 'Camera');
  await key(winston, 'Hold');
  for (const { page } of [winston, julia]) {
    await expect(page.locator('video')).toHaveCount(0);
    expect(await openDevices(page, 'video')).toEqual([]);
  }
  await key(winston, 'Hold');
});

test('the quality indicator shows loss', async () => {
  await inCall();
  await expect(julia.page.getByText(/(?:Good|Uneven) line/)).toBeVisible();
  await workerOf(julia).evaluate(sabotage, { loseOneIn: 3 });
  await expectText(julia, 'Poor line');
  await workerOf(julia).evaluate(sabotage, {});
});

test('mute shows on the other side, a double click counts once, and Reload asks first', async () => {
  await inCall();
  await winston.button('Mute').dblclick();
  await expectText(julia, 'Their microphone is off');
  await expect(winston.button('Mute')).toHaveAttribute('aria-pressed', 'true');
  await key(winston, 'Mute');
  await expect(julia.page.getByText('Their microphone is off')).toBeHidden();

  const asked = winston.page.waitForEvent('dialog');
  await winston.page.evaluate(() => void setTimeout(() => location.reload()));
  await (await asked).dismiss();
  await winston.expectStatus('Connected');
});

test('a screen that the system refuses to share says so', async () => {
  await inCall();
  await winston.page.evaluate(() => {
    navigator.mediaDevices.getDisplayMedia = () =>
      Promise.reject(new DOMException('Permission denied by system', 'NotAllowedError'));
  });
  await key(winston, 'Share screen');
  await expectText(winston, 'The screen could not be shared');
  await key(winston, 'Dismiss');
});

test('words that match for a hidden caller are said to hold for this call only', async () => {
  await inCall();
  await key(julia, 'They match');
  await expectText(julia, 'That holds for this call only');
  await winston.hangUp(julia);
  await winston.dial('winston');
  await expectText(winston, 'That is your own address');
  await key(winston, 'Dismiss');
  await key(julia, 'Dismiss');
});

test('a second call waits, is answered with the first on hold, and the two are swapped', async () => {
  await inCall();
  await checkbox(syme, 'Show my name').check();
  await syme.dial('julia');
  await expectText(julia, 'Another call is waiting');
  await checkScreen(julia.page, 'waiting');
  for (const name of ['Answer', 'Decline', 'Mute', 'Hang up']) {
    await expect(julia.page.getByRole('button', { name })).toHaveCount(1);
  }
  await key(julia, 'Answer');
  await syme.expectStatus('Connected');
  await expectText(winston, 'They put you on hold');
  await expect(nameOn(julia)).toContainText('syme');
  expect(await heard(julia)).toEqual([false, true]);

  await key(winston, 'Text');
  await winston.page.getByLabel('Message').fill('Are you there?');
  await key(winston, 'Send');
  await expect(julia.page.locator('.other-call')).toContainText('New text');

  await julia.button('Swap').dblclick();
  await expectText(syme, 'They put you on hold');
  await expect(nameOn(julia)).toContainText('Hidden caller');
  expect(await heard(julia)).toEqual([true, false]);
  await syme.hangUp();
  await expect(julia.page.getByRole('alert')).toContainText('Call ended');
  await key(julia, 'Dismiss');
  await julia.expectStatus('Connected');
});

test('a transfer asks first, has new keys, and keeps a hidden caller hidden and muted', async () => {
  await inCall();
  const words = await wordsOn(winston);
  async function ask() {
    await key(julia, 'Transfer');
    await julia.page.keyboard.insertText('syme');
    await julia.page.keyboard.press('Enter');
    await expectText(winston, 'transfer you to syme@minitrue.org');
  }
  toHome.length = 0;
  await ask();
  await expectText(winston, 'your name stays hidden');
  await checkScreen(winston.page, 'transfer');
  await key(winston, 'Stay here');
  await expectText(julia, 'They did not go to syme');
  expect(callTraffic()).toEqual([]);

  await ask();
  await key(julia, 'Withdraw');
  await expect(winston.button('Transfer me')).toBeHidden();

  await ask();
  await key(winston, 'Transfer me');
  await key(syme, 'Decline');
  await expectText(julia, 'are still with you');
  await expect(julia.page.getByText('They put you on hold')).toBeHidden();

  await ask();
  await key(winston, 'Mute');
  await key(winston, 'Transfer me');
  await expect(nameOn(syme)).toHaveText('Hidden caller from minitrue.org');
  await syme.answer();
  await expectText(julia, 'Transferred to syme@minitrue.org');
  await syme.expectStatus('Connected');
  expect(await heard(winston)).toEqual([false]);
  expect(await wordsOn(winston)).toBe(await wordsOn(syme));
  expect(await wordsOn(winston)).not.toBe(words);
  expect(toHome.join()).not.toMatch(/REFER sip|Replaces|winston|julia|syme/);
  await winston.hangUp(syme);
});

test('a call is hung up although no SIP gets through', async () => {
  await inCall();
  await winston.page.evaluate(() => {
    WebSocket.prototype.send = () => {};
  });
  await winston.press('Hang up');
  await expect(julia.page.getByRole('alert')).toContainText('Call ended', { timeout: 10_000 });
  const states = () => window.connections.map(({ signalingState }) => signalingState);
  await expect.poll(async () => new Set(await winston.page.evaluate(states))).toEqual(new Set(['closed']));
});
