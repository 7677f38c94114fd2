/** The mobile VoIP paper's tables I and II. */
import type { Browser } from 'playwright-core';
import type { Host } from '../generator/host.ts';
import type { ScenarioOptions } from '../scenario.ts';
import { interleave, ratio, summarize } from '../statistics.ts';
import type { ClientResult, SetupRow, Step } from './result.ts';
import { Tab } from './tab.ts';
import { throttleOf } from './throttle.ts';

const SIZES = { full: { connections: 30, calls: 20 }, quick: { connections: 3, calls: 2 } };
const WAYS = ['withoutTls', 'withTls'] as const;
type Way = (typeof WAYS)[number];

export interface Site {
  host: Host;
  origins: Record<Way, string>;
  /** Without a relay, the client would ask before every call. */
  hasRelay: boolean;
}

function rowOf<T>(step: Step, rounds: Map<Way, T[]>, delayOf: (result: T) => number): SetupRow {
  const [without = [], within = []] = WAYS.map((way) => rounds.get(way)?.map(delayOf));
  return {
    step,
    withoutTlsMs: summarize(without),
    withTlsMs: summarize(within),
    ratio: ratio(within, without),
  };
}

/** In a new profile, which has no connection and no TLS session to reuse. */
async function connectAfresh(browser: Browser, origins: Site['origins'], way: Way) {
  const page = await browser.newPage({ bypassCSP: true });
  // Chromium connects ahead of a navigation, unseen. So an image is timed, from a page under another host name.
  await page.goto(`http://localhost:${new URL(origins.withoutTls).port}/healthz`);
  await (await throttleOf(page))('throttled');
  const url = `${origins[way]}/favicon.svg`;
  const [response] = await Promise.all([
    page.waitForResponse(url),
    page.evaluate(`new Image().src = "${url}"`),
  ]);
  const { connectStart, secureConnectionStart, connectEnd } = response.request().timing();
  await page.close();
  return { connect: connectEnd - connectStart, handshake: connectEnd - secureConnectionStart };
}

export async function measureSetup(
  browser: Browser,
  { host, origins, hasRelay }: Site,
  { quick, progress }: ScenarioOptions,
): Promise<Pick<ClientResult, 'setup' | 'handshakeMs'>> {
  const size = quick ? SIZES.quick : SIZES.full;
  const repeat = <T>(title: string, count: number, measure: (way: Way) => Promise<T>) =>
    interleave(WAYS, count, (way, round) => {
      progress(`${title}, round ${round + 1} of ${count}`);
      return measure(way);
    });
  const join = async (way: Way, name: string) =>
    Tab.join(browser, origins[way], await host.ask('invite', name));

  const connections = await repeat('Connecting', size.connections, (way) =>
    connectAfresh(browser, origins, way),
  );
  const handshakeMs = summarize(connections.get('withTls')?.map(({ handshake }) => handshake) ?? []);

  progress('Creating accounts');
  const callers = {
    withoutTls: await join('withoutTls', 'winston'),
    withTls: await join('withTls', 'julia'),
  };
  // The throttle keeps a core busy, so only the page that is being measured has it.
  async function throttled<T>(way: Way, work: (tab: Tab) => Promise<T>): Promise<T> {
    await callers[way].setSpeed('throttled');
    const result = await work(callers[way]);
    await callers[way].setSpeed('full');
    return result;
  }
  const registrations = await repeat('Registering', size.connections, (way) =>
    throttled(way, (tab) => tab.register()),
  );
  const setup = [
    rowOf('connect', connections, ({ connect }) => connect),
    rowOf('register', registrations, Number),
  ];
  if (!hasRelay) return { setup, handshakeMs };

  const callees = { withoutTls: await join('withoutTls', 'syme'), withTls: await join('withTls', 'parsons') };
  // A first call looks the callee's keys up, and loads the code of the key exchange.
  for (const way of WAYS) await callers[way].firstAudio(callees[way]);
  const calls = await repeat('Calling', size.calls, (way) =>
    throttled(way, (tab) => tab.firstAudio(callees[way])),
  );
  setup.push(rowOf('firstAudio', calls, Number));
  return { setup, handshakeMs };
}
