/** A relay network as `sotto relay list` shows it. */
import { now } from '../../base/clock.ts';
import type { Plan, Site } from './model.ts';
import type { Entry } from './registry.ts';
import { relaysIn, stateOf } from './topology.ts';

/** Three times the interval at which reports are stored. */
const SILENT_SECONDS = 90;

const SHARE_STATES = {
  agreed: 'agreed',
  waiting: 'waiting for the other operator, or for a relay to join',
  conflict: 'in conflict: one side must give --exit and the other --through, with the same longest_path',
};

/** Another domain's relays go by that domain's name. */
const namesIn = ({ members, shares }: Plan) => [
  ...members,
  ...shares.flatMap(({ domain, theirs }) =>
    theirs ? relaysIn(theirs).map(({ id }) => ({ id, name: domain })) : [],
  ),
];

export const isRunning = ({ seen, silent }: Pick<Entry, 'seen' | 'silent'>): boolean =>
  Boolean(!silent && seen && Math.abs(now() - seen) < SILENT_SECONDS);

export const listingOf = (entries: Entry[], plan: Plan) => ({
  relays: entries.map(({ publicKey, seen, reaches, silent, ...entry }) => ({
    ...entry,
    state: !publicKey ? 'invited' : isRunning({ seen, silent }) ? 'running' : 'silent',
    reaches: [...new Set(namesIn(plan).flatMap(({ id, name }) => (reaches.includes(id) ? name : [])))],
  })),
  links: plan.links,
  shares: plan.shares.map((share) => ({ domain: share.domain, ...share.ours, state: stateOf(plan, share) })),
});

export function listingText({ relays, links, shares }: ReturnType<typeof listingOf>): string {
  const lines = [
    ...relays.map(({ name, address, roles, entry, state, reaches }) =>
      [
        name,
        address,
        entry ? `entry at ${entry}` : roles.join() || 'middle',
        state,
        `reaches: ${reaches.join() || 'none'}`,
      ].join('\t'),
    ),
    ...links.map(({ between, cost }) => `link\t${between.join(' - ')}\tcost ${cost}`),
    ...shares.map((share) => {
      const terms = 'exit' in share ? `exit ${share.exit}` : `through ${share.through.join()}`;
      return `share\t${share.domain}\t${terms}\t${SHARE_STATES[share.state]}`;
    }),
  ];
  return (
    lines.join('\n') || 'There are no relays. "sotto serve" runs one, and "sotto relay add" adds others.'
  );
}

/** What a firewall must let in. */
export const portsText = ({ roles, ports, tls }: Site): string =>
  [
    `UDP ${ports.link}`,
    roles.includes('access') && `UDP and TCP ${ports.turn}`,
    tls && `TCP ${tls.port}`,
    roles.includes('exit') && `UDP ${ports.media.first}-${ports.media.last}`,
  ]
    .filter(Boolean)
    .join(', ');
