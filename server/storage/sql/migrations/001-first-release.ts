import type { Migration } from 'kysely';

export const firstRelease: Migration = {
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
      .addColumn('user', 'text', (column) => column.notNull().references('accounts.user').onDelete('cascade'))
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
};
