import type { Kysely, Migration } from 'kysely';

export interface Tables {
  accounts: {
    user: string;
    /** SHA-256 of the key that the browser derives from the password. Null until an invitation is accepted. */
    sign_in_hash: string | null;
  };
  invitations: { user: string; token_hash: string; seed: string; expires: number };
  devices: {
    id: string;
    user: string;
    /** A browser signed in; a phone was added by the operator. */
    kind: 'browser' | 'phone';
    /** Digest's H(A1), for each algorithm. */
    sha256: string;
    md5: string;
    /** Unix milliseconds. */
    created: number;
  };
  /** The public keys are raw, in base64url. The blob is encrypted under a key that only browsers have. */
  vaults: { user: string; sealing_key: string; signing_key: string; revision: number; blob: string };
  relays: {
    name: string;
    /** JSON: a `Site`. */
    site: string;
    /** Until it joins, a relay has an invitation; then a key and, unless it is the embedded one, a password. */
    invitation_hash: string | null;
    expires: number | null;
    public_key: string | null;
    password_hash: string | null;
    /** From its last report: a JSON list of relay ids, and the time. */
    reaches: string;
    seen: number | null;
  };
  /** Names of relays, with `a` before `b`. */
  relay_links: { a: string; b: string; cost: number };
  /** JSON: this domain's `Terms`, and the other's `Offer`. */
  relay_shares: { domain: string; ours: string; theirs: string | null };
  peers: { domain: string; url: string; via: string | null; ca: string | null };
}

export type Database = Kysely<Tables>;

/** Applied in the order of their names. A released migration is never changed. */
export const migrations: Record<string, Migration> = {
  '001-first-release': {
    async up({ schema }) {
      await schema
        .createTable('accounts')
        .addColumn('user', 'text', (column) => column.primaryKey())
        .addColumn('sign_in_hash', 'text')
        .execute();
      await schema
        .createTable('invitations')
        .addColumn('user', 'text', (column) =>
          column.primaryKey().references('accounts.user').onDelete('cascade'),
        )
        .addColumn('token_hash', 'text', (column) => column.notNull().unique())
        .addColumn('seed', 'text', (column) => column.notNull())
        .addColumn('expires', 'bigint', (column) => column.notNull())
        .execute();
      await schema
        .createTable('devices')
        .addColumn('id', 'text', (column) => column.primaryKey())
        .addColumn('user', 'text', (column) =>
          column.notNull().references('accounts.user').onDelete('cascade'),
        )
        .addColumn('kind', 'text', (column) => column.notNull())
        .addColumn('sha256', 'text', (column) => column.notNull())
        .addColumn('md5', 'text', (column) => column.notNull())
        .addColumn('created', 'bigint', (column) => column.notNull())
        .execute();
      await schema.createIndex('devices_by_user').on('devices').column('user').execute();
      await schema
        .createTable('peers')
        .addColumn('domain', 'text', (column) => column.primaryKey())
        .addColumn('url', 'text', (column) => column.notNull())
        .addColumn('via', 'text')
        .addColumn('ca', 'text')
        .execute();
      await schema
        .createTable('vaults')
        .addColumn('user', 'text', (column) =>
          column.primaryKey().references('accounts.user').onDelete('cascade'),
        )
        .addColumn('sealing_key', 'text', (column) => column.notNull())
        .addColumn('signing_key', 'text', (column) => column.notNull())
        .addColumn('revision', 'integer', (column) => column.notNull())
        .addColumn('blob', 'text', (column) => column.notNull())
        .execute();
      await schema
        .createTable('relays')
        .addColumn('name', 'text', (column) => column.primaryKey())
        .addColumn('site', 'text', (column) => column.notNull())
        .addColumn('invitation_hash', 'text', (column) => column.unique())
        .addColumn('expires', 'bigint')
        .addColumn('public_key', 'text', (column) => column.unique())
        .addColumn('password_hash', 'text', (column) => column.unique())
        .addColumn('reaches', 'text', (column) => column.notNull())
        .addColumn('seen', 'bigint')
        .execute();
      await schema
        .createTable('relay_links')
        .addColumn('a', 'text', (column) => column.notNull())
        .addColumn('b', 'text', (column) => column.notNull())
        .addColumn('cost', 'integer', (column) => column.notNull())
        .addPrimaryKeyConstraint('relay_links_ends', ['a', 'b'])
        .execute();
      await schema
        .createTable('relay_shares')
        .addColumn('domain', 'text', (column) => column.primaryKey())
        .addColumn('ours', 'text', (column) => column.notNull())
        .addColumn('theirs', 'text')
        .execute();
    },
  },
};
