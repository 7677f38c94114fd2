/** What guests and readers agree on with a home about messages. `docs/message-protocol.md` describes it. */
import type { Challenge, Solution } from 'altcha-lib/types';
import { TAG_LENGTH } from '../base/layout.ts';
import { MESSAGE_LIMITS } from '../base/limits.ts';
import { paddedCount } from '../files/chunks.ts';
import type { MessageSettings } from '../links/api.ts';

/** The sender names one of these, so no recording can be opened as a page. */
export const VOICE_TYPES = ['audio/webm', 'audio/ogg', 'audio/mp4'] as const;

/** For anyone who has the link. */
export const SENDER_ROUTES = {
  /** POST `{alias}`: `Offer`. */
  mailbox: '/api/v1/guest/mailbox',
  /** POST `Beginning`. The challenge's nonce is the message's id. */
  begin: '/api/v1/guest/messages',
  /** PUT `/<index>`, with the id as a bearer token and one chunk as the body. */
  chunks: '/api/v1/guest/chunks',
  /** POST `Finish`, with the id as a bearer token. The answer comes once the message is on disk. */
  finish: '/api/v1/guest/messages/finish',
  /** POST `{alias}`: the bytes of the board. */
  board: '/api/v1/guest/board',
} as const;

/** As a browser. */
export const READER_ROUTES = {
  /** GET: `Listing`. */
  inbox: '/api/v1/inbox',
  /** PUT `{key}`: the account's reader key. */
  key: '/api/v1/inbox/key',
  /** POST `{ids}`: a list of `{id, head}`. */
  heads: '/api/v1/inbox/heads',
  /** POST `{id, first}`: the bytes of up to `CHUNKS_PER_READ` chunks. */
  chunks: '/api/v1/inbox/chunks',
  /** POST `NewNote`. */
  notes: '/api/v1/inbox/notes',
  /** POST `{ids}`. */
  erase: '/api/v1/inbox/erase',
  /** PUT `{alias, settings}` with those that change, as the link's maker or an owner of its line. */
  settings: '/api/v1/inbox/settings',
  /** PUT `Renewal`, as an owner. */
  mailbox: '/api/v1/mailbox',
  /** POST `{mailbox}`: a list of `StoredReader`. PUT `{mailbox, revision, grants}`: adds the grants that are missing. */
  readers: '/api/v1/mailbox/readers',
  /** POST `{mailbox}`: drops the asker's own grant, which does not open. */
  refuse: '/api/v1/mailbox/refuse',
} as const;

/** Small enough to arrive within a request's time at 70 kbit/s. */
export const CHUNK_BYTES = 128 * 1024;
export const SEALED_CHUNK_BYTES = CHUNK_BYTES + TAG_LENGTH;
export const MAX_CHUNKS = MESSAGE_LIMITS.filesBytes / CHUNK_BYTES;
export const CHUNKS_PER_READ = 8;
export const IDS_PER_REQUEST = 50;

export const chunksFor = (bytes: number): number => Math.min(MAX_CHUNKS, paddedCount(bytes, CHUNK_BYTES));

/** One place on the board. */
export const SLOT_BYTES = 4096;

/** The longest that these can be, in characters. */
export const SEALED_LENGTHS = { head: 88_900, note: 5500, key: 2600, grant: 21_000 } as const;

export const WEEK_SECONDS = 7 * 86_400;
export const weekOf = (seconds: number): number => Math.floor(seconds / WEEK_SECONDS);
/** This week's key, and those of a year ahead. */
export const PUBLISHED_WEEKS = 54;
/** In the year 2161. It bounds the work of following a chain. */
export const LAST_WEEK = 10_000;

export const KINDS = ['text', 'voice', 'files'] as const;
export const KEEP_DAYS = [7, 30, 90, 365] as const;

export const DEFAULT_SETTINGS: MessageSettings = { text: true, voice: true, files: true, keepDays: 30 };

/** The keys for a personal link, or for all the links of a line. */
export const mailboxOf = ({ alias, line }: { alias?: string; line?: string | null }): string =>
  line ? `line ${line}` : `link ${alias}`;

/** A mailbox's renewals are counted. Only its readers are told the count, which shows when an owner was online. */
export interface KeyDate {
  revision: number;
  week: number;
}

export interface Offer {
  /** The link's card, to which the key must belong. */
  card: string;
  week: number;
  /** Signed. */
  key: string;
  challenge: Challenge;
}

export interface Beginning {
  chunks: number;
  challenge: Challenge;
  solution: Solution;
}

/** `key` is the offer's. The home refuses any but the present one. */
export interface Finish {
  key: string;
  head: string;
}

export interface NewNote extends KeyDate {
  id: string;
  head: string;
  alias: string;
  /** One slot for the board, in base64url. */
  reply?: string | undefined;
}

/** A guest's message, or a reader's note. */
export interface Entry {
  id: string;
  alias: string;
  /** Orders the entries of one link. */
  number: number;
  week: number;
  /** Unix seconds. */
  time: number;
  expires: number;
  isNote: boolean;
}

/** At revision 0 it has no keys yet. `week` is that of the key in use, which is old if no owner has come for a year. */
export interface StoredMailbox extends KeyDate {
  id: string;
  /** The asker's own. */
  grant: string | null;
  /** Those under whose keys something is stored. By a clock that is ahead, it may seem to have expired. */
  weeks: number[];
  /** Whether another reader has a grant, and whether any who could have one lacks it. */
  isHeld: boolean;
  isAwaited: boolean;
}

export interface LinkUsage {
  alias: string;
  mailbox: string;
  settings: MessageSettings;
  /** Of files and recordings. */
  bytes: number;
  quotaBytes: number;
  /** Four fifths of some limit are used. It may be the whole domain's. */
  isNearlyFull: boolean;
}

export interface Listing {
  week: number;
  hasReaderKey: boolean;
  /** To a line. */
  isInvited: boolean;
  mailboxes: StoredMailbox[];
  links: LinkUsage[];
  entries: Entry[];
}

export interface StoredReader {
  user: string;
  key: string;
  hasGrant: boolean;
}

export interface Grant {
  user: string;
  grant: string;
}

export interface Renewal extends KeyDate {
  mailbox: string;
  /** From `week` on. */
  keys: string[];
  grants: Grant[];
  /** The weeks whose keys the grants still hold. If anything is stored under another, the renewal is refused. */
  kept: number[];
}
