import { existsSync, renameSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { isoTime } from '../../base/clock.ts';
import { CONFIG_FILE, readConfig } from '../../base/config/config.ts';
import { OperatorError } from '../../base/errors.ts';
import { GIVE_SECRET, KEY_FILES, keysSecret } from '../../base/locked-files.ts';
import { draftOf } from '../../base/replace-file.ts';
import { writeKeyFile } from '../../base/secret-files.ts';
import { eraseOldTemporaryFolders, makeTemporaryFolder, syncFolder } from '../../base/temporary-folders.ts';
import { hasDomain } from '../../home/domain.ts';
import { readKeys } from '../../home/keys/keys-file.ts';
import { copyTables } from '../../storage/sql/copy.ts';
import { createSqlite, DATABASE_FILE, openPostgres, openSqlite } from '../../storage/sql/database.ts';
import type { Database } from '../../storage/sql/schema.ts';
import { damaged, unpack } from './container.ts';
import { type About, load } from './dump.ts';
import { decrypt, type Openers } from './encryption.ts';
import { loadVersion1 } from './version-1.ts';

const STAGE = 'sotto-unfinished-restore-';
/** Release 0.1.0 hid its folders, and left them behind on any signal. */
const STAGES = /^(?:sotto-unfinished|\.sotto)-restore-\w+$/;

/**
 * Builds the domain in a folder of its own, and moves it into place with the configuration last. Nothing is
 * overwritten, in the folder or in PostgreSQL, and a failure leaves both as they were. The keys are locked
 * if this process has a secret for that.
 */
export async function restore(file: string, folder: string, openers: Openers = {}, signal?: AbortSignal) {
  if (hasDomain(folder))
    throw new OperatorError(`${folder} already holds a domain. Give another folder with --data.`);
  const secret = await keysSecret();
  const made = await mkdir(folder, { recursive: true, mode: 0o700 });
  await eraseOldTemporaryFolders(folder, STAGES);
  const stage = await makeTemporaryFolder(folder, STAGE);
  let source: Database | undefined;
  let filled = false;
  const content = decrypt(file, openers, signal);
  try {
    const [database, data] = [join(stage.path, 'database'), join(stage.path, 'data')];
    const { version, body } = await unpack(content, file);
    const { domain, created, locked, files } = await (version === 1 ? loadVersion1 : load)(
      body,
      database,
      file,
    );
    if (locked && !secret) {
      throw new OperatorError(
        `This domain's keys were locked, so nothing was restored. Give the old secret or a new one ${GIVE_SECRET}.`,
      );
    }
    // This migrates an older release's tables, and refuses a newer one's.
    source = await openSqlite(database, file);
    await writeFiles(data, files, file);
    await readKeys(data);
    refuseToReplace(folder, [...(await readdir(data)), DATABASE_FILE, `${DATABASE_FILE}-wal`]);

    const tables = await fill(data, source, signal);
    filled = true;
    const names = (await readdir(data)).filter((name) => name !== CONFIG_FILE);
    for (const name of [...names, CONFIG_FILE]) renameSync(join(data, name), join(folder, name));
    await syncFolder(folder);
    return { domain, created: isoTime(created), files: files.map(({ path }) => path), tables };
  } finally {
    await content.return(undefined);
    await source?.destroy();
    await stage.close();
    if (made && !filled) await rm(made, { recursive: true, force: true });
  }
}

async function writeFiles(data: string, files: About['files'], file: string): Promise<void> {
  for (const { path, mode, content } of files) {
    const target = join(data, path);
    if (!target.startsWith(data + sep)) throw damaged(file);
    await mkdir(dirname(target), { recursive: true, mode: 0o700 });
    // A draft that a crash has left would hold keys in the clear.
    if (KEY_FILES.map(draftOf).includes(path)) continue;
    if (KEY_FILES.includes(path)) await writeKeyFile(target, content.toString());
    else await writeFile(target, content, { mode: mode & 0o777, flush: true });
  }
}

function refuseToReplace(folder: string, names: string[]): void {
  const taken = names.map((name) => join(folder, name)).find(existsSync);
  if (taken)
    throw new OperatorError(`${taken} exists, and is left as it is. Give an empty folder with --data.`);
}

/** Fills the database that the restored configuration, or the environment, names. */
async function fill(data: string, source: Database, signal?: AbortSignal): Promise<Record<string, number>> {
  const postgres = (await readConfig(data)).cluster?.postgres;
  const target = await (postgres ? openPostgres(postgres) : createSqlite(join(data, DATABASE_FILE)));
  try {
    return await copyTables(source, target, signal);
  } finally {
    await target.destroy();
  }
}
