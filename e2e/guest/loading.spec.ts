/** The guest's page comes in two parts, and the second may be slow or lost. */
import type { BrowserContextOptions, Request, Route } from '@playwright/test';
import { GUEST_CATALOGUES } from '../../shared/text/guest-catalogues.ts';
import { checkScreen } from '../support/axe.ts';
import { expect, Person, test } from '../support/index.ts';
import { helpline, PHONE } from './fixture.ts';

const line = helpline();
const REST = /\/(rest-.*|worker)\.js$/;
/** Of 100 kB, the others are for TLS, and for the texts of a line. */
const FIRST_BYTES = 85_000;

/** The rest waits for the test, in `held`. */
async function visit(options: BrowserContextOptions = {}) {
  const page = await line.newPage({ viewport: PHONE, ...options });
  const [held, finished]: [Route[], Request[]] = [[], []];
  await page.route(REST, (route) => void held.push(route));
  page.on('requestfinished', (request) => finished.push(request));
  await page.clock.install();
  await page.goto(line.url);
  async function settle(how: (route: Route) => Promise<void>) {
    await expect.poll(() => held.length).toBe(2);
    await Promise.all(held.splice(0).map(how));
  }
  async function bytes() {
    const sizes = await Promise.all(finished.map((request) => request.sizes()));
    return sizes.reduce((sum, size) => sum + size.responseHeadersSize + size.responseBodySize, 0);
  }
  return { guest: new Person(page, 'a guest'), page, settle, held, bytes };
}

test('"Call" works within the budget, in the longest language, and rings once the rest has come', async () => {
  const { ru } = GUEST_CATALOGUES;
  const { guest, page, settle, bytes } = await visit({ locale: 'ru' });
  await expect(page.getByRole('heading', { level: 1 })).toContainText('Night Line');
  await guest.press(ru.guest.call);
  await expect(guest.button(ru.guest.loading)).toBeDisabled();
  expect(await bytes()).toBeLessThan(FIRST_BYTES);
  await settle((route) => route.continue());
  await line.julia.answer();
  await guest.expectStatus(ru.status.connected);
  await line.julia.hangUp();
});

test('a rest that is lost or overdue is said to be, and the press that waited for it is forgotten', async () => {
  const { guest, page, settle } = await visit();
  const missing = page.getByRole('alert').filter({ hasText: 'Part of this page has not loaded' });
  await guest.press('Leave a message');
  await settle((route) => route.abort());
  await expect(missing).toBeVisible();
  await checkScreen(page, 'guest-part-missing');
  await guest.press('Try again');
  await expect(missing).toBeHidden();

  await guest.press('Call');
  await page.clock.fastForward(30_000);
  await expect(missing).toBeVisible();
  await expect(guest.button('Call')).toBeEnabled();
  await settle((route) => route.continue());
  await expect(missing).toBeHidden();
  await guest.press('Check for a reply');
  await expect(page.getByRole('textbox')).toBeVisible();
});

test('a press is forgotten when the page is hidden, and a rest that comes twice changes nothing', async () => {
  const { guest, page, settle, held } = await visit();
  await guest.press('Call');
  await page.evaluate(() => {
    Object.defineProperty(document, 'hidden', { value: true, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
    Reflect.deleteProperty(document, 'hidden');
  });
  await expect(guest.button('Call')).toBeEnabled();

  await expect.poll(() => held.length).toBe(2);
  const overdue = held.splice(0);
  await page.clock.fastForward(30_000);
  await guest.press('Check for a reply');
  await Promise.all(overdue.map((route) => route.continue()));
  await page.getByRole('textbox').fill('my words');
  await settle((route) => route.continue());
  await page.waitForTimeout(1000);
  await expect(page.getByRole('textbox')).toHaveValue('my words');
});

test('a page from before an upgrade is loaded anew when the guest tries again', async () => {
  const { guest, page, settle } = await visit();
  const gone = (route: Route) => route.fulfill({ status: 404 });
  await settle(gone);
  await guest.press('Try again');
  await Promise.all([page.waitForEvent('load'), settle(gone)]);
  await expect(guest.button('Call')).toBeVisible();
});

test('every guest fetches the same scripts before choosing, and none afterwards', async () => {
  for (const [script, button, shown] of [
    ['', 'Write instead', 'Hang up'],
    ['delete window.RTCPeerConnection; delete window.WebAssembly;', 'Leave a message', 'Send'],
  ] as const) {
    const page = await line.newPage();
    const guest = new Person(page, 'a guest');
    const scripts: string[] = [];
    page.on('request', (request) =>
      scripts.push(...(/^http.*\/(\w+)[\w-]*\.js$/.exec(request.url())?.slice(1) ?? [])),
    );
    await page.addInitScript(script);
    await page.goto(line.url);
    await expect.poll(() => scripts).toEqual(['load', 'page', 'worker', 'rest']);
    await guest.press(button);
    await expect(guest.button(shown)).toBeVisible();
    expect(scripts).toHaveLength(4);
    await guest.press('Quick exit');
  }
});
