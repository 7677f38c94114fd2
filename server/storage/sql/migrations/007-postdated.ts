import type { Migration } from 'kysely';

export interface PostdatedTables {
  /** SHA-256 of a used target or signature that was dated in the future, kept so that a restart cannot revive it. */
  postdated: { hash: string; expires: number };
}

export const postdated: Migration = {
  async up({ schema }) {
    await schema
      .createTable('postdated')
      .addColumn('hash', 'text', (column) => column.primaryKey())
      .addColumn('expires', 'bigint', (column) => column.notNull())
      .execute();
  },
};
