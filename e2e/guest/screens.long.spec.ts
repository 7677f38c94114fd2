/** The screens at 360 by 640, in German and Arabic, with usual and with large text. With `SCREENSHOTS`, it saves each. */
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import ar from '../../shared/text/ar/account.json' with { type: 'json' };
import { GUEST_CATALOGUES } from '../../shared/text/guest-catalogues.ts';
import { expect, Person, test } from '../support/index.ts';
import { helpline, PHONE } from './fixture.ts';

const line = helpline();

async function look(page: Page, name: string, fullPage = false): Promise<void> {
  for (const percent of [150, 100]) {
    await page.evaluate(
      (size) => document.documentElement.style.setProperty('font-size', `${size}%`),
      percent,
    );
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    expect.soft(width, `the width of ${name} at ${percent}%`).toBeLessThanOrEqual(PHONE.width);
    const folder = process.env.SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}-${percent}.png`), fullPage });
  }
}

/** Reaches a button by Tab alone, and presses it. */
async function byKeyboard({ page }: Person, name: string): Promise<void> {
  const button = page.getByRole('button', { name, exact: true });
  await button.waitFor();
  for (let i = 0; i < 60 && !(await button.evaluate((one) => one === document.activeElement)); i++)
    await page.keyboard.press('Tab');
  await expect(button).toBeFocused();
  await page.keyboard.press('Enter');
}

for (const language of ['de', 'ar'] as const) {
  test(`a guest calls and writes by keyboard, in ${language}`, async () => {
    const text = GUEST_CATALOGUES[language];
    const guest = await line.guest(undefined, { locale: language });
    const { page } = guest;
    await guest.button(text.guest.call).waitFor();
    await look(page, `${language}-guest-1-start`);
    await byKeyboard(guest, text.guest.call);
    await line.julia.answer();
    await guest.expectStatus(text.status.connected);
    await look(page, `${language}-guest-2-call`);
    await byKeyboard(guest, text.call.more);
    await byKeyboard(guest, text.video.camera);
    await byKeyboard(guest, text.chat.title);
    for (let i = 0; i < 4; i++) await page.keyboard.type(`${text.guest.endings.finished.title}\n`);
    await look(page, `${language}-guest-3-more`);
    await byKeyboard(guest, text.call.hangUp);
    await line.julia.expectStatus('Ready');
    await look(page, `${language}-guest-4-ended`);
  });
}

test('a user signs in, calls and opens every tab, in Arabic', async () => {
  const common = GUEST_CATALOGUES.ar;
  const page = await line.newPage({ locale: 'ar', viewport: PHONE });
  const syme = new Person(page, 'syme');
  await page.goto(line.home.url);
  await syme.button(ar.signIn.submit).waitFor();
  await look(page, 'ar-user-1-sign-in');
  await page.goto((await line.home.addUser('syme')).inviteUrl);
  await syme.button(ar.invitation.submit).waitFor();
  await look(page, 'ar-user-2-invitation');
  for (const field of await page.locator('input[type=password]').all())
    await field.fill('a long enough password');
  await byKeyboard(syme, ar.invitation.submit);
  await syme.expectStatus(ar.status.ready);
  await look(page, 'ar-user-3-phone');
  await page.getByRole('textbox', { name: ar.dial.address }).fill('julia');
  await page.keyboard.press('Enter');
  await line.julia.answer();
  await syme.expectStatus(common.status.connected);
  await look(page, 'ar-user-4-call', true);
  await byKeyboard(syme, common.hold.button);
  for (const tab of ['history', 'contacts', 'links', 'settings'] as const) {
    await byKeyboard(syme, ar[tab].title);
    await expect(page.getByRole('region', { name: ar.shell.ongoing })).toContainText(ar.other.held);
    if (tab === 'links') {
      await byKeyboard(syme, ar.links.link.add);
      await page.keyboard.type('Poster\n');
      for (const part of ['page', 'short'] as const)
        await page.getByText(ar.links[part].open, { exact: true }).press('Enter');
    }
    await look(page, `ar-user-5-${tab}`, true);
  }
  await line.julia.hangUp();
});
