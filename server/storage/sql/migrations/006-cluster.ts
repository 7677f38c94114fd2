import type { Migration } from 'kysely';

export interface ClusterTables {
  /** One row, from the move to PostgreSQL on: a fingerprint of the domain's name and lasting keys. */
  cluster: { slot: number; fingerprint: string };
  /** JSON: a peer's exits that are not on the public internet, to which this domain's exits may send. */
  relay_permits: { domain: string; exits: string };
}

export const cluster: Migration = {
  async up({ schema }) {
    await schema
      .createTable('cluster')
      .addColumn('slot', 'integer', (column) => column.primaryKey())
      .addColumn('fingerprint', 'text', (column) => column.notNull())
      .execute();
    await schema
      .createTable('relay_permits')
      .addColumn('domain', 'text', (column) =>
        column.primaryKey().references('peers.domain').onDelete('cascade'),
      )
      .addColumn('exits', 'text', (column) => column.notNull())
      .execute();
  },
};
