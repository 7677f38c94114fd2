/** The call history: pure functions over its entries. */
import { ACCOUNT_LIMITS, CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { lengthOf, type VaultContents } from '../../../shared/vault/vault.ts';
import type { CallState } from '../../phone/call/call-state.ts';
import { type Entry, history, names, RESULTS } from './sections.ts';

/** What the section leaves of a vault when it takes its room. */
const FREE_BYTES = 1024;

export const isMissed = ({ result }: Entry): boolean => result === 'missed' || result === 'silenced';

/** `now` is in milliseconds. A call that is still going on has no length yet. */
export function entryOf(id: string, call: CallState, now: number): Entry {
  const { peer, connectedAt, endedAt } = call;
  const out = call.direction === 'outgoing';
  const proven = peer.trust !== undefined && peer.trust !== 'unproven';
  return {
    id,
    at: Math.floor((connectedAt ?? now) / 1000),
    out: out || undefined,
    user: peer.user,
    domain: peer.domain,
    unproven: (!out && peer.user !== undefined && !proven) || undefined,
    link: peer.link?.label,
    result: resultOf(call),
    seconds: connectedAt && endedAt && Math.floor((endedAt - connectedAt) / 1000),
  };
}

function resultOf({ direction, connectedAt, outcome }: CallState): Entry['result'] {
  if (connectedAt) return 'answered';
  if (direction === 'outgoing') return 'unanswered';
  if (outcome === 'rejected') return 'declined';
  return outcome === 'answered_elsewhere' ? 'elsewhere' : 'missed';
}

const weightOf = ({ result, seconds = -1 }: Entry): number => RESULTS.indexOf(result) + seconds + 1;

/** A call that is there already keeps its place. The order is that of arrival, whatever devices' clocks say. */
export function withEntry(entries: Entry[], entry: Entry): Entry[] {
  const known = entries.find(({ id }) => id === entry.id);
  if (!known) return [entry, ...entries];
  return weightOf(entry) > weightOf(known) ? entries.with(entries.indexOf(known), entry) : entries;
}

/** Anyone can cause such an entry, as often as they like. */
const isUntaken = (entry: Entry): boolean => isMissed(entry) || entry.result === 'declined';

/** The oldest call of whoever has rung most. All strangers count as one, so that no number of names helps them. */
function mostExpendable(vault: VaultContents, untaken: Entry[]): Entry | undefined {
  const known = { ...vault.contacts, ...names.of(vault) };
  const source = ({ link, user, domain, unproven }: Entry) => {
    if (link !== undefined) return `link ${link}`;
    return !unproven && `${user}@${domain}` in known ? `contact ${user}@${domain}` : 'strangers';
  };
  let group = untaken.toReversed();
  for (const keyOf of [source, ({ domain }: Entry) => domain, ({ user }: Entry) => user]) {
    const groups = new Map<string | undefined, Entry[]>();
    for (const entry of group) groups.set(keyOf(entry), [...(groups.get(keyOf(entry)) ?? []), entry]);
    group = [...groups.values()].sort((a, b) => b.length - a.length)[0] ?? [];
  }
  return group[0];
}

/** Calls that were placed or answered make room only for each other, the oldest first. */
export function changeHistory(vault: VaultContents, change: (entries: Entry[]) => Entry[]): void {
  const log = history.of(vault);
  // In a vault that is nearly full, the section keeps the length that it has.
  const canGrow =
    lengthOf(vault) - lengthOf(log) + CLIENT_LIMITS.historyBytes + FREE_BYTES < ACCOUNT_LIMITS.vaultBytes;
  const room = canGrow ? CLIENT_LIMITS.historyBytes : lengthOf(log);
  const entries = log.keep ? change(log.entries) : [];
  const taken = entries.filter((entry) => !isUntaken(entry));
  while (lengthOf(taken) > CLIENT_LIMITS.takenCallsBytes) taken.pop();
  log.entries = entries.filter((entry) => isUntaken(entry) || taken.includes(entry));
  log.padding = '';
  while (log.entries.length > 0 && lengthOf(log) > room) {
    const victim = mostExpendable(vault, log.entries.filter(isUntaken)) ?? log.entries.at(-1);
    log.entries = log.entries.filter((entry) => entry !== victim);
  }
  log.padding = ' '.repeat(Math.max(0, room - lengthOf(log)));
}
