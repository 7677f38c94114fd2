/** A domain's SQL store: a file in its data folder, or the PostgreSQL database that its nodes share. */
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Migrator } from 'kysely';
import { OperatorError } from '../errors.ts';
import { migrations } from './migrations/index.ts';
import type { Database } from './schema.ts';
import { connectSqlite } from './sqlite.ts';

export const DATABASE_FILE = 'sotto.db';

export async function createDatabase(folder: string): Promise<void> {
  await (await createSqlite(join(folder, DATABASE_FILE))).destroy();
}

/** Opens the database and brings it up to date. Commands may do so while the server has it open. */
export const openDatabase = (folder: string, postgres?: string): Promise<Database> =>
  postgres ? openPostgres(postgres) : openSqlite(join(folder, DATABASE_FILE));

/** As `openSqlite`, but makes the file, for its owner alone, if there is none. */
export async function createSqlite(path: string): Promise<Database> {
  await appendFile(path, '', { mode: 0o600 });
  return openSqlite(path);
}

export async function openSqlite(path: string, name = path): Promise<Database> {
  const db = connectSqlite(path);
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
  const patient = connectPostgres(url, { patient: true });
  try {
    await migrate(patient, 'The database in PostgreSQL');
  } finally {
    await patient.destroy();
  }
  return connectPostgres(url);
}

async function migrate(db: Database, name: string): Promise<void> {
  const provider = { getMigrations: async () => migrations };
  const { error } = await new Migrator({ db, provider, allowUnorderedMigrations: true }).migrateToLatest();
  if (!error) return;
  // Kysely has no class for this error.
  const newer = error instanceof Error && error.message.startsWith('corrupted migrations');
  throw newer ? new OperatorError(`${name} was written by a newer release. Upgrade Sotto.`) : error;
}
