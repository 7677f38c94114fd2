/** The guest's page, on a small phone. */
import { readFile } from 'node:fs/promises';
import type { Route } from '@playwright/test';
import { GUEST_CATALOGUES } from '../../shared/text/guest-catalogues.ts';
import { expectText } from '../call-keys/screen.ts';
import { expectToSee, openDevices } from '../in-call/probes.ts';
import { checkScreen } from '../support/axe.ts';
import { expect, Person, test } from '../support/index.ts';
import { Network } from '../uptime/network.ts';
import { helpline, PHONE, write } from './fixture.ts';

const line = helpline();
const IN_FULL = { ratio: 0.99 };

test('the advice comes before "Call", and a call has few controls until "More"', async () => {
  const { julia } = line;
  const guest = await line.guest();
  const advice = guest.page.getByText('open this link in a private window');
  for (const part of [advice, guest.button('Call')]) await expect(part).toBeInViewport(IN_FULL);
  await line.connect(guest);
  await expect(guest.page.getByRole('button')).toHaveText(['Quick exit', 'Mute', 'Text', 'Hang up', 'More']);

  await guest.press('More');
  await guest.press('Camera');
  await expectText(julia, 'They have turned on video');
  await expect(julia.page.locator('video')).toHaveCount(0);
  await checkScreen(julia.page, 'video-offered');
  await julia.press('Show their video');
  await expectToSee(julia.page, 'Their camera');

  // With video and many texts, the newest and the text box stay on the screen.
  await julia.page.setViewportSize({ width: 390, height: 720 });
  await julia.press('Text');
  for (let i = 1; i <= 7; i++) await write(i % 2 ? julia : guest, `Text number ${i}`);
  for (const { page } of [guest, julia]) {
    await expect(page.getByRole('log').getByText('Text number 7')).toBeInViewport(IN_FULL);
    await expect(page.getByLabel('Message')).toBeInViewport(IN_FULL);
    await page.getByRole('button', { name: 'Send' }).click({ trial: true });
  }

  await guest.page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await expect(guest.button('Quick exit')).toBeInViewport(IN_FULL);
  await julia.hangUp();
});

for (const [how, leave] of Object.entries({
  'its button': (guest: Person) => guest.press('Quick exit'),
  'Escape pressed twice': async ({ page }: Person) => {
    await page.keyboard.press('Escape');
    await page.keyboard.down('Escape');
  },
})) {
  test(`the quick exit by ${how} hangs up without a question, and Back does not return`, async () => {
    const page = await line.newPage({ viewport: PHONE });
    const guest = new Person(page, 'a guest');
    const questions: string[] = [];
    page.on('dialog', (dialog) => questions.push(dialog.type()) && dialog.accept());
    await page.goto(`${line.home.url}/healthz`);
    await page.goto(line.url);
    await line.connect(guest);
    await leave(guest);
    await expect(page).toHaveURL('about:blank');
    await expect(line.julia.page.getByRole('alert')).toContainText('Call ended', { timeout: 10_000 });
    await page.goBack();
    await expect(page).toHaveURL(/healthz$/);
    expect(questions).toEqual([]);
  });
}

test('without a microphone, a guest reaches a person by text, and their phone makes no sound', async () => {
  const { julia } = line;
  const guest = await line.guest(() => {
    Object.assign(window, { deviceError: 'NotFoundError', tones: 0 });
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function () {
      Object.assign(window, { tones: 1 });
      start.call(this);
    };
  });
  await guest.press('Call');
  await expectText(guest, 'No microphone was found');
  await line.connect(guest, 'Write instead');
  await expectText(julia, 'They chose to write');
  await expect(guest.page.getByLabel('Message')).toHaveJSProperty('spellcheck', false);
  await write(guest, 'I cannot talk');
  await expect(julia.page.getByRole('log')).toContainText('I cannot talk');
  await write(julia, 'That is all right');
  await expect(guest.page.getByText('That is all right', { exact: true })).toHaveJSProperty(
    'translate',
    false,
  );
  const sounds = () => [
    window.captured.length,
    Reflect.get(window, 'tones'),
    document.querySelector('audio')?.srcObject,
  ];
  expect(await guest.page.evaluate(sounds)).toEqual([0, 0, null]);
  await checkScreen(guest.page, 'guest-writes');
  await julia.hangUp();
  await expect(guest.page.getByRole('button')).toHaveText([
    'Quick exit',
    'Write again',
    'Call',
    'Leave a message',
    'Check for a reply',
  ]);
  await guest.press('Leave a message');
  await expect(guest.page.getByRole('textbox')).toHaveJSProperty('spellcheck', false);
});

test('a fault in the screen ends the call, and closes the microphone', async () => {
  const guest = await line.guest(() => {
    Reflect.deleteProperty(window, 'AnalyserNode');
    window.reportError = () => {};
  });
  await guest.press('Call');
  await line.julia.answer();
  await expectText(guest, 'The call did not go through');
  await line.julia.expectStatus('Ready');
  expect(await openDevices(guest.page, 'audio')).toEqual([]);
});

test('a written call goes on after the network was cut', { tag: '@long' }, async () => {
  const network = await Network.before(line.workspace, line.home);
  const guest = new Person(await line.newPage({ viewport: PHONE }), 'a guest');
  await guest.page.goto(network.via(line.url));
  await line.connect(guest, 'Write instead');
  network.down();
  await guest.expectStatus('Reconnecting');
  await write(guest, 'Still there?');
  await expect(guest.page.getByLabel('Message')).toHaveValue('Still there?');
  network.up();
  await guest.expectStatus('Connected');
  await guest.press('Send');
  await expect(line.julia.page.getByRole('log')).toContainText('Still there?');
  await line.julia.hangUp();
});

test("the page is in the browser's language, loads no other, and can switch during a call", async () => {
  const { fa, de } = GUEST_CATALOGUES;
  const guest = await line.guest(undefined, { locale: 'fa-IR' });
  const { page } = guest;
  await expect(page.locator('html[lang=fa][dir=rtl]')).toContainText(fa.language.unreviewed);
  await expect(page).toHaveTitle(fa.page.title);
  const loaded = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
  expect(loaded.filter((name) => /guest-.*json$/.test(name))).toHaveLength(1);
  await guest.press(fa.guest.call);
  await line.julia.answer();
  await guest.expectStatus(fa.status.connected);
  await page.getByLabel(fa.language.label).selectOption('Deutsch');
  await guest.expectStatus(de.status.connected);
  await expect(page.locator('html')).toHaveAttribute('dir', 'ltr');
  await guest.press(de.call.hangUp);
  await line.julia.expectStatus('Ready');
  await page.goto(`${line.home.url}/guest/nothing`);
  await expect(page.getByRole('heading')).toHaveText(fa.page.notFound.title);
});

test('the signed-in client keeps the language that was chosen', async () => {
  const { page } = line.julia;
  await page.getByLabel('Language').selectOption('Español');
  await expect(page.getByRole('status')).not.toHaveText('Ready');
  await page.reload();
  await expect(page.locator('html')).toHaveAttribute('lang', 'es');
  await page.getByLabel(GUEST_CATALOGUES.es.language.label).selectOption('English');
  await line.julia.expectStatus('Ready');
});

test("an owner's logo, text, button and short addresses reach a guest", async () => {
  const { julia, home } = line;
  const { page } = julia;
  const ownText = '<b>Open</b> every night.\nIn danger, call 112.';
  await julia.tab('Links').click();
  await julia.press('Share');
  await page.getByText('Logo and text').click();
  const choose = (name: string, buffer: Buffer) =>
    page.getByLabel('Logo').setInputFiles({ name, mimeType: 'image/png', buffer });
  await choose('broken.png', Buffer.from('not a picture'));
  await expectText(julia, 'That picture cannot be used');
  await choose('logo.png', await readFile(new URL('../../web/public/icon-512.png', import.meta.url)));
  await expect(page.getByRole('img', { name: 'Logo' })).toBeVisible();
  await page.getByLabel('Your own text').fill(ownText);
  await julia.press('Save the page');
  await expectText(julia, 'Saved.');

  await page.getByText('Short address', { exact: true }).click();
  await expectText(julia, 'A short address gives up some protection');
  await page.getByLabel('Short name').fill('Night');
  await page.getByText('Button for your site').click();
  await checkScreen(page, 'link-share');
  await julia.press('Publish');
  await expect(page.getByLabel('Published at')).toHaveValue(/\/to\/night$/);

  const guest = new Person(await line.newPage(), 'a guest');
  await guest.page.setContent(await page.getByLabel('HTML').inputValue());
  const askedForLogo = new Promise<Route>((resolve) =>
    guest.page.route('**/guest/logo', resolve, { times: 1 }),
  );
  await guest.page.getByRole('link', { name: 'Call us privately' }).click();
  await expect(guest.page.locator('.owners-text')).toHaveText(ownText);
  // "Call" does not wait for the logo, and stays in its place when that comes.
  const place = await guest.button('Call').boundingBox();
  await (await askedForLogo).continue();
  await expect(guest.page.locator('img')).toHaveJSProperty('naturalWidth', 320);
  expect(await guest.button('Call').boundingBox()).toEqual(place);
  await expectText(guest, 'Nobody in between can listen');
  await checkScreen(guest.page, 'guest-own-page');
  await guest.page.goto(`${home.url}/to/Night).`);
  await expectText(guest, 'You came by a short address');

  await julia.press('Stop publishing');
  await page.getByRole('checkbox', { name: 'itself' }).check();
  await julia.press('Publish');
  await expect(page.getByLabel('Published at')).toHaveValue(/\d\/$/);
  await guest.page.reload();
  await expectText(guest, 'This link does not work');
  await guest.page.goto(home.url);
  await expect(guest.page.locator('img')).toBeVisible();
  const [cardAgain] = await Promise.all([guest.page.waitForResponse('**/guest/card'), line.connect(guest)]);
  expect(await cardAgain.json()).not.toHaveProperty('page');
  await julia.hangUp();

  // Invitations, and browsers that have an account, still get the phone at the bare domain.
  await page.reload();
  await julia.expectStatus('Ready');
  const syme = await Person.join(await line.newPage(), await home.addUser('syme'));
  await expect(syme.page).toHaveURL(/\/sign-in$/);
});
