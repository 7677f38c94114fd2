/** What the admin page and its server agree on. Every route needs the token of `sotto admin token` as a bearer. */

export const ADMIN_PAGE = '/admin';
const ROOT = '/api/v1/admin';

export const ADMIN_ROUTES = {
  /** GET: `Health`. */
  health: `${ROOT}/health`,
  /**
   * GET: `AccountSummary[]`. POST `{action, user}`: `{address}`, with `inviteUrl` for an invitation or a reset.
   * Resetting or removing the last owner of a line needs `force: true`.
   */
  users: `${ROOT}/users`,
  /** POST a `UserQuery`: `UserPage`. It is no GET, because proxies log paths, and a search holds a name. */
  search: `${ROOT}/users/search`,
  /** POST a file as `text/csv`: `Imported`. */
  import: `${ROOT}/import`,
} as const;

export const USER_ACTIONS = ['invite', 'reset', 'disable', 'enable', 'remove'] as const;
export type UserAction = (typeof USER_ACTIONS)[number];

export interface Invitation {
  address: string;
  inviteUrl: string;
}

export interface AccountSummary {
  address: string;
  /** `invited` until a password has been chosen. */
  state: 'invited' | 'active' | 'disabled';
  devices: number;
}

export interface UserQuery {
  /** Part of a name, or a whole address. Everyone matches an empty one. */
  search: string;
  /** From 0. A page past the end gives the last one. */
  page: number;
}

export interface UserPage {
  users: AccountSummary[];
  page: number;
  pages: number;
  /** On all pages together. */
  matches: number;
}

/** Totals of the node that answers. Nothing in it is about one user or one call. */
export interface Health {
  domain: string;
  state: 'ready' | 'draining' | 'down';
  /** Unix milliseconds. It tells one process from another. */
  started: number;
  uptimeSeconds: number;
  /** Of this process since it started. Two readings give its load. */
  cpuSeconds: number;
  memoryBytes: number;
  calls: number;
  /** Null on a drachtio-server. */
  connections: number | null;
  relays: { running: number; all: number };
  /** The peers that did not answer this node's last request to them. */
  unreachablePeers: string[];
  /** Shared lines that are open, and have nobody who can be rung. */
  uncoveredLines: number;
  /** When the current keys were made, in Unix seconds. */
  keysCreated: number;
  /** How long call records are kept. Null while they are off. */
  recordDays: number | null;
}

export interface Imported {
  invitations: Invitation[];
  /** The same for a mail merge, with the other columns of the file. */
  csv: string;
  /** How to save `csv`. With `latin1`, the file was not Unicode, and each character stands for one of its bytes. */
  encoding: 'utf8' | 'latin1';
}

export type UserFault = 'bad_name' | 'other_domain' | 'user_exists' | 'user_unknown' | 'last_owner';

export interface ImportFault {
  code:
    | Exclude<UserFault, 'user_unknown' | 'last_owner'>
    | 'too_large'
    | 'too_many'
    | 'too_wide'
    | 'no_header'
    | 'two_columns'
    | 'no_users'
    | 'bad_quote'
    | 'header_again'
    | 'extra_cells'
    | 'empty_name'
    | 'rounded'
    | 'total'
    | 'repeated';
  /** As a spreadsheet numbers them. Empty for a fault of the whole file. */
  rows: number[];
}

/** The body of a 422. */
export type Rejection =
  { error: UserFault; message: string } | { error: 'import_refused'; message: string; faults: ImportFault[] };
