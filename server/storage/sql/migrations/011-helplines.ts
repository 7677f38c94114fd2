import type { Migration } from 'kysely';

const WEEK_SECONDS = 7 * 86_400;
const FIGURES = 'offered answered abandoned missed out_of_hours messages total_wait longest_wait'.split(' ');

export const helplines: Migration = {
  async up(db) {
    const { schema } = db;
    const added = [
      ['links', 'paused_until', 'bigint'],
      ['line_members', 'duty_until', 'bigint'],
      ['lines', 'hours', 'text'],
      ['lines', 'texts', 'text'],
      ['lines', 'ticket_hash', 'text'],
      ['lines', 'uncovered_since', 'bigint'],
      ['lines', 'alerted', 'integer'],
    ] as const;
    for (const [table, column, type] of added)
      await schema.alterTable(table).addColumn(column, type).execute();
    await schema.createIndex('links_by_pause').on('links').column('paused_until').execute();
    await schema.createIndex('line_members_by_duty').on('line_members').column('duty_until').execute();
    // Those who are on duty chose it without an end, so they get the longest.
    await db
      .updateTable('line_members')
      .set({ duty_until: Math.floor(Date.now() / 1000) + WEEK_SECONDS })
      .where('standing', '=', 'on_duty')
      .execute();

    const tableOfLine = (name: string) =>
      schema
        .createTable(name)
        .addColumn('line', 'text', (column) => column.notNull().references('lines.id').onDelete('cascade'));
    await tableOfLine('join_requests')
      .addColumn('user', 'text', (column) => column.notNull().references('vaults.user').onDelete('cascade'))
      .addColumn('request', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('join_requests_key', ['user', 'line'])
      .execute();
    let days = tableOfLine('line_days').addColumn('day', 'text', (column) => column.notNull());
    for (const name of FIGURES) days = days.addColumn(name, 'integer', (column) => column.notNull());
    await days.addPrimaryKeyConstraint('line_days_key', ['line', 'day']).execute();
  },
};
