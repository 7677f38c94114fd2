/**
 * The body of a backup of version 2: lines of JSON. The first is about the backup and has the files, and each other
 * has one row. It is made as it is read, so nothing of it needs a place on a disk.
 */
import { appendFile } from 'node:fs/promises';
import { Migrator, sql } from 'kysely';
import { z } from 'zod';
import { FILE_LIMITS } from '../../../shared/base/limits.ts';
import { OperatorError, StoreError } from '../../base/errors.ts';
import { batchesOf, untyped } from '../../storage/sql/copy.ts';
import { migrations } from '../../storage/sql/migrations/index.ts';
import type { Database } from '../../storage/sql/schema.ts';
import { connectSqlite } from '../../storage/sql/sqlite.ts';
import { listTables } from '../../storage/sql/tables.ts';
import { type Chunks, damaged, newer } from './container.ts';

/** Lines are joined up to this size, because each chunk has a cost in the streams that follow. */
const CHUNK_BYTES = 64 * 1024;
const NEWLINE = 0x0a;

const bytes = z.object({ base64: z.string() }).transform(({ base64 }) => Buffer.from(base64, 'base64'));
const spelt = (value: unknown) =>
  value instanceof Uint8Array ? { base64: Buffer.from(value).toString('base64') } : value;

const aboutSchema = z.object({
  domain: z.string(),
  /** In Unix seconds. */
  created: z.int(),
  /** Whether the keys were locked on the disk. Here they never are, so that a backup outlives that secret. */
  locked: z.boolean(),
  /** `path` is below the data folder, with forward slashes. */
  files: z.array(z.object({ path: z.string(), mode: z.int(), content: bytes })),
});
export type About = z.infer<typeof aboutSchema>;

const firstLine = aboutSchema.extend({ migrations: z.array(z.string()) });
const rowLine = z.tuple([
  z.string(),
  z.record(z.string(), z.union([z.string(), z.number(), z.null(), bytes])),
]);

/** Reads `db` as it was at one moment, and notes the rows of each table in `counts`. */
export async function* dump(
  db: Database,
  about: About,
  counts: Record<string, number>,
): AsyncGenerator<Buffer> {
  const files = about.files.map((file) => ({ ...file, content: spelt(file.content) }));
  let text = `${JSON.stringify({ ...about, migrations: Object.keys(migrations), files })}\n`;
  const tables = await listTables();
  const snapshot = await untyped(db).startTransaction().setAccessMode('read only').execute();
  try {
    for (const table of tables) {
      let count = 0;
      for await (const rows of batchesOf(snapshot, table)) {
        for (const row of rows) {
          for (const column in row) row[column] = spelt(row[column]);
          text += `${JSON.stringify([table.name, row])}\n`;
          if (text.length < CHUNK_BYTES) continue;
          yield Buffer.from(text);
          text = '';
        }
        count += rows.length;
      }
      counts[table.name] = count;
    }
  } finally {
    await snapshot.rollback().execute();
  }
  yield Buffer.from(text);
}

async function* linesOf(body: Chunks): AsyncGenerator<unknown> {
  let [parts, length]: [Uint8Array[], number] = [[], 0];
  for await (let chunk of body) {
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
      yield JSON.parse(Buffer.concat([...parts, chunk.subarray(0, end)]).toString());
      [parts, length, chunk] = [[], 0, chunk.subarray(end + 1)];
    }
    parts.push(chunk);
    length += chunk.length;
    if (length > FILE_LIMITS.backupLineBytes) throw new RangeError('A line is too long');
  }
  if (length > 0) throw new SyntaxError('The last line has no end');
}

/** Makes a SQLite file at `path` with the tables of the release that made the backup, and fills it. */
export async function load(body: Chunks, path: string, file: string): Promise<About> {
  await appendFile(path, '', { mode: 0o600 });
  const db = connectSqlite(path);
  try {
    const lines = linesOf(body);
    const { migrations: names, ...about } = firstLine.parse((await lines.next()).value);
    await makeTables(db, names, file);
    // The copy into the real database checks them.
    await sql`pragma foreign_keys = off`.execute(db);
    await untyped(db)
      .transaction()
      .execute(async (target) => {
        for await (const line of lines) {
          const [table, row] = rowLine.parse(line);
          await target.insertInto(table).values(row).execute();
        }
      });
    return about;
  } catch (error) {
    const { name, syscall } = error as NodeJS.ErrnoException;
    const isExplained = error instanceof OperatorError || error instanceof StoreError || syscall;
    // A parser's own message would quote the backup.
    throw isExplained || name === 'AbortError' ? error : damaged(file);
  } finally {
    await db.destroy();
  }
}

async function makeTables(db: Database, names: string[], file: string): Promise<void> {
  if (!names.every((name) => Object.hasOwn(migrations, name))) throw newer(file);
  const applied = Object.fromEntries(Object.entries(migrations).filter(([name]) => names.includes(name)));
  const { error } = await new Migrator({
    db,
    provider: { getMigrations: async () => applied },
  }).migrateToLatest();
  if (error) throw error;
}
