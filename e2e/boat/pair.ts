import { chromium, type Worker } from '@playwright/test';
import { SAMPLE_RATE } from '../speech/similarity.ts';
import { speak } from '../speech/speak.ts';
import { VOICES, type Voice } from '../speech/voices.ts';
import { launchOptions } from '../support/chromium.ts';
import { launchFirefox, PuppeteerPerson } from '../support/firefox.ts';
import {
  type AnyPage,
  type AnyPerson,
  Domain,
  type Invitation,
  Person,
  type Workspace,
} from '../support/index.ts';
import { type Faults, sabotage } from './sabotage.ts';
import { Wiretap } from './wiretap.ts';

export const BROWSERS = ['Chromium', 'Firefox'] as const;
type BrowserName = (typeof BROWSERS)[number];

export type Party = AnyPerson & {
  page: AnyPage;
  /** Replaces the faults in the running call's frame worker. */
  sabotage(faults: Faults): Promise<void>;
};

const speechOf = ({ samples }: Voice) => ({ samples, sampleRate: SAMPLE_RATE });

async function inChromium(workspace: Workspace, invitation: Invitation, voice: Voice) {
  const browser = await chromium.launch(launchOptions());
  workspace.defer(() => browser.close());
  const page = await browser.newPage({ permissions: ['microphone'] });
  await page.addInitScript(speak, speechOf(voice));
  const worker = () => page.workers().at(-1) as Worker;
  return Object.assign(await Person.join(page, invitation), {
    sabotage: (faults: Faults) => worker().evaluate(sabotage, faults),
  });
}

/** Firefox's debugger cannot enter a worker, so the worker's script gains a listener on its way in. */
async function inFirefox(workspace: Workspace, invitation: Invitation, voice: Voice) {
  const page = await (await launchFirefox(workspace)).newPage();
  await page.evaluateOnNewDocument(speak, speechOf(voice));
  const person = await PuppeteerPerson.join(page, invitation);
  await page.setRequestInterception(true);
  page.on('request', async (request) => {
    if (!request.url().includes('/worker-')) return request.continue();
    const listener = `new BroadcastChannel('faults').onmessage = ({ data }) => (${sabotage})(data);`;
    const body = listener + (await (await fetch(request.url())).text());
    await request.respond({ contentType: 'text/javascript', body });
  });
  const post = (faults: Faults) => new BroadcastChannel('faults').postMessage(faults);
  return Object.assign(person, { sabotage: (faults: Faults) => page.evaluate(post, faults) });
}

/** Two people of one domain, each with a voice, and a tap before its relay. The caller uses Chromium. */
export async function meet(workspace: Workspace, browser: BrowserName) {
  const home = await Domain.start(workspace, 'minitrue.org');
  const [winston, julia] = [await home.addUser('winston'), await home.addUser('julia')];
  const [caller, callee] = await Promise.all([
    inChromium(workspace, winston, VOICES.caller),
    (browser === 'Firefox' ? inFirefox : inChromium)(workspace, julia, VOICES.callee),
  ]);
  const parties = [caller as Party & typeof caller, callee as Party] as const;
  return { parties, tap: new Wiretap(workspace, home) };
}

/** A figure of the call's privacy panel; NaN while it shows none. */
export function figure({ page }: Pick<Party, 'page'>, label: string): Promise<number> {
  const read = (wanted: string) =>
    [...document.querySelectorAll('dt')].find((term) => term.textContent === wanted)?.nextElementSibling
      ?.textContent;
  return page.evaluate(read, label).then((text) => Number.parseInt(text ?? '', 10));
}
