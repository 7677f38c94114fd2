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
  peers: { domain: string; url: string; via: string | null; ca: string | null };
}

export type Database = Kysely<Tables>;

/** Applied in the order of their names. A released migration is never changed. */
export const migrations: Record<string, Migration> = {
  '001-accounts-and-peers': {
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
    },
  },
  '002-vaults': {
    async up({ schema }) {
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
    },
  },
};
