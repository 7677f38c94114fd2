/**
 * A home can give one device an old vault, let it write on from there, and then serve that to the others. Its edition
 * is high enough, so only the list of who last wrote shows that it lacks their changes. A restored backup does the same.
 */
import { type AccountKeys, sameKeys } from '../call-keys/account-keys.ts';
import { allKeysOf, type Contact, type VaultContents } from './vault.ts';

/** Twice as many as an account has browsers. */
const MOST_WRITERS = 16;

/** No account makes this many changes, so a thief has raised the counts. */
const isImplausible = ({ edition, writers = {} }: VaultContents): boolean =>
  edition > 2 ** 40 || Object.values(writers).some((last) => last > edition);

/** Otherwise the next changes could count beyond what a number holds. */
export const hasEditionsLeft = ({ edition }: VaultContents): boolean => edition < 2 ** 50;

/** For a vault that goes under a new key, so that no browser has a copy to hold against it. */
export function restartEditions(vault: VaultContents): void {
  if (isImplausible(vault)) Object.assign(vault, { edition: 1, writers: {} });
}

/** After `edition` has been counted up. */
export function noteWriter(vault: VaultContents, writer: string): void {
  const latest = Object.entries({ ...vault.writers, [writer]: vault.edition }).sort(([, a], [, b]) => b - a);
  vault.writers = Object.fromEntries(latest.slice(0, MOST_WRITERS));
}

export function follows({ edition, writers = {} }: VaultContents, earlier: VaultContents): boolean {
  const listed = Object.values(writers);
  // A full list has dropped those who wrote longest ago.
  const dropped = listed.length >= MOST_WRITERS ? Math.min(...listed) : 0;
  const lastWrites = Object.entries(earlier.writers ?? {});
  return (
    edition >= earlier.edition && lastWrites.every(([writer, last]) => (writers[writer] ?? dropped) >= last)
  );
}

type Sections = {
  peace?: { blocked: string[] };
  names?: Record<string, string>;
  links?: { alias: string }[];
  lines?: Record<string, number>;
};

/** The pin that was seen stands, since the other may be a key that the home slipped in. */
const isBetter = (other: Contact, seen: Contact): boolean =>
  other.replaced === seen.keys.signing || (other.verified && !seen.verified);

/** Puts back what must not be lost: pins, names, blocks, the keys of links, and the editions of rosters. */
export function merge(into: VaultContents & Sections, seen: VaultContents & Sections): void {
  into.domains = [...new Map([...into.domains, ...seen.domains])];
  for (const [address, pin] of Object.entries(seen.contacts)) {
    const other = into.contacts[address];
    if (!other || !isBetter(other, pin)) into.contacts[address] = pin;
  }
  into.names = { ...seen.names, ...into.names };
  const links = [...(seen.links ?? []), ...(into.links ?? [])];
  into.links = [...new Map(links.map((link) => [link.alias, link])).values()];
  if (seen.peace) {
    const blocked = new Set([...seen.peace.blocked, ...(into.peace?.blocked ?? [])]);
    into.peace = { ...seen.peace, ...into.peace, blocked: [...blocked] };
  }
  for (const name of ['lines', 'writers'] as const) {
    const highest = { ...into[name] };
    for (const [id, edition] of Object.entries(seen[name] ?? {}))
      highest[id] = Math.max(edition, highest[id] ?? 0);
    into[name] = highest;
  }
}

const has = (vault: VaultContents, keys: AccountKeys): boolean =>
  allKeysOf(vault).some((one) => sameKeys(one.public, keys.public));

/** Without a key in common, the account has been reset between the two. */
export const isSameAccount = (one: VaultContents, other: VaultContents): boolean =>
  allKeysOf(one).some((keys) => has(other, keys));

/** Then the home has gone back behind a renewal, and a thief may have the key of `vault`. */
export const lacksKeysOf = (vault: VaultContents, seen: VaultContents): boolean => !has(vault, seen.keys);

/** Holds a vault against one of the same account that this browser had under another key, or before it was signed out. */
export function carryOver(into: VaultContents, seen: VaultContents): void {
  if (isImplausible(seen) || (!lacksKeysOf(into, seen) && follows(into, seen))) return;
  const { keys, earlierKeys = [], recovery } = into;
  if (has(seen, keys) && follows(seen, into)) Object.assign(into, seen, { keys, earlierKeys, recovery });
  else merge(into, seen);
  into.edition = Math.max(into.edition, seen.edition);
  // Contacts have pinned the lost keys, which must vouch for the next.
  if (lacksKeysOf(into, seen)) into.earlierKeys = [...earlierKeys, seen.keys];
}
