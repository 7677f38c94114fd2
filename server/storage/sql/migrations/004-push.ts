import type { Migration } from 'kysely';

export const push: Migration = {
  async up({ schema }) {
    await schema
      .createTable('push_subscriptions')
      .addColumn('device', 'text', (column) =>
        column.primaryKey().references('devices.id').onDelete('cascade'),
      )
      .addColumn('endpoint', 'text', (column) => column.notNull())
      .addColumn('public_key', 'text', (column) => column.notNull())
      .addColumn('private_key', 'text', (column) => column.notNull())
      .execute();
  },
};
