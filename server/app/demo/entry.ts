/** The demo's entry, which serves both domains. */
import { join } from 'node:path';
import type { DemoEntry } from '../../../shared/api/demo.ts';
import { formatInvitation, readInvitation } from '../../../shared/api/invitation.ts';
import { originOf } from '../../base/config/config.ts';
import type { Log } from '../../base/log.ts';
import type { Domain } from '../../home/domain.ts';
import { formatToken, homeOf } from '../../relay/token.ts';
import { entryConfigOf } from '../entry/config.ts';
import { type RunningEntry, startEntry } from '../entry/index.ts';
import { addHome } from '../entry/state.ts';
import { ENTRY } from './relays.ts';

interface Parts {
  root: string;
  portBase: number;
  log: Log;
  own(entry: RunningEntry): RunningEntry;
}

/** The chain must have been invited, because each home links the entry to its exits. */
export async function startDemoEntry(homes: Domain[], { root, portBase, log, own }: Parts) {
  const data = join(root, ENTRY.name);
  const config = entryConfigOf({ relay: { address: ENTRY.address } }, portBase + ENTRY.offset);
  config.tls.key_type = 'ecdsa';
  const { turn, link, media } = config.ports;
  const site = { address: ENTRY.address, ports: { turn, link, media }, entry: originOf(config) };
  const keys = new Map<string, string>();
  for (const domain of homes) {
    const invitation = await domain.relays.invite(ENTRY.name, { ...site, roles: ['access'] });
    const listed = await addHome(data, formatToken({ home: await homeOf(domain), invitation }));
    if (listed) keys.set(listed.domain, listed.key);
  }
  const entry = own(
    await startEntry({ data, config, relayBind: ENTRY.address, log: log.child({ entry: true }) }),
  );

  return {
    /** The same invitation, by way of the entry. */
    invite: (domain: string, inviteUrl: string): string =>
      formatInvitation(entry.url, readInvitation(new URL(inviteUrl).hash) ?? '', {
        domain,
        key: keys.get(domain) ?? '',
      }),

    read(): DemoEntry {
      const { gauges, counters } = entry.relayStats();
      const packets = counters.fromClients + counters.toClients;
      return { url: entry.url, channels: entry.seen(), browsers: gauges.allocations, packets };
    },
  };
}
