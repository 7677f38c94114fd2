/**
 * How this tab reaches a home. A page that came from a home talks to that origin. A page that came from an entry reaches
 * each home in a channel, by the key from a link or from the browser's store, and sends nothing for a home in any other way.
 */
import type { PinnedHome } from '../../shared/api/entry.ts';
import { ROUTES } from '../../shared/api/home.ts';
import { Channels } from './entry-channels.ts';
import { Failure } from './failure.ts';

const byDomain = new Map<string, Channels>();
let atEntry = false;
/** A guest's page has one home, so its requests do not name it. */
let onlyHome: string | undefined;

export const isAtEntry = (): boolean => atEntry;

/** It cannot be taken back. */
export function noteEntry(): void {
  atEntry = true;
}

export function pinHome(home: PinnedHome, isOnly?: 'only'): void {
  noteEntry();
  if (isOnly) onlyHome = home.domain;
  if (homeKeyOf(home.domain) !== home.key) byDomain.set(home.domain, new Channels(home));
}

export const homeKeyOf = (domain: string): string | undefined => byDomain.get(domain)?.home.key;

/** Gives nothing at a home. At an entry, it throws for a home that has no key. */
export function channelsTo(domain = onlyHome): Channels | undefined {
  const channels = domain === undefined ? undefined : byDomain.get(domain);
  if (atEntry && !channels) throw new Failure('server_unreachable');
  return channels;
}

export const socketUrlOf = (domain: string): string =>
  channelsTo(domain)?.url ?? location.origin.replace(/^http/, 'ws') + ROUTES.sip;

/** For a URL that `socketUrlOf` gave. */
export const channelsAt = (url: string): Channels | undefined =>
  [...byDomain.values()].find((channels) => channels.url === url);

export function doubtChannels(): void {
  for (const channels of byDomain.values()) channels.doubt();
}
