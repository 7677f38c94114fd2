/** The call history: pure functions over its entries. */
import { lengthOf, type VaultContents } from '../../shared/call-keys/vault.ts';
import type { CallState } from '../phone/call-state.ts';
import { type Entry, history, RESULTS } from './sections.ts';

/** About a hundred calls. The section always takes this much, so a vault's size says nothing of them. */
export const HISTORY_BYTES = 12_288;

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

/** The oldest entries make room. */
export function changeHistory(vault: VaultContents, change: (entries: Entry[]) => Entry[]): void {
  const log = history.of(vault);
  log.entries = log.keep ? [...change(log.entries)] : [];
  log.padding = '';
  while (log.entries.length > 0 && lengthOf(log) > HISTORY_BYTES) log.entries.pop();
  log.padding = ' '.repeat(Math.max(0, HISTORY_BYTES - lengthOf(log)));
}
