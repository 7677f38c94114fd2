import type { Flag } from './link-tables.ts';

/** Grants, heads, chunks and replies are encrypted under keys that only browsers have. */
export interface MessageTables {
  /** `key` is the user's signed reader key. */
  readers: { user: string; key: string };
  /** It has an alias or a line. `keys` is a JSON list of signed public keys, for `week` and the weeks after it. */
  mailboxes: {
    id: string;
    alias: string | null;
    line: string | null;
    revision: number;
    week: number;
    keys: string;
  };
  mailbox_grants: { mailbox: string; user: string; grant: string };
  /** Guests' messages, and readers' notes. */
  messages: {
    id: string;
    /** Null once it is deleted. A periodic task then erases it a little at a time, so that no call waits. */
    alias: string | null;
    /** Null, like `week` and `head`, until the message is finished. */
    number: number | null;
    is_note: Flag;
    week: number | null;
    time: number;
    expires: number;
    /** How many chunks it has, and how many of those are here. */
    chunks: number;
    stored: number;
    /** A note's place on the board, and what lies there. */
    slot: number | null;
    reply: Buffer | null;
    head: string | null;
  };
  message_chunks: { message: string; place: number; content: Buffer };
}
