import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Page } from 'playwright-core';
import { builtPage } from '../chromium.ts';
import type { Mark, Probe, RelayPorts } from './page-api.ts';
import type { Speed } from './result.ts';
import { throttleOf } from './throttle.ts';

declare const probe: Probe;

/** Of sound before a mishap, and after it. A gap within that time still counts. */
const SETTLED_MS = 700;
const POLL_MS = 250;
const PATIENCE_MS = 30_000;

/** The built client with an account, or a guest's page, used by the names on its buttons. It answers every call at once. */
export class Tab {
  readonly setSpeed: (speed: Speed) => Promise<unknown>;
  /** Where its calls reach the relay, if not directly. */
  relayPorts: RelayPorts | undefined;
  readonly #page: Page;
  #address = '';
  /** A guest opens it anew for each call. */
  #link: string | undefined;

  static async asGuest(browser: Browser, link: string): Promise<Tab> {
    const tab = await Tab.#open(browser);
    tab.#link = link;
    return tab;
  }

  static async join(browser: Browser, origin: string, invitation: { address: string; inviteUrl: string }) {
    const tab = await Tab.#open(browser);
    const page = tab.#page;
    tab.#address = invitation.address;
    const password = randomUUID();
    await page.goto(origin + new URL(invitation.inviteUrl).hash);
    await page.getByLabel('Password', { exact: true }).fill(password);
    for (const repeat of await page.getByLabel('Repeat password').all()) await repeat.fill(password);
    await tab.#press('Create account');
    await tab.#ready();
    return tab;
  }

  static async #open(browser: Browser): Promise<Tab> {
    const page = await browser.newPage({ permissions: ['microphone'] });
    await page.addInitScript({ path: builtPage('probe.js') });
    return new Tab(page, await throttleOf(page));
  }

  private constructor(page: Page, setSpeed: Tab['setSpeed']) {
    this.#page = page;
    this.setSpeed = setSpeed;
  }

  /** Loads the client anew, and gives the time from opening its socket to being registered. */
  async register(): Promise<number> {
    await this.#page.reload();
    const delay = (await this.#when('registered')) - (await this.#when('socket'));
    await this.#ready();
    return delay;
  }

  /** Gives the link, whose guests ring this tab. `logo` is the path of a picture. */
  async makeLink(page?: { logo: string; text: string }): Promise<string> {
    await this.#press('Links');
    await this.#press('New link');
    await this.#page.getByLabel('Label').fill('Poster');
    await this.#press('Make link');
    const link = await this.#page.getByRole('textbox', { name: 'Link' }).inputValue();
    if (page) {
      await this.#page.getByText('Logo and text').click();
      await this.#page.getByLabel('Logo').setInputFiles(page.logo);
      await this.#page.getByRole('img', { name: 'Logo' }).waitFor();
      await this.#page.getByLabel('Your own text').fill(page.text);
      await this.#press('Save the page');
      await this.#page.getByText('Saved.').waitFor();
    }
    await this.#page.goto(new URL(this.#page.url()).origin);
    await this.#ready();
    return link;
  }

  async reload(): Promise<void> {
    await this.#page.reload();
    await this.#ready();
  }

  /** From the first INVITE. */
  firstAudio(callee: Tab): Promise<number> {
    return this.#talk(callee, async (here) => here - (await this.#when('invite')));
  }

  /** Until the caller hears the callee, and until each hears the other. The buttons can be seen also at an entry, where SIP is sealed. */
  timeToSound(callee: Tab): Promise<{ fromCall: number; fromAnswer: number }> {
    return this.#talk(callee, async (here, there) => ({
      fromCall: here - (await this.#when('call')),
      fromAnswer: Math.max(here, there) - (await callee.#when('answer')),
    }));
  }

  /** The milliseconds of sound that `mishap` costs the side that loses more. */
  silenceAfter(callee: Tab, mishap: () => void): Promise<number> {
    const both = [this, callee];
    return this.#talk(callee, async () => {
      await Promise.all(both.map((tab) => tab.#hearFor(SETTLED_MS)));
      mishap();
      return Math.max(...(await Promise.all(both.map((tab) => tab.#hearFor(SETTLED_MS)))));
    });
  }

  /** Waits until so much more has been played from frames, and gives what was made up meanwhile. */
  async #hearFor(ms: number): Promise<number> {
    const heard = () => this.#page.evaluate(() => probe.heard());
    const [before, end] = [await heard(), performance.now() + PATIENCE_MS];
    while (performance.now() < end) {
      await sleep(POLL_MS);
      const { played, concealed } = await heard();
      if (played >= before.played + ms) return concealed - before.concealed;
    }
    throw new Error('The sound never came back');
  }

  /** `read` is told when each side first heard the other. */
  async #talk<T>(callee: Tab, read: (here: number, there: number) => Promise<T>): Promise<T> {
    const both = [this, callee];
    if (this.#link) {
      await this.#page.goto('about:blank');
      await this.#page.goto(this.#link);
    } else await this.#page.getByRole('textbox', { name: 'Address', exact: true }).fill(callee.#address);
    await Promise.all(both.map((tab) => tab.#page.evaluate((ports) => probe.reset(ports), tab.relayPorts)));
    await this.#press('Call');
    const result = await read(...(await Promise.all([this.#when('sound'), callee.#when('sound')])));
    await this.#press('Hang up');
    await Promise.all(both.map((tab) => tab.#link || tab.#ready()));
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
