/** What owners, members and guests agree on with a home. `docs/protocol.md` describes each route and header. */

import * as z from 'zod/mini';
import { LINK_LIMITS } from '../base/limits.ts';

/** Aliases and line ids travel in bodies, because proxies log paths. */
export const LINK_ROUTES = {
  /** As a browser. GET: `Holdings`. POST `NewLink`: `StoredLink`. */
  links: '/api/v1/links',
  /** POST `{alias, paused}`, as its maker or a member of its line. */
  pause: '/api/v1/links/pause',
  /** POST `{alias}`, as its maker or an owner of its line. */
  revoke: '/api/v1/links/revoke',
  /** As its maker or an owner of its line. POST `{alias}`: `{page}`. PUT `{alias, page}`. */
  page: '/api/v1/links/page',
  /** As its maker or an owner of its line. POST `{alias, name, pin}`. */
  publish: '/api/v1/links/publish',
  /** The same people. POST `{alias}`. */
  withdraw: '/api/v1/links/withdraw',
  /** PUT `LineUpdate`, as an owner. */
  lines: '/api/v1/lines',
  /** POST `{id, standing}`, as a member. */
  standing: '/api/v1/lines/standing',
  /** POST `{id}`, as an owner. */
  close: '/api/v1/lines/close',
} as const;

/** Each takes POST from anyone, with `{alias}` unless it says otherwise. */
export const GUEST_ROUTES = {
  /** It takes `{name}`, of a short address, and gives its `Link`. */
  short: '/api/v1/guest/short',
  /** `StoredCard`. */
  card: '/api/v1/guest/card',
  /** `DeviceCredentials`, for one INVITE to that alias. */
  pass: '/api/v1/guest/pass',
  /** `RelayGrant`. It also takes the `aliasKey` of a `RelayRequest`. */
  relays: '/api/v1/guest/relays',
} as const;

export const GUEST_PAGE = '/guest/';
/** The host in a guest's From. No domain can have it (RFC 6761 section 6.4). */
export const GUEST_DOMAIN = 'guest.invalid';

/** On an INVITE from the home to a device: which link rang, encrypted for that device. */
export const LINK_HEADER = 'Sotto-Link';
/** On a 182 to a guest: how many callers are ahead. */
export const QUEUE_HEADER = 'Sotto-Queue';

/** An alias or a line's id: 16 bytes in hexadecimal, which is a valid user ID and so can be sealed. */
export const handle = z.string().check(z.regex(/^[\da-f]{32}$/));

/** The name in a short address. The bare domain's is empty. */
export const SHORT_NAME = `[a-z\\d][a-z\\d\\-]{0,${LINK_LIMITS.shortNameLength - 2}}[a-z\\d]`;
export const BARE = '';

/** What a link takes, and for how long it keeps it. */
export interface MessageSettings {
  text: boolean;
  voice: boolean;
  files: boolean;
  keepDays: number;
}

export interface StoredCard {
  card: string;
  page?: string | undefined;
  /** Missing until an owner's browser has made the keys for messages. */
  messages?: MessageSettings | undefined;
}

/** Without `seconds` it lasts until it is revoked. */
export type NewLink = ({ card: string } | { line: string }) & { seconds?: number };

export interface StoredLink {
  alias: string;
  line: string | null;
  /** Unix seconds, by the home's clock. */
  expires: number | null;
  paused: boolean;
  /** The name under which it is published. */
  short?: string;
}

/** An owner can only invite. The rest is the member's own choice. */
export type Standing = 'invited' | 'on_duty' | 'off_duty' | 'left';

export interface StoredLine {
  id: string;
  revision: number;
  roster: string;
  /** The asker's own. */
  grant: string;
  standing: Standing;
  /** Of those who have answered their invitation. Listing the others would show which users exist. */
  standings: [user: string, standing: Standing][];
}

/** All the live links and lines that a user has a part in. */
export interface Holdings {
  links: StoredLink[];
  lines: StoredLine[];
}

export interface LineUpdate {
  id: string;
  /** The revision that this replaces, or 0 for a new line. */
  revision: number;
  card: string;
  roster: string;
  /** `sealing` is the key that the grant is sealed to. An account that has another is passed over. */
  members: { user: string; sealing: string; owner: boolean; grant: string }[];
}

/** The longest that these can be, in characters of base64url. */
export const SEALED_LENGTHS = { card: 1404, page: 65_575, roster: 65_575, grant: 194 } as const;
