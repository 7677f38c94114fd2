/** A domain's SQL store: a file in its data folder, or the PostgreSQL database that its nodes share. */
import { statSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Migrator, sql } from 'kysely';
import { LastingError, OperatorError, StoreError } from '../../base/errors.ts';
import { migrations } from './migrations/index.ts';
import type { Database } from './schema.ts';
import { connectSqlite, RESTORE } from './sqlite.ts';

export const DATABASE_FILE = 'sotto.db';

export async function createDatabase(folder: string): Promise<void> {
  await (await createSqlite(join(folder, DATABASE_FILE))).destroy();
}

/** Opens the database and brings it up to date. Commands may do so while the server has it open. */
export const openDatabase = (folder: string, postgres?: string): Promise<Database> =>
  postgres ? openPostgres(postgres) : openExisting(join(folder, DATABASE_FILE));

/** To SQLite an empty file is a new database, and a domain that started on one would seem to have no users. */
async function openExisting(path: string): Promise<Database> {
  const lost = (cause: string, remedy = RESTORE) => new LastingError(`${path} ${cause}. ${remedy}`);
  // This comes before SQLite sees the file, because it deletes the write-ahead log of an empty one.
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size === undefined) {
    throw lost('is missing', `If it was moved to PostgreSQL, put [cluster] back. If it is lost: ${RESTORE}`);
  }
  if (size === 0) throw lost('is empty');
  const db = connectSqlite(path, (sqlite) => {
    if (!sqlite.prepare("select 1 from sqlite_schema where name = 'accounts'").get())
      throw lost('holds no domain');
  });
  return migrated(db, path);
}

/** As `openSqlite`, but makes the file, for its owner alone, if there is none. */
export async function createSqlite(path: string): Promise<Database> {
  await appendFile(path, '', { mode: 0o600 });
  return openSqlite(path);
}

/** Makes the tables that the file lacks, even all of them. Errors call it `name`. */
export async function openSqlite(path: string, name = path): Promise<Database> {
  return migrated(connectSqlite(path), name);
}

async function migrated(db: Database, name: string): Promise<Database> {
  try {
    await migrate(db, name);
    return db;
  } catch (error) {
    await db.destroy();
    throw error;
  }
}

export async function openPostgres(url: string): Promise<Database> {
  const { connectPostgres } = await import('./postgres.ts');
  const subject = connectPostgres(url, { subject: true });
  try {
    await migrate(subject, 'The database in PostgreSQL');
  } finally {
    await subject.destroy();
  }
  return connectPostgres(url);
}

/** Kysely's migrator takes the write lock even with nothing to do, and a command that only reads must not need it. */
async function isCurrent(db: Database): Promise<boolean> {
  const applied = await sql<{ name: string }>`select name from kysely_migration`.execute(db).then(
    ({ rows }) => rows.map(({ name }) => name),
    // A new database has no such table.
    (error) => (error instanceof StoreError ? Promise.reject(error) : []),
  );
  return applied.sort().join() === Object.keys(migrations).sort().join();
}

async function migrate(db: Database, name: string): Promise<void> {
  if (await isCurrent(db)) return;
  const provider = { getMigrations: async () => migrations };
  const { error } = await new Migrator({ db, provider, allowUnorderedMigrations: true }).migrateToLatest();
  if (!error) return;
  // Kysely has no class for this error.
  const newer = error instanceof Error && error.message.startsWith('corrupted migrations');
  throw newer ? new OperatorError(`${name} was written by a newer release. Upgrade Sotto.`) : error;
}
