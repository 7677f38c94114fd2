/** What a browser, an entry and a home agree on. `docs/protocol.md` describes it. */

import { isDomain } from '../base/address.ts';
import { ROUTES } from './home.ts';

/** A browser opens `/sip?channel=DOMAIN` at the entry, and the entry opens `/sip?channel` at that home. */
export const CHANNEL_QUERY = 'channel';
export const CHANNEL_PROTOCOL = 'sotto.channel';

/** What an entry answers at `ROUTES.service`, in place of a home's `Service`. */
export interface EntryService {
  homes: PinnedHome[];
  /** Of its own access relay: over UDP, TCP and perhaps TLS, in that order. */
  relayUrls: string[];
}

/** A home, and the key that the other end of a channel must have. */
export interface PinnedHome {
  domain: string;
  /** X25519, in base64url. */
  key: string;
}

/** All that an entry knows of a channel. It is in memory only, and goes when the channel closes. */
export interface SeenChannel {
  address: string;
  home: string;
  /** In Unix milliseconds. */
  since: number;
  bytesUp: number;
  bytesDown: number;
}

export const channelUrlOf = (entry: string, domain: string): string =>
  `${entry.replace(/^http/, 'ws')}${ROUTES.sip}?${CHANNEL_QUERY}=${domain}`;

/** It stands before the rest of a link or an invitation, so one that is cut short cannot lose its key and still work. */
export const formatPinnedHome = ({ domain, key }: PinnedHome): string => `${domain}/${key}/`;

/** Takes what `formatPinnedHome` wrote off the beginning of a text, if it is there. */
export function splitPinnedHome(text: string): [PinnedHome | undefined, rest: string] {
  const [prefix, domain = '', key = ''] = /^([^/]+)\/([\w-]{43})\//.exec(text) ?? [];
  return prefix && isDomain(domain) ? [{ domain, key }, text.slice(prefix.length)] : [undefined, text];
}
