import type { Migration } from 'kysely';

/** Users are referred to through their vault: a reset takes the keys, and all that needs them goes too. */
export const links: Migration = {
  async up({ schema }) {
    await schema
      .createTable('lines')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('revision', 'integer', (column) => column.notNull())
      .addColumn('card', 'text', (column) => column.notNull())
      .addColumn('roster', 'text', (column) => column.notNull())
      .execute();
    await schema
      .createTable('line_members')
      .addColumn('line', 'text', (column) => column.notNull().references('lines.id').onDelete('cascade'))
      .addColumn('user', 'text', (column) => column.notNull().references('vaults.user').onDelete('cascade'))
      .addColumn('owner', 'integer', (column) => column.notNull())
      .addColumn('standing', 'text', (column) => column.notNull())
      .addColumn('grant', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('line_members_key', ['line', 'user'])
      .execute();
    await schema.createIndex('line_members_by_user').on('line_members').column('user').execute();
    await schema
      .createTable('links')
      .addColumn('alias', 'text', (column) => column.primaryKey())
      .addColumn('user', 'text', (column) => column.references('vaults.user').onDelete('cascade'))
      .addColumn('card', 'text')
      .addColumn('line', 'text', (column) => column.references('lines.id').onDelete('cascade'))
      .addColumn('expires', 'bigint')
      .addColumn('paused', 'integer', (column) => column.notNull())
      .execute();
    await schema.createIndex('links_by_user').on('links').column('user').execute();
    await schema.createIndex('links_by_line').on('links').column('line').execute();
  },
};
