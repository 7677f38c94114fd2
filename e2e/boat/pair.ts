import { chromium } from '@playwright/test';
import { expectToHear } from '../speech/hearing.ts';
import { SAMPLE_RATE } from '../speech/similarity.ts';
import { speak } from '../speech/speak.ts';
import { VOICES, type Voice } from '../speech/voices.ts';
import { launchOptions } from '../support/chromium.ts';
import { FirefoxPerson, launchFirefox } from '../support/firefox.ts';
import { Domain, expect, type Invitation, Person, type Workspace } from '../support/index.ts';

export const BROWSERS = ['Chromium', 'Firefox'] as const;
type BrowserName = (typeof BROWSERS)[number];

/** A page or a worker, of Playwright's or of Puppeteer's. */
interface Realm {
  evaluate<Result, Argument>(
    run: (argument: Argument) => Result,
    argument?: NoInfer<Argument>,
  ): Promise<Awaited<Result>>;
}

export type Party = Pick<Person, 'address' | 'press' | 'dial' | 'answer' | 'expectStatus'> & {
  page: Realm & { workers(): Realm[] };
};

async function join(workspace: Workspace, name: BrowserName, invitation: Invitation, { samples }: Voice) {
  const speech = { samples, sampleRate: SAMPLE_RATE };
  if (name === 'Firefox') {
    const page = await (await launchFirefox(workspace)).newPage();
    await page.evaluateOnNewDocument(speak, speech);
    return (await FirefoxPerson.join(page, invitation)) as Party;
  }
  const browser = await chromium.launch(launchOptions());
  workspace.defer(() => browser.close());
  const page = await browser.newPage({ permissions: ['microphone'] });
  await page.addInitScript(speak, speech);
  return (await Person.join(page, invitation)) as Party;
}

/** Two people of one domain, each with a voice. The caller uses Chromium. */
export async function meet(workspace: Workspace, browser: BrowserName): Promise<[Party, Party]> {
  const home = await Domain.start(workspace, 'minitrue.org');
  const [winston, julia] = [await home.addUser('winston'), await home.addUser('julia')];
  const caller = await join(workspace, 'Chromium', winston, VOICES.caller);
  return [caller, await join(workspace, browser, julia, VOICES.callee)];
}

export async function connect(caller: Party, callee: Party): Promise<void> {
  await caller.dial(callee.address);
  await callee.answer();
  await Promise.all([caller.expectStatus('Connected'), callee.expectStatus('Connected')]);
}

export const expectConversation = (caller: Party, callee: Party) =>
  Promise.all([
    expectToHear(caller.page, { other: VOICES.callee, own: VOICES.caller }),
    expectToHear(callee.page, { other: VOICES.caller, own: VOICES.callee }),
  ]);

export function frameWorker({ page }: Party): Realm {
  const worker = page.workers().at(-1);
  expect(worker, 'the frame worker').toBeDefined();
  return worker as Realm;
}

/** A figure of the call's privacy panel; NaN while it shows none. */
export function figure({ page }: Party, label: string): Promise<number> {
  const read = (wanted: string) =>
    [...document.querySelectorAll('dt')].find((term) => term.textContent === wanted)?.nextElementSibling
      ?.textContent;
  return page.evaluate(read, label).then((text) => Number.parseInt(text ?? '', 10));
}
