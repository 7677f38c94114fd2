/** What owners, members and guests agree on with a home. `docs/protocol.md` describes each route and header. */

import * as z from 'zod/mini';
import { LINK_LIMITS } from '../base/limits.ts';
import type { PublicKeys } from '../call-keys/account-keys.ts';
import type { Hours } from './hours.ts';

/** Aliases and line ids travel in bodies, because proxies log paths. */
export const LINK_ROUTES = {
  /** As a browser. GET: `Holdings`. POST `NewLink`: `StoredLink`. */
  links: '/api/v1/links',
  /** POST `{alias, paused, seconds?}`, as its maker or a member of its line. */
  pause: '/api/v1/links/pause',
  /** PUT `{alias, card}`, as its maker. */
  card: '/api/v1/links/card',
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
  /** POST `{id, standing, seconds?}`, as a member. */
  standing: '/api/v1/lines/standing',
  /** POST `{id}`, as an owner. */
  close: '/api/v1/lines/close',
  /** As an owner. POST `{id}`: `LineSettings`. PUT `{id}` with either part of them. */
  settings: '/api/v1/lines/settings',
  /** As a browser. GET: a `Shift` for each line that the user has joined. */
  shifts: '/api/v1/lines/shifts',
  /** POST `{id, member}`, as an owner. */
  endDuty: '/api/v1/lines/end-duty',
  /** POST `{id, bar}`, as a member, with the `bar` of a call's notice. */
  bar: '/api/v1/lines/bar',
  /** POST `{id}`, as a member: `Figures`. */
  figures: '/api/v1/lines/figures',
  /** POST `{id, ticket, request}`, as a browser that has the line's join code. */
  join: '/api/v1/lines/join',
} as const;

/** Each takes POST from anyone, with `{alias}` unless it says otherwise. */
export const GUEST_ROUTES = {
  /** It takes `{name}`, of a short address, and gives its `Link`. */
  short: '/api/v1/guest/short',
  /** `StoredCard`. A page that has just been opened adds `isVisit: true`, for the line's figures. */
  card: '/api/v1/guest/card',
  /** `{logo?}`, the second box of the owner's page. */
  logo: '/api/v1/guest/logo',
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
  /** Only if the request has `isVisit`. */
  page?: string | undefined;
  /** Missing until an owner's browser has made the keys for messages. */
  messages?: MessageSettings | undefined;
  /** This week's key for messages, which also dates the card. */
  weeklyKey?: string | undefined;
  /** Only a line has this. A person's link says nothing of their presence. */
  line?: LineStatus | undefined;
}

export interface LineSettings {
  hours: Hours;
  /** `LineTexts`, sealed. */
  texts?: string | undefined;
}

export interface LineStatus extends LineSettings {
  /** It is `closed` outside its hours and while the link is paused, and `uncovered` if nobody can be rung. */
  state: 'open' | 'closed' | 'uncovered';
  /** It is not open before this time, in Unix seconds by the home's clock. A pause without an end has none. */
  notBefore?: number | undefined;
}

/** Without `seconds` it lasts until it is revoked. */
export type NewLink = ({ card: string } | { line: string }) & { seconds?: number };

export interface StoredLink {
  alias: string;
  line: string | null;
  /** Unix seconds, by the home's clock. */
  expires: number | null;
  paused: boolean;
  /** When the pause ends by itself. */
  pausedUntil?: number;
  /** Only a user's own link has one. */
  card?: string;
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
  /** These two are only for its owners. */
  requests: { user: string; request: string }[];
  /** The members who have renewed the keys that the roster has for them. */
  renewed: { user: string; keys: PublicKeys; succession: string }[];
}

/** A line as it is at this moment. */
export interface Shift {
  id: string;
  /** It is within its hours, and has a link that is neither paused nor expired. */
  isOpen: boolean;
  /** `until` is in Unix seconds. */
  onDuty: { user: string; until: number; canBeRung: boolean }[];
  /** For how many seconds each caller has waited, the longest first. */
  waits: number[];
}

/** Each call that was `offered` ends as answered, abandoned by its caller, or missed. */
export const COUNTS = ['offered', 'answered', 'abandoned', 'missed', 'out_of_hours', 'messages'] as const;

/** The waits are those of all offered calls, in seconds. */
export type DayFigures = Record<(typeof COUNTS)[number] | 'total_wait' | 'longest_wait', number>;

export interface Figures {
  /** The days are those of this time zone. */
  zone: string;
  today: string;
  /** The oldest first. A day on which nothing happened is left out. */
  days: (DayFigures & { day: string })[];
}

/** All the live links and lines that a user has a part in. */
export interface Holdings {
  links: StoredLink[];
  lines: StoredLine[];
  /** The ids of the lines that the user has asked to join. */
  asked: string[];
}

export interface LineUpdate {
  id: string;
  /** The revision that this replaces, or 0 for a new line. */
  revision: number;
  card: string;
  roster: string;
  /** `sealing` is the key that the grant is sealed to. An account that never had it is passed over. */
  members: { user: string; sealing: string; owner: boolean; grant: string }[];
  /** Of the join code, if the line has one. With another, the requests that wait are dropped. */
  ticketHash?: string | undefined;
  /** Those whose requests to join this answers. The approved ones join at once, off duty. */
  approved?: string[];
  refused?: string[];
}

/** The longest that these can be, in characters of base64url. */
export const SEALED_LENGTHS = {
  card: 1404,
  page: 71_077,
  roster: 65_575,
  grant: 194,
  texts: 65_575,
  joinRequest: 380,
  bar: 83,
} as const;
