/** Chromium on a host of the lab, and what its page can learn of a call. */
import { chromium, type Page } from '@playwright/test';
import { tapWebSockets } from '../privacy/traffic.ts';
import type { Voice } from '../speech/voices.ts';
import { launchOptions } from '../support/chromium.ts';
import { type Invitation, Person, type Workspace } from '../support/index.ts';
import type { Host } from './lab.ts';

export interface BrowserOnHost {
  person: Person;
  host: Host;
  /** The SIP that has passed between the browser and its home. */
  frames: string[];
}

/** On `host`, or else where the test runs. */
export async function launchSpeaker(workspace: Workspace, invitation: Invitation, voice: Voice, host?: Host) {
  const { executablePath = chromium.executablePath(), args = [] } = launchOptions(voice.file);
  const browser = await chromium.launch({
    executablePath: (await host?.wrap(executablePath)) ?? executablePath,
    // A person would install the domain's CA. The flag holds for TURN over TLS too.
    args: [
      ...args.filter((arg) => !arg.includes('loopback')),
      '--ignore-certificate-errors',
      '--no-proxy-server',
    ],
  });
  workspace.defer(() => browser.close());
  const page = await browser.newPage();
  await page.addInitScript(keepCallConnection);
  const frames = tapWebSockets(page);
  return { person: await Person.join(page, invitation), frames };
}

export const launchBrowserOn = async (
  workspace: Workspace,
  host: Host,
  invitation: Invitation,
  voice: Voice,
): Promise<BrowserOnHost> => ({
  ...(await launchSpeaker(workspace, invitation, voice, host)),
  host,
});

/** Keeps the latest call's connection for `statisticsOf`. A probe's has no track. */
export function keepCallConnection(): void {
  const { addTrack } = RTCPeerConnection.prototype;
  RTCPeerConnection.prototype.addTrack = function (...args) {
    Object.assign(window, { lastConnection: this });
    return addTrack.apply(this, args);
  };
}

// biome-ignore lint/suspicious/noExplicitAny: the DOM's types leave the members of statistics open
type Statistic = Record<string, any>;

export const statisticsOf = (page: Page): Promise<Statistic[]> =>
  page.evaluate(async () => {
    const { lastConnection } = window as unknown as { lastConnection: RTCPeerConnection };
    const all: Statistic[] = [];
    (await lastConnection.getStats()).forEach((statistic) => void all.push(statistic));
    return all;
  });

/** The candidate pair in use, its local end, and the sound that has come in. */
export async function pathOf(page: Page): Promise<Record<'pair' | 'local' | 'sound', Statistic>> {
  const all = await statisticsOf(page);
  const find = (key: string, value: unknown) => all.find((statistic) => statistic[key] === value) ?? {};
  const pair = find('id', find('type', 'transport').selectedCandidatePairId);
  return { pair, local: find('id', pair.localCandidateId), sound: find('type', 'inbound-rtp') };
}

/** The IP address of the access relay that the pair in use goes through. */
export const accessRelayOf = async (page: Page): Promise<string> =>
  (await pathOf(page)).local.url.split(':')[1];
