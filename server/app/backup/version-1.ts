/** The body of a backup from release 0.1.0: a SQLite database, with two tables beside the domain's own. */
import { writeFile } from 'node:fs/promises';
import { type Kysely, sql } from 'kysely';
import { FILE_LIMITS } from '../../../shared/base/limits.ts';
import { connectSqlite } from '../../storage/sql/sqlite.ts';
import { type Chunks, damaged } from './container.ts';
import type { About } from './dump.ts';

/** https://sqlite.org/fileformat.html, section 1.3.1. */
const SQLITE_MAGIC = Buffer.from('SQLite format 3\0');

interface BackupTables {
  /** One row. */
  backup: Pick<About, 'domain' | 'created'>;
  backup_files: About['files'][number];
}

/** What is no database is not copied out first. */
async function* onlyDatabase(body: Chunks, file: string): Chunks {
  let isFirst = true;
  for await (const chunk of body) {
    if (isFirst && !SQLITE_MAGIC.equals(chunk.subarray(0, SQLITE_MAGIC.length))) throw damaged(file);
    isFirst = false;
    yield chunk;
  }
  if (isFirst) throw damaged(file);
}

/** Writes the database to `path`. */
export async function loadVersion1(body: Chunks, path: string, file: string): Promise<About> {
  await writeFile(path, onlyDatabase(body, file), { flag: 'wx', mode: 0o600 });
  const db = connectSqlite(path) as unknown as Kysely<BackupTables>;
  try {
    const about = await db.selectFrom('backup').selectAll().executeTakeFirstOrThrow();
    const { bytes } = await db
      .selectFrom('backup_files')
      .select(sql<number>`total(length(content))`.as('bytes'))
      .executeTakeFirstOrThrow();
    if (bytes > FILE_LIMITS.backupFilesBytes) throw damaged(file);
    return { ...about, locked: false, files: await db.selectFrom('backup_files').selectAll().execute() };
  } finally {
    await db.destroy();
  }
}
