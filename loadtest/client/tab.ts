import { randomUUID } from 'node:crypto';
import type { Browser, Page } from 'playwright-core';
import { builtPage } from '../chromium.ts';
import type { Mark, Probe } from './page-api.ts';
import type { Speed } from './result.ts';
import { throttleOf } from './throttle.ts';

declare const probe: Probe;

/** The built client with an account, used by the names on its buttons. It answers every call at once. */
export class Tab {
  readonly setSpeed: (speed: Speed) => Promise<unknown>;
  readonly #page: Page;
  readonly #address: string;

  static async join(browser: Browser, origin: string, invitation: { address: string; inviteUrl: string }) {
    const page = await browser.newPage({ permissions: ['microphone'] });
    await page.addInitScript({ path: builtPage('probe.js') });
    const tab = new Tab(page, invitation.address, await throttleOf(page));
    const password = randomUUID();
    await page.goto(origin + new URL(invitation.inviteUrl).hash);
    await page.getByLabel('Password', { exact: true }).fill(password);
    for (const repeat of await page.getByLabel('Repeat password').all()) await repeat.fill(password);
    await tab.#press('Create account');
    await tab.#ready();
    return tab;
  }

  private constructor(page: Page, address: string, setSpeed: Tab['setSpeed']) {
    this.#page = page;
    this.#address = address;
    this.setSpeed = setSpeed;
  }

  /** Loads the client anew, and gives the time from opening its socket to being registered. */
  async register(): Promise<number> {
    await this.#page.reload();
    const delay = (await this.#when('registered')) - (await this.#when('socket'));
    await this.#ready();
    return delay;
  }

  call(callee: Tab): Promise<{ firstAudio: number; answerToSound: number }> {
    return this.#talk(callee, async (here, there) => {
      const [invite, answer] = await Promise.all([this.#when('invite'), callee.#when('answer')]);
      return { firstAudio: here - invite, answerToSound: Math.max(here, there) - answer };
    });
  }

  /** From pressing "Call". That can be seen also at an entry, where the INVITE is sealed. */
  timeToSound(callee: Tab): Promise<number> {
    return this.#talk(callee, async (here) => here - (await this.#when('call')));
  }

  /** `read` is told when each side first heard the other. */
  async #talk<T>(callee: Tab, read: (here: number, there: number) => Promise<T>): Promise<T> {
    const both = [this, callee];
    await Promise.all(both.map((tab) => tab.#page.evaluate(() => probe.reset())));
    await this.#page.getByRole('textbox', { name: 'Address', exact: true }).fill(callee.#address);
    await this.#press('Call');
    const result = await read(...(await Promise.all([this.#when('sound'), callee.#when('sound')])));
    await this.#press('Hang up');
    await Promise.all(both.map((tab) => tab.#ready()));
    return result;
  }

  #when(mark: Mark): Promise<number> {
    return this.#page.evaluate((name) => probe.when(name), mark);
  }

  #press(name: string): Promise<void> {
    return this.#page.getByRole('button', { name, exact: true }).click();
  }

  #ready(): Promise<void> {
    return this.#page.getByRole('status').filter({ hasText: 'Ready' }).waitFor();
  }
}
