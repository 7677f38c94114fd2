import type { DayFigures, Standing } from '../../../shared/links/api.ts';

/** SQLite has no boolean. */
export type Flag = 0 | 1;

export const flag = (value: boolean): Flag => (value ? 1 : 0);

/** The standings of those who have accepted their invitation and not left. */
export const JOINED: Standing[] = ['on_duty', 'off_duty'];

/** Cards, pages, texts, rosters, grants and requests are encrypted under keys that only browsers have. */
export interface LinkTables {
  /** A link has a user and a card, or else a line. */
  links: {
    alias: string;
    user: string | null;
    card: string | null;
    line: string | null;
    expires: number | null;
    paused: Flag;
    paused_until: number | null;
    /** The owner's logo and text. */
    page: string | null;
    /** JSON: its `MessageSettings`, unless it has the defaults. */
    message_settings: string | null;
  };
  /** A name outlives its link and its user, so that no stranger can take over a printed address. */
  short_addresses: {
    name: string;
    /** Who took it. It counts against their limit, and is theirs unless it is `for_line`. */
    user: string | null;
    line: string | null;
    for_line: Flag;
    alias: string | null;
    pin: string | null;
  };
  lines: {
    id: string;
    revision: number;
    card: string;
    roster: string;
    /** JSON: its `Hours`, unless it is always open. */
    hours: string | null;
    texts: string | null;
    /** Of its join code. */
    ticket_hash: string | null;
    /** Set while it is open and nobody can be rung. `alerted` says that its owners have had their push. */
    uncovered_since: number | null;
    alerted: Flag | null;
  };
  line_members: {
    line: string;
    user: string;
    owner: Flag;
    standing: Standing;
    /** Set while the member is on duty. */
    duty_until: number | null;
    grant: string;
    /** The grant is for keys that the member has renewed since. */
    renewed: Flag | null;
  };
  join_requests: { line: string; user: string; request: string };
  /** `day` is a date in the line's time zone. */
  line_days: DayFigures & { line: string; day: string };
}
