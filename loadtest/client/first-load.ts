/** What a guest on a slow line must fetch, and how long they wait, until they can press "Call" and until they hear sound. */
import type { Browser } from 'playwright-core';
import { builtPath } from '../../server/app/index.ts';
import { LINK_LIMITS } from '../../shared/base/limits.ts';
import { formatLink, type Link, readLink } from '../../shared/links/link.ts';
import { builtPage } from '../chromium.ts';
import { LOOPBACK } from '../generator/host.ts';
import type { TestSetup } from '../generator/setup.ts';
import { type Goal, judge, type ScenarioOptions } from '../scenario.ts';
import { estimate, exact, interleave, ratio } from '../statistics.ts';
import {
  type Cost,
  type FirstLoadRow,
  SLOW_LINE,
  STAGES,
  type Stage,
  WAYS,
  type Way,
} from './first-load-result.ts';
import { Network } from './network.ts';
import type { Probe } from './page-api.ts';
import { slowLine } from './slow-line.ts';
import { Tab } from './tab.ts';
import type { Server } from './waits.ts';

declare const probe: Probe;

const ROUNDS = { full: 5, quick: 1 };
const USABLE_KB = 100;
const OWN_PAGE = { logo: builtPath('web/icon-512.png'), text: '话'.repeat(LINK_LIMITS.pageTextLength) };

/** It presses the button in the task that shows it, and gives the time since the page was asked for. */
const PRESS_CALL = `new Promise((resolve) => {
  const observer = new MutationObserver(() => {
    const button = [...document.querySelectorAll('button')].find((one) => one.textContent === 'Call');
    if (!button) return;
    observer.disconnect();
    resolve(performance.now());
    button.click();
  });
  observer.observe(document, { childList: true, subtree: true });
})`;

/** In a new profile. */
async function visit(setup: TestSetup, browser: Browser, { ports, home }: Server, link: Link) {
  const network = new Network(setup);
  network.oneWayMs = SLOW_LINE.roundTripMs / 2;
  const line = await slowLine(setup, await network.tcp(ports.https), SLOW_LINE.kbitPerSecond);
  const costAt = (ms: number): Cost => ({ kilobytes: line.received() / 1000, seconds: ms / 1000 });
  const page = await browser.newPage({ permissions: ['microphone'] });
  await page.addInitScript({ path: builtPage('probe.js') });
  const url = formatLink(`https://${LOOPBACK}:${line.port}`, { ...link, homeKey: home?.key });
  await page.goto(url, { waitUntil: 'commit' });
  const usable = costAt(await page.evaluate(PRESS_CALL));
  const sound = costAt(await page.evaluate(async () => (await probe.when('sound')) - performance.timeOrigin));
  await page.getByRole('button', { name: 'Hang up' }).click();
  await page.close();
  return { usable, sound };
}

async function ownerAt(browser: Browser, { host, ports }: Server, page?: typeof OWN_PAGE) {
  const tab = await Tab.join(
    browser,
    `https://${LOOPBACK}:${ports.https}`,
    await host.ask('invite', page ? 'designer' : 'owner'),
  );
  return { tab, link: readLink(new URL(await tab.makeLink(page)).hash) as Link };
}

export async function measureFirstLoad(
  setup: TestSetup,
  browser: Browser,
  { home, entry, baseline }: { home: Server; entry: Server; baseline: Server | undefined },
  { quick, progress }: ScenarioOptions,
): Promise<FirstLoadRow[]> {
  progress('Making a link');
  const owner = await ownerAt(browser, home);
  const sites = [
    { way: 'direct' as Way, server: home, ...owner },
    ...(quick
      ? []
      : [
          { way: 'logo' as Way, server: home, ...(await ownerAt(browser, home, OWN_PAGE)) },
          { way: 'entry' as Way, server: entry, ...owner },
        ]),
    ...(baseline
      ? [{ way: 'baseline' as Way, server: baseline, ...(await ownerAt(browser, baseline)) }]
      : []),
  ];
  const count = quick ? ROUNDS.quick : ROUNDS.full;
  const rounds = await interleave(sites, count, async ({ server, link, tab }, round) => {
    progress(`A guest's first load, round ${round + 1} of ${count}`);
    const costs = await visit(setup, browser, server, link);
    await tab.reload();
    return costs;
  });

  const earlier = sites.find(({ way }) => way === 'baseline');
  return (Object.keys(STAGES) as Stage[]).flatMap((stage) =>
    sites.map((site) => {
      const all = (unit: keyof Cost, of = site) => rounds.get(of)?.map((costs) => costs[stage][unit]) ?? [];
      const against = (unit: keyof Cost) => ratio(all(unit), all(unit, earlier));
      const isCompared = earlier && site !== earlier;
      return {
        stage,
        way: site.way,
        kilobytes: estimate(all('kilobytes')),
        mostKilobytes: Math.max(...all('kilobytes')),
        seconds: estimate(all('seconds')),
        againstBaseline: isCompared
          ? { kilobytes: against('kilobytes'), seconds: against('seconds') }
          : undefined,
      };
    }),
  );
}

export const firstLoadGoals = (rows: FirstLoadRow[] = []): Goal[] =>
  rows
    .filter(({ stage, way }) => stage === 'usable' && way !== 'baseline')
    .map(({ way, mostKilobytes }) =>
      judge(
        `A guest's download until "Call" is usable, ${WAYS[way]}`,
        exact(mostKilobytes),
        'at most',
        USABLE_KB,
        'kB',
      ),
    );
