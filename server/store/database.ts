import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { Kysely, Migrator, SqliteAdapter, type SqliteDatabase, SqliteDialect } from 'kysely';
import { LRUCache } from 'lru-cache';
import { OperatorError } from '../errors.ts';
import { migrations } from './migrations/index.ts';
import type { Database, Tables } from './schema.ts';

const DATABASE_FILE = 'sotto.db';
const KEPT_STATEMENTS = 100;

/** SQLite can roll a schema change back, though Kysely assumes not. So a migration is all or nothing. */
class Adapter extends SqliteAdapter {
  override get supportsTransactionalDdl() {
    return true;
  }
}

class Dialect extends SqliteDialect {
  override createAdapter() {
    return new Adapter();
  }
}

export async function createDatabase(folder: string): Promise<void> {
  await appendFile(join(folder, DATABASE_FILE), '', { mode: 0o600 });
  await (await openDatabase(folder)).destroy();
}

/** Opens the database and brings it up to date. Commands may do so while the server has it open. */
export async function openDatabase(folder: string): Promise<Database> {
  const path = join(folder, DATABASE_FILE);
  const db = new Kysely<Tables>({ dialect: new Dialect({ database: keepingStatements(connect(path)) }) });
  const migrator = new Migrator({ db, provider: { getMigrations: async () => migrations } });
  const { error } = await migrator.migrateToLatest();
  if (!error) return db;
  await db.destroy();
  if (error instanceof Sqlite.SqliteError) throw error;
  throw new OperatorError(`${path} was written by a newer release. Upgrade Sotto.`);
}

/** Kysely prepares a statement for each query, which takes longer than running it. */
function keepingStatements(sqlite: Sqlite.Database): SqliteDatabase {
  const statements = new LRUCache<string, Sqlite.Statement>({
    max: KEPT_STATEMENTS,
    memoMethod: (sql) => sqlite.prepare(sql),
  });
  return { prepare: (sql) => statements.memo(sql), close: () => sqlite.close() };
}

function connect(path: string): Sqlite.Database {
  try {
    const sqlite = new Sqlite(path, { fileMustExist: true });
    for (const pragma of [
      'journal_mode = WAL',
      'synchronous = FULL',
      'foreign_keys = ON',
      'secure_delete = ON',
    ]) {
      sqlite.pragma(pragma);
    }
    return sqlite;
  } catch (error) {
    if (!(error instanceof Sqlite.SqliteError)) throw error;
    throw new OperatorError(
      `${path} does not open: ${error.message}. Check its owner, or restore it from a backup.`,
    );
  }
}
