import { setImmediate } from 'node:timers/promises';
import { type Kysely, PostgresAdapter, sql } from 'kysely';
import { OperatorError } from '../../base/errors.ts';
import { requireIntact } from './integrity.ts';
import type { Database } from './schema.ts';
import { listTables, type Table } from './tables.ts';

/** A row can be a vault of 342 KB, so a batch holds at most 35 MB. */
const BATCH_ROWS = 100;

type Row = Record<string, unknown>;
type AnyDatabase = Kysely<Record<string, Row>>;

/**
 * Copies every table, between SQLite and PostgreSQL in any direction, and gives the rows of each. `from` is read
 * as it was at one moment, and may be in use. `to` gets all or nothing, and must be empty.
 */
export async function copyTables(
  from: Database,
  to: Database,
  signal?: AbortSignal,
): Promise<Record<string, number>> {
  // A damaged table can simply seem shorter.
  await requireIntact(from);
  const tables = await listTables();
  const counts: Record<string, number> = {};
  async function copy(source: AnyDatabase, target: AnyDatabase): Promise<void> {
    for (const { name } of tables) {
      if (await target.selectFrom(name).selectAll().limit(1).executeTakeFirst()) {
        throw new OperatorError(`The database to be filled has rows in "${name}". Give an empty one.`);
      }
    }
    for (const table of tables) {
      let count = 0;
      for await (const rows of batchesOf(source, table)) {
        await target.insertInto(table.name).values(rows).execute();
        count += rows.length;
        // SQLite answers at once, so without this no signal would be heard until the end.
        await setImmediate(undefined, { signal });
      }
      counts[table.name] = count;
    }
  }
  const [snapshot, writing] = [
    untyped(from).transaction().setAccessMode('read only'),
    untyped(to).transaction(),
  ];
  await snapshot.execute((source) => writing.execute((target) => copy(source, target)));
  return counts;
}

export const untyped = (db: Database) => db as unknown as AnyDatabase;

export async function* batchesOf(db: AnyDatabase, { name, columns }: Table): AsyncGenerator<Row[]> {
  const query = db.selectFrom(name).select(columns.map((column) => column.name));
  if (db.getExecutor().adapter instanceof PostgresAdapter) {
    await sql`declare copied no scroll cursor for ${query}`.execute(db);
    for (;;) {
      const { rows } = await sql<Row>`fetch ${sql.lit(BATCH_ROWS)} from copied`.execute(db);
      if (rows.length === 0) break;
      yield rows;
    }
    await sql`close copied`.execute(db);
  } else {
    const rows: Row[] = [];
    for await (const row of query.stream()) if (rows.push(row) === BATCH_ROWS) yield rows.splice(0);
    if (rows.length > 0) yield rows;
  }
}
