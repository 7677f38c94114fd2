/** Prints the time and the memory that the largest message takes, beside those of one a fifth of its size. */
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { launch } from 'puppeteer-core';
import { MESSAGE_LIMITS } from '../../shared/base/limits.ts';
import { helpline, write } from '../guest/fixture.ts';
import { launchOptions } from '../support/chromium.ts';
import { PuppeteerPerson } from '../support/firefox.ts';
import { expect, PASSWORD, test } from '../support/index.ts';
import { attach, saved } from './steps.ts';

const MiB = 1024 * 1024;
const line = helpline();

/** In MiB, without what is shared or mapped from files. */
const memoryOf = (pids: number[]) =>
  pids.reduce(
    (sum, pid) =>
      sum + Number(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024,
    0,
  );

/** Playwright keeps a copy of every request in the page's process, which is more than the page itself needs. */
async function openChromium(folder: string, url: string) {
  const { executablePath, args = [] } = launchOptions();
  const browser = await launch({
    executablePath,
    args: [...args, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])],
    networkEnabled: false,
    downloadBehavior: { policy: 'allow', downloadPath: folder },
  });
  line.workspace.defer(() => browser.close());
  const person = new PuppeteerPerson(await browser.newPage(), '');
  await person.page.goto(url);
  return person;
}

async function processesOf({ page }: PuppeteerPerson): Promise<number[]> {
  const { processInfo } = await (await page.browser().target().createCDPSession()).send(
    'SystemInfo.getProcessInfo',
  );
  return processInfo.filter(({ type }) => /^(?:browser|renderer|network)/.test(type)).map(({ id }) => id);
}

/** Gives by how much the browser's memory grew, and the server's. */
async function measure(name: string, person: PuppeteerPerson, work: () => Promise<unknown>) {
  const parts = [await processesOf(person), [line.home.pid]];
  const before = parts.map(memoryOf);
  let peaks = before;
  const sampler = setInterval(
    () => (peaks = parts.map((pids, i) => Math.max(peaks[i] as number, memoryOf(pids)))),
    50,
  );
  const began = performance.now();
  await work().finally(() => clearInterval(sampler));
  const [ofBrowser, ofServer] = peaks.map((peak, i) => `${before[i]?.toFixed()} to ${peak.toFixed()} MiB`);
  console.log(
    `${name}: ${((performance.now() - began) / 1000).toFixed(1)} s; browser ${ofBrowser}; server ${ofServer}`,
  );
  return peaks.map((peak, i) => peak - (before[i] as number));
}

test('the largest message arrives whole, and sending it takes little more memory than a small one', async () => {
  const growths = [];
  for (const bytes of [MESSAGE_LIMITS.filesBytes / 5, MESSAGE_LIMITS.filesBytes]) {
    const [folder, content] = [await line.workspace.folder(), randomBytes(bytes)];
    const file = join(await line.workspace.folder(), 'archive.zip');
    await writeFile(file, content);
    const guest = await openChromium(folder, line.url);
    await guest.press('Leave a message');
    await (await guest.page.$('input[type=file]'))?.uploadFile(file);
    const sending = () =>
      guest.press('Send').then(() => guest.page.waitForSelector('.your-words', { timeout: 600_000 }));
    growths.push(await measure(`Sending ${bytes / MiB} MiB`, guest, sending));

    const reader = await openChromium(folder, line.home.url);
    await reader.page.locator('input[name=user]').fill('julia');
    await reader.page.type('input[type=password]', `${PASSWORD}\n`);
    await reader.page.locator('.tabs .badge').click();
    await reader.page.locator('.item[data-alarming] .summary').click();
    await measure(`Saving ${bytes / MiB} MiB`, reader, async () => {
      await reader.press('Save archive.zip');
      await expect
        .poll(() => existsSync(join(folder, 'archive.zip')), { timeout: 600_000, intervals: [50] })
        .toBe(true);
    });
    expect(readFileSync(join(folder, 'archive.zip')).equals(content)).toBe(true);
  }
  const [small = [], large = []] = growths;
  // One copy of the message would add 80.
  for (const [i, growth] of large.entries()) expect(growth - (small[i] as number)).toBeLessThan(40);
});

test('a file of 20 MiB goes through a call, and speech and texts go on beside it', async () => {
  const [{ julia }, guest] = [line, await line.guest()];
  const content = randomBytes(20 * MiB);
  await line.connect(guest);
  await guest.press('Text');
  await attach(guest, 'archive.zip', content);
  await julia.press('Accept');
  const began = performance.now();
  await write(guest, 'It is on its way');
  await expect(julia.page.getByRole('log')).toContainText('It is on its way');
  await expect(julia.page.getByText('Receiving…')).toBeVisible();
  await expect(guest.page.getByText('Delivered', { exact: true })).toBeVisible({ timeout: 300_000 });
  console.log(`20 MiB in a call: ${((performance.now() - began) / 1000).toFixed()} s`);
  for (const { page } of [julia, guest]) await expect(page.getByText('Good line')).toBeVisible();
  expect((await saved(julia.button('Save archive.zip'))).content.equals(content)).toBe(true);
});
