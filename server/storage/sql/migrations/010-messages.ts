import type { Migration } from 'kysely';

export const messages: Migration = {
  async up({ schema }) {
    await schema.alterTable('links').addColumn('message_settings', 'text').execute();
    await schema
      .alterTable('accounts')
      .addColumn('news', 'integer', (column) => column.notNull().defaultTo(0))
      .execute();
    await schema
      .createTable('readers')
      .addColumn('user', 'text', (column) =>
        column.primaryKey().references('vaults.user').onDelete('cascade'),
      )
      .addColumn('key', 'text', (column) => column.notNull())
      .execute();
    await schema
      .createTable('mailboxes')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('alias', 'text', (column) => column.unique().references('links.alias').onDelete('cascade'))
      .addColumn('line', 'text', (column) => column.unique().references('lines.id').onDelete('cascade'))
      .addColumn('revision', 'integer', (column) => column.notNull())
      .addColumn('week', 'integer', (column) => column.notNull())
      .addColumn('keys', 'text', (column) => column.notNull())
      .execute();
    await schema
      .createTable('mailbox_grants')
      .addColumn('mailbox', 'text', (column) =>
        column.notNull().references('mailboxes.id').onDelete('cascade'),
      )
      .addColumn('user', 'text', (column) => column.notNull().references('vaults.user').onDelete('cascade'))
      .addColumn('grant', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('mailbox_grants_key', ['mailbox', 'user'])
      .execute();
    await schema
      .createTable('messages')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('alias', 'text', (column) => column.references('links.alias').onDelete('set null'))
      .addColumn('number', 'integer')
      .addColumn('is_note', 'integer', (column) => column.notNull())
      .addColumn('week', 'integer')
      .addColumn('time', 'bigint', (column) => column.notNull())
      .addColumn('expires', 'bigint', (column) => column.notNull())
      .addColumn('chunks', 'integer', (column) => column.notNull())
      .addColumn('stored', 'integer', (column) => column.notNull())
      .addColumn('slot', 'integer')
      .addColumn('reply', 'bytea')
      .addColumn('head', 'text')
      .execute();
    for (const column of ['alias', 'expires', 'stored']) {
      await schema.createIndex(`messages_by_${column}`).on('messages').column(column).execute();
    }
    await schema
      .createTable('message_chunks')
      .addColumn('message', 'text', (column) => column.notNull().references('messages.id'))
      .addColumn('place', 'integer', (column) => column.notNull())
      .addColumn('content', 'bytea', (column) => column.notNull())
      .addPrimaryKeyConstraint('message_chunks_key', ['message', 'place'])
      .execute();
  },
};
