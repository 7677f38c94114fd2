/** What an entry adds to the wait for sound. */
import type { Browser } from 'playwright-core';
import { formatInvitation, readInvitation } from '../../shared/api/invitation.ts';
import type { Entry } from '../generator/entry.ts';
import type { Host } from '../generator/host.ts';
import type { ScenarioOptions } from '../scenario.ts';
import { interleave, ratio, summarize } from '../statistics.ts';
import type { EntryCost } from './result.ts';
import { Tab } from './tab.ts';

const CALLS = { full: 20, quick: 2 };
const WAYS = ['direct', 'entry'] as const;

/** Both parties take the same way. `direct` is the home's origin, over TLS like the entry's. */
export async function measureEntry(
  browser: Browser,
  { host, direct, entry }: { host: Host; direct: string; entry: Entry },
  { quick, progress }: ScenarioOptions,
): Promise<EntryCost> {
  async function pairOf(way: (typeof WAYS)[number]) {
    const tabs: Tab[] = [];
    for (const role of ['caller', 'callee']) {
      const invitation = await host.ask('invite', `${way}-${role}`);
      const token = readInvitation(new URL(invitation.inviteUrl).hash) ?? '';
      const inviteUrl = formatInvitation(entry.url, token, way === 'entry' ? entry.home : undefined);
      tabs.push(await Tab.join(browser, way === 'entry' ? entry.url : direct, { ...invitation, inviteUrl }));
    }
    const [caller, callee] = tabs as [Tab, Tab];
    // A first call looks the callee's keys up, and loads the code of the key exchange.
    await caller.timeToSound(callee);
    return () => caller.timeToSound(callee);
  }

  progress('Creating accounts at an entry');
  const calls = { direct: await pairOf('direct'), entry: await pairOf('entry') };
  const count = quick ? CALLS.quick : CALLS.full;
  const rounds = await interleave(WAYS, count, (way, round) => {
    progress(`Calling with and without an entry, round ${round + 1} of ${count}`);
    return calls[way]();
  });
  const [without = [], through = []] = WAYS.map((way) => rounds.get(way));
  return { directMs: summarize(without), entryMs: summarize(through), ratio: ratio(through, without) };
}
