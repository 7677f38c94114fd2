import { randomBytes } from 'node:crypto';
import { expectAlert } from '../call-keys/screen.ts';
import { helpline, PHONE } from '../guest/fixture.ts';
import { checkScreen } from '../support/axe.ts';
import { expect, Person, test } from '../support/index.ts';
import { Network } from '../uptime/network.ts';
import {
  attach,
  comeBack,
  likeTorBrowser,
  openUnread,
  reply,
  saved,
  send,
  textbox,
  wordsShownTo,
} from './steps.ts';

test.describe.configure({ mode: 'serial' });
const line = helpline('[messages]\nlink_megabytes = 4\n');

const TIP = 'Room 101 <b>exists</b>.\nhttps://minitrue.invalid/proof';
const DOSSIER = randomBytes(3_000_000);
let words: string[];

/** A visit through a proxy that keeps all that the browser sends. */
async function visit(prepare = () => {}) {
  const network = await Network.before(line.workspace, line.home);
  const page = await line.newPage({ viewport: PHONE });
  await page.addInitScript(prepare);
  await page.goto(network.via(line.url));
  return { guest: new Person(page, 'a guest'), network };
}

test('a guest whom nobody answers leaves text, a recording and files, through a cut in the network', async () => {
  const { guest, network } = await visit();
  await guest.press('Call');
  await line.julia.press('Decline');
  await expect(guest.page.getByRole('heading', { level: 1 })).toHaveText('Nobody can answer just now');
  await checkScreen(guest.page, 'guest-unanswered');
  await guest.press('Leave a message');
  await guest.press('Record');
  await guest.page
    .getByRole('button', { name: 'Stop recording' })
    .filter({ hasText: /0:0[2-9]/ })
    .click();
  const picture = await guest.page.screenshot({ type: 'jpeg' });
  const place = Buffer.from('\xff\xe1\0\x16Exif\0\0Victory Square', 'latin1');
  await attach(
    guest,
    'PXL_20260301_142233.jpg',
    Buffer.concat([picture.subarray(0, 2), place, picture.subarray(2)]),
  );
  await expect(guest.page.getByText('Place, time and camera taken out')).toBeVisible();
  await attach(guest, 'dossier\u202e.html', DOSSIER);
  await textbox(guest, 'Message').fill(TIP);
  await checkScreen(guest.page, 'guest-message');

  const places: string[] = [];
  let isDown = false;
  await guest.page.route('**/chunks/*', (route) => {
    places.push(route.request().url().split('/').at(-1) as string);
    if (places.length === 12) {
      isDown = true;
      network.reset();
    }
    return isDown ? route.abort() : route.continue();
  });
  await guest.press('Send');
  await expectAlert(guest, 'Waiting for the server');
  expect(
    await guest.page.getByRole('progressbar').evaluate((bar: HTMLProgressElement) => bar.value),
  ).toBeGreaterThan(0.2);
  await checkScreen(guest.page, 'guest-sending');
  isDown = false;
  words = await wordsShownTo(guest);
  expect(places.filter((one) => one === '3')).toHaveLength(1);
  await checkScreen(guest.page, 'guest-words');

  await guest.press('Write again');
  await textbox(guest, 'Message').fill(`My words are ${words.join(' ')}`);
  await guest.press('Send');
  await expectAlert(guest, 'This message holds your secret words');
});

test('the owner sees it on every screen, hears it, saves its files and replies', async () => {
  const { julia } = line;
  await expect(julia.tab('Messages').getByRole('img')).toHaveAccessibleName('1 unread');
  await openUnread(julia);
  const conversation = julia.page.getByRole('listitem').filter({ hasText: 'Poster' });
  await expect(conversation).toContainText(TIP);
  await expect(conversation.getByRole('link')).toHaveCount(0);
  await expect(julia.tab('Messages').getByRole('img')).toHaveCount(0);
  await julia.press('Play');
  await expect
    .poll(() => conversation.locator('audio').evaluate((audio: HTMLAudioElement) => audio.currentTime))
    .toBeGreaterThan(0.5);

  const dossier = await saved(julia.button('Save dossier_.html.download'));
  expect([dossier.name, dossier.content.equals(DOSSIER)]).toEqual(['dossier_.html.download', true]);
  const { content } = await saved(julia.button('Save photo.jpeg'));
  expect(content.includes('Victory Square')).toBe(false);
  const widthOf = async (bytes: number[]) =>
    (await createImageBitmap(new Blob([new Uint8Array(bytes)]))).width;
  expect(await julia.page.evaluate(widthOf, [...content])).toBeGreaterThan(300);
  await reply(julia, 'Can you say who signed it?');
  await checkScreen(julia.page, 'messages');
});

test('without WebRTC and WebAssembly a guest comes back, and asks nothing that another guest would not', async () => {
  const [first, second] = [await visit(likeTorBrowser), await visit(likeTorBrowser)];
  await expect(first.guest.button('Call')).toHaveCount(0);
  await checkScreen(first.guest.page, 'guest-no-calls');
  await second.guest.press('Leave a message');
  const others = await send(second.guest, 'Someone else');
  await second.guest.page.reload();

  const captures = [];
  for (const [{ guest, network }, typed, title] of [
    [first, `  ${words.join(',\n').toUpperCase()}`, 'You have a reply'],
    [second, others.join(' '), 'There is no reply yet'],
  ] as const) {
    await guest.press('Check for a reply');
    const sent = network.capture();
    await comeBack(guest, words.with(4, 'winnre').join(' '));
    await expectAlert(guest, 'Check word 5: “winnre”');
    await comeBack(guest, typed);
    await expect(guest.page.getByRole('heading', { level: 1 })).toHaveText(title);
    const reading = sent().replaceAll(new URL(network.origin).host, '');
    await send(guest, typed === others.join(' ') ? 'No' : 'It was signed by the deputy minister himself.');
    const writing = sent().replaceAll(new URL(network.origin).host, '').slice(reading.length);
    captures.push({ reading, writing });
  }
  const [one, other] = captures as [(typeof captures)[0], (typeof captures)[0]];
  expect(one.reading).toMatch(/^POST \/api\/v1\/guest\/board .*"alias"/s);
  expect(one.reading).toBe(other.reading);
  // What is random differs. The solution's counter has one digit or two.
  const shapeOf = (bytes: string) =>
    bytes
      .replace(/[\w-]{32,}/g, (random) => `<${random.length}>`)
      .replace(/("counter":|"expiresAt":|Length: (?=\d{3}\r))\d+/g, '');
  expect(shapeOf(one.writing)).toBe(shapeOf(other.writing));

  // Nor does a guest's later message repeat anything of their earlier one, apart from what every guest sends.
  const runsIn = (bytes: string) => new Set(bytes.match(/[\w-]{16}/g));
  const sent = first.network.capture();
  await first.guest.press('Write again');
  await send(first.guest, 'And one more thing');
  const repeated = (bytes: string) =>
    [...runsIn(one.writing)].filter((run) => bytes.includes(run) && !other.writing.includes(run));
  expect(repeated(sent().replaceAll(new URL(first.network.origin).host, ''))).toEqual([]);
  expect(repeated(one.writing).length, 'the control: a request that is repeated').toBeGreaterThan(100);
});

test('a guest keeps their text when the link is full, and its owner is warned, exports and deletes', async () => {
  const { julia } = line;
  const guest = await line.guest();
  await guest.press('Leave a message');
  await attach(guest, 'more.bin', randomBytes(2_000_000));
  await textbox(guest, 'Message').fill('The rest of it');
  await guest.press('Send');
  await expectAlert(guest, 'There is no room for files');
  await expect(textbox(guest, 'Message')).toHaveValue('The rest of it');
  await guest.press('Remove more.bin');
  await attach(guest, 'less.bin', randomBytes(300_000));
  await guest.press('Send');
  await wordsShownTo(guest);

  await expectAlert(julia, '“Poster” is running out of room');
  const { content } = await saved(julia.button('Export'));
  expect(content.toString()).toMatch(/Room 101.*dossier.*julia.*who signed it.*deputy minister/s);
  await julia.press('Mute');
  await expect(julia.button('Unmute')).toBeVisible();
  await julia.press('Delete');
  await julia.press('Delete for good');
  await expect(julia.page.getByText(/Room 101|running out of room/)).toHaveCount(0);

  await julia.tab('Links').click();
  await julia.press('Share');
  await julia.page.getByText('What guests can leave').click();
  for (const name of ['Files', 'Voice recordings']) {
    await julia.page.getByRole('checkbox', { name }).click();
    await expect(julia.page.getByRole('checkbox', { name })).not.toBeChecked();
  }
  await checkScreen(julia.page, 'link-messages');
  await guest.page.reload();
  await guest.press('Leave a message');
  await expect(guest.page.getByRole('main').getByRole('button')).toHaveText(['Send', 'Back to the start']);
});

test('a file goes within a call once it is accepted, and can be saved afterwards', async () => {
  const [{ julia }, guest] = [line, await line.guest()];
  const file = randomBytes(700_001);
  await line.connect(guest);
  await guest.press('Text');
  await attach(guest, 'unwanted.bin', file);
  await julia.press('No, thanks');
  await expect(guest.page.getByText('Not delivered')).toBeVisible();
  await attach(guest, 'memo.pdf', file);
  await expectAlert(julia, 'They offer you this file');
  await checkScreen(julia.page, 'call-file-offered');
  await julia.press('Accept');
  await expect(guest.page.getByText('Delivered', { exact: true })).toBeVisible();
  await checkScreen(guest.page, 'call-file-sent');
  await guest.press('Hang up');
  await julia.expectStatus('Ready');
  expect((await saved(julia.button('Save memo.pdf'))).content.equals(file)).toBe(true);
});
