/** How long people wait for sound: after "Call", after "Answer", and after a change of network. */
import type { Browser } from 'playwright-core';
import type { PinnedHome } from '../../shared/api/entry.ts';
import { formatInvitation, readInvitation } from '../../shared/api/invitation.ts';
import { type Host, LOOPBACK } from '../generator/host.ts';
import type { TestSetup } from '../generator/setup.ts';
import type { ScenarioOptions } from '../scenario.ts';
import { interleave, ratio, summarize } from '../statistics.ts';
import { Network } from './network.ts';
import type { RelayPorts } from './page-api.ts';
import { type ClientResult, WAITS, type Wait, type WaitRow } from './result.ts';
import { Tab } from './tab.ts';

/** The caller's network and the callee's take turns to change, so that count is even. */
const SIZES = { full: { calls: 20, changes: 10 }, quick: { calls: 2, changes: 2 } };
export const ROUND_TRIP_MS = 40;

/** A home, or an entry to it. */
export interface Server {
  host: Host;
  ports: { https: number; turn: number };
  /** Only an entry has it. */
  home?: PinnedHome;
}

interface Party {
  tab: Tab;
  network: Network;
  relayPorts: RelayPorts;
}

type Pair = [caller: Party, callee: Party];

async function pairsAt(
  setup: TestSetup,
  browser: Browser,
  { host, ports, home }: Server,
  withGuest: boolean,
) {
  async function party(open: (origin: string) => Promise<Tab>): Promise<Party> {
    const network = new Network(setup);
    const relayPorts = { udp: await network.udp(ports.turn), tcp: await network.tcp(ports.turn) };
    return { network, relayPorts, tab: await open(`https://${LOOPBACK}:${await network.tcp(ports.https)}`) };
  }
  const user = (role: string) =>
    party(async (origin) => {
      const invitation = await host.ask('invite', home ? `entry-${role}` : role);
      const token = readInvitation(new URL(invitation.inviteUrl).hash) ?? '';
      return Tab.join(browser, origin, { ...invitation, inviteUrl: formatInvitation(origin, token, home) });
    });
  const users: Pair = [await user('caller'), await user('callee')];
  if (!withGuest) return { users };
  const { pathname, hash } = new URL(await users[1].tab.makeLink());
  const guest: Pair = [await party((origin) => Tab.asGuest(browser, origin + pathname + hash)), users[1]];
  return { users, guest };
}

/** The baseline need not have entries, so a call through one is held against the baseline's direct call. */
export async function measureWaits(
  setup: TestSetup,
  browser: Browser,
  servers: { home: Server; entry: Server; baseline: Server | undefined },
  { quick, progress }: ScenarioOptions,
): Promise<Pick<ClientResult, 'answerToSoundMs' | 'waits' | 'entry'>> {
  progress('Creating accounts at a home and at an entry');
  const home = await pairsAt(setup, browser, servers.home, !quick);
  const entry = await pairsAt(setup, browser, servers.entry, false);
  const baseline = servers.baseline && (await pairsAt(setup, browser, servers.baseline, !quick));
  const pairs = [home, entry, baseline ?? {}].flatMap((all): Pair[] => Object.values(all));
  const size = quick ? SIZES.quick : SIZES.full;

  // A first call looks the callee's keys up, and loads the code of the key exchange.
  for (const [caller, callee] of pairs) await caller.tab.timeToSound(callee.tab);
  const calls = await interleave(pairs, size.calls, ([caller, callee], round) => {
    progress(`Calling and answering, round ${round + 1} of ${size.calls}`);
    return caller.tab.timeToSound(callee.tab);
  });

  for (const { tab, network, relayPorts } of pairs.flat()) {
    network.oneWayMs = ROUND_TRIP_MS / 2;
    tab.relayPorts = relayPorts;
  }
  // Sockets are opened again, so that a client which times them finds the new delay.
  for (const { tab } of [home, entry, baseline ?? []].flat().flatMap(({ users }) => users))
    await tab.reload();
  const changes = await interleave(pairs, size.changes, ([caller, callee], round) => {
    progress(`Changing the network, round ${round + 1} of ${size.changes}`);
    return caller.tab.silenceAfter(callee.tab, () => (round % 2 ? callee : caller).network.change());
  });

  const timesOf = (pair: Pair, wait: Wait) =>
    (wait === 'change' ? changes.get(pair) : calls.get(pair)?.map(({ fromAnswer }) => fromAnswer)) ?? [];
  const rowsOf = (way: WaitRow['way'], pair?: Pair, earlier?: Pair): WaitRow[] =>
    WAITS.flatMap((wait) => {
      if (!pair) return [];
      const [now, then] = [timesOf(pair, wait), earlier && timesOf(earlier, wait)];
      return {
        wait,
        way,
        ms: summarize(now),
        baseline: then && { ms: summarize(then), ratio: ratio(now, then) },
      };
    });
  const [direct = [], through = []] = [home, entry].map(({ users }) =>
    calls.get(users)?.map(({ fromCall }) => fromCall),
  );
  return {
    answerToSoundMs: summarize(timesOf(home.users, 'answer')),
    waits: [
      ...rowsOf('direct', home.users, baseline?.users),
      ...rowsOf('entry', entry.users, baseline?.users),
      ...rowsOf('guest', home.guest, baseline?.guest),
    ],
    entry: { directMs: summarize(direct), entryMs: summarize(through), ratio: ratio(through, direct) },
  };
}
