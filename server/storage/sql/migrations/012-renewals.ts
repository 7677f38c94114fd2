import { type Migration, sql } from 'kysely';

export const renewals: Migration = {
  async up({ schema }) {
    const added = [
      ['accounts', 'opaque_record', 'text'],
      ['devices', 'record', 'text'],
      ['devices', 'handed_key', 'text'],
      ['devices', 'later_sign_in', 'bigint'],
      ['vaults', 'succession', 'text'],
      ['vaults', 'earlier_keys', 'text'],
      ['line_members', 'renewed', 'integer'],
    ] as const;
    for (const [table, column, type] of added)
      await schema.alterTable(table).addColumn(column, type).execute();
    await schema
      .createIndex('accounts_with_old_passwords')
      .on('accounts')
      .column('user')
      .where(sql<boolean>`sign_in_hash is not null and opaque_record is null`)
      .execute();
    await schema
      .createTable('secrets')
      .addColumn('name', 'text', (column) => column.primaryKey())
      .addColumn('wrapped', 'text', (column) => column.notNull())
      .execute();
  },
};
