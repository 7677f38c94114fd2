/**
 * A home can give one device an old vault, let it write on from there, and then serve that to the others. Its edition
 * is high enough, so only the list of who last wrote shows that it lacks their changes. A restored backup does the same.
 */
import type { VaultContents } from './vault.ts';

/** Twice as many as an account has browsers. */
const MOST_WRITERS = 16;

/** After `edition` has been counted up. */
export function noteWriter(vault: VaultContents, writer: string): void {
  const latest = Object.entries({ ...vault.writers, [writer]: vault.edition }).sort(([, a], [, b]) => b - a);
  vault.writers = Object.fromEntries(latest.slice(0, MOST_WRITERS));
}

export function follows({ writers = {} }: VaultContents, earlier: VaultContents): boolean {
  const isFull = Object.keys(writers).length >= MOST_WRITERS;
  return Object.entries(earlier.writers ?? {}).every(([writer, edition]) =>
    writer in writers ? (writers[writer] as number) >= edition : isFull,
  );
}

type Sections = {
  peace?: { blocked: string[] };
  names?: Record<string, string>;
  links?: { alias: string }[];
  lines?: Record<string, number>;
};

/** Puts back what must not be lost: pins, names, blocks, the keys of links, and the editions of rosters. */
export function merge(into: VaultContents & Sections, seen: VaultContents & Sections): void {
  into.domains = [...new Map([...into.domains, ...seen.domains])];
  into.contacts = { ...into.contacts, ...seen.contacts };
  into.names = { ...seen.names, ...into.names };
  into.links = [
    ...new Map([...(seen.links ?? []), ...(into.links ?? [])].map((link) => [link.alias, link])).values(),
  ];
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
