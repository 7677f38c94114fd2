import { statSync } from 'node:fs';
import { readdir, readFile, realpath, rename, stat } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import type { Kysely } from 'kysely';
import { FILE_LIMITS } from '../../../shared/base/limits.ts';
import { isoTime, now } from '../../base/clock.ts';
import { OperatorError } from '../../base/errors.ts';
import { eraseOldTemporaryFolders, makeTemporaryFolder, syncFolder } from '../../base/temporary-folders.ts';
import type { Domain } from '../../home/domain.ts';
import { copyTables } from '../../storage/sql/copy.ts';
import { createSqlite, DATABASE_FILE } from '../../storage/sql/database.ts';
import { type BackupTables, isBackup, pack } from './container.ts';

/** Hidden files, a demo's domains, unfinished backups and restores, and what the file system keeps for itself. */
const NOT_DATA = /^(?:\.|demo-|sotto-unfinished-|lost\+found$)/;

const STAGE = 'sotto-unfinished-backup-';
/** Release 0.1.0 hid its folders, and left them behind on any signal. */
const STAGES = /^(?:sotto-unfinished|\.sotto)-backup-\w+$/;
/** A younger folder may belong to a backup that is running, perhaps on another machine. */
const OLD_STAGE_MS = 12 * 3600 * 1000;

type File = BackupTables['backup_files'];

async function filesIn(folder: string): Promise<File[]> {
  const files: File[] = [];
  let bytes = 0;
  async function walk(below: string): Promise<void> {
    for (const name of await readdir(join(folder, below))) {
      const path = posix.join(below, name);
      if (NOT_DATA.test(name) || path.startsWith(DATABASE_FILE)) continue;
      const stats = await stat(join(folder, path));
      if (stats.isDirectory()) await walk(path);
      if (!stats.isFile() || (await isBackup(join(folder, path)))) continue;
      bytes += stats.size;
      if (bytes > FILE_LIMITS.backupFilesBytes) {
        throw new OperatorError(
          `Beside its database, ${folder} holds more than ${FILE_LIMITS.backupFilesBytes / 2 ** 20} MiB. Move what is not Sotto's elsewhere.`,
        );
      }
      files.push({ path, mode: stats.mode & 0o777, content: await readFile(join(folder, path)) });
    }
  }
  await walk('');
  return files;
}

async function describe(
  db: Kysely<BackupTables>,
  about: BackupTables['backup'],
  files: File[],
): Promise<void> {
  await db.schema.createTable('backup').addColumn('domain', 'text').addColumn('created', 'bigint').execute();
  await db.schema
    .createTable('backup_files')
    .addColumn('path', 'text', (column) => column.primaryKey())
    .addColumn('mode', 'integer')
    .addColumn('content', 'blob')
    .execute();
  await db.insertInto('backup').values(about).execute();
  for (const file of files) await db.insertInto('backup_files').values(file).execute();
}

/** Saves the data folder's files, and every table as it was at one moment. `file` appears only once it is whole. */
export async function backUp({ folder, config, db }: Domain, file: string, signal?: AbortSignal) {
  // An empty file, as from mktemp, has nothing to lose.
  const existing = statSync(file, { throwIfNoEntry: false });
  if (existing && !(existing.isFile() && existing.size === 0)) {
    throw new OperatorError(`${file} exists, and is left as it is. Give another name.`);
  }
  const destination = await realpath(dirname(file));
  const about = { domain: config.domain, created: now() };
  // Before the tables: keys.json loses a generation only after the database has.
  const files = await filesIn(folder);
  await eraseOldTemporaryFolders(destination, STAGES, OLD_STAGE_MS);
  const stage = await makeTemporaryFolder(destination, STAGE);
  try {
    const [database, whole] = [join(stage.path, 'database'), join(stage.path, 'backup')];
    const copy = await createSqlite(database);
    let tables: Record<string, number>;
    try {
      tables = await copyTables(db, copy, signal);
      await describe(copy as unknown as Kysely<BackupTables>, about, files);
    } finally {
      await copy.destroy();
    }
    await pack(database, whole, signal);
    await rename(whole, file);
    await syncFolder(destination);
    return {
      domain: about.domain,
      created: isoTime(about.created),
      files: files.map(({ path }) => path),
      tables,
    };
  } finally {
    await stage.close();
  }
}
