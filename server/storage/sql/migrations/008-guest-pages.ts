import type { Migration } from 'kysely';

export const guestPages: Migration = {
  async up({ schema }) {
    await schema.alterTable('links').addColumn('page', 'text').execute();
    await schema
      .createTable('short_addresses')
      .addColumn('name', 'text', (column) => column.primaryKey())
      .addColumn('user', 'text', (column) => column.references('accounts.user').onDelete('set null'))
      .addColumn('alias', 'text', (column) => column.unique().references('links.alias').onDelete('set null'))
      .addColumn('pin', 'text')
      .addColumn('line', 'text', (column) => column.references('lines.id').onDelete('set null'))
      .addColumn('for_line', 'integer', (column) => column.notNull())
      .execute();
  },
};
