import { createWriteStream, statSync } from 'node:fs';
import { readdir, readFile, realpath, rename, stat } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { FILE_LIMITS } from '../../../shared/base/limits.ts';
import { isoTime, now } from '../../base/clock.ts';
import { OperatorError } from '../../base/errors.ts';
import { KEY_FILES, keysSecret } from '../../base/locked-files.ts';
import { readKeyFile } from '../../base/secret-files.ts';
import { eraseOldTemporaryFolders, makeTemporaryFolder, syncFolder } from '../../base/temporary-folders.ts';
import type { Domain } from '../../home/domain.ts';
import { DATABASE_FILE } from '../../storage/sql/database.ts';
import { requireIntact } from '../../storage/sql/integrity.ts';
import { pack } from './container.ts';
import { type About, dump } from './dump.ts';
import { encrypt, encrypterFor, mayBeBackup, setUpRemedy } from './encryption.ts';

/** Hidden files, a demo's domains, unfinished backups and restores, and what the file system keeps for itself. */
const NOT_DATA = /^(?:\.|demo-|sotto-unfinished-|lost\+found$)/;

const STAGE = 'sotto-unfinished-backup-';
/** Release 0.1.0 hid its folders, and left them behind on any signal. */
const STAGES = /^(?:sotto-unfinished|\.sotto)-backup-\w+$/;
/** A younger folder may belong to a backup that is running, perhaps on another machine. */
const OLD_STAGE_MS = 12 * 3600 * 1000;

type File = About['files'][number];

async function filesIn(folder: string): Promise<File[]> {
  const files: File[] = [];
  let bytes = 0;
  async function walk(below: string): Promise<void> {
    for (const name of await readdir(join(folder, below))) {
      const path = posix.join(below, name);
      if (NOT_DATA.test(name) || path.startsWith(DATABASE_FILE)) continue;
      const stats = await stat(join(folder, path));
      if (stats.isDirectory()) await walk(path);
      if (!stats.isFile() || (await mayBeBackup(join(folder, path)))) continue;
      bytes += stats.size;
      if (bytes > FILE_LIMITS.backupFilesBytes) {
        throw new OperatorError(
          `Beside its database, ${folder} holds more than ${FILE_LIMITS.backupFilesBytes / 2 ** 20} MiB. Move what is not Sotto's elsewhere.`,
        );
      }
      const content = KEY_FILES.includes(path)
        ? Buffer.from(await readKeyFile(join(folder, path)))
        : await readFile(join(folder, path));
      files.push({ path, mode: stats.mode & 0o777, content });
    }
  }
  await walk('');
  return files;
}

/**
 * Saves the data folder's files, and every table as it was at one moment. Only encrypted bytes are written, and
 * `file` appears only once it is whole.
 */
export async function backUp({ folder, config, db }: Domain, file: string, signal?: AbortSignal) {
  const encryption = encrypterFor({ config }, process.env);
  if (!encryption)
    throw new OperatorError(
      `No backup was made, because there is no key to encrypt it to. ${setUpRemedy(folder)}`,
    );
  // An empty file, as from mktemp, has nothing to lose.
  const existing = statSync(file, { throwIfNoEntry: false });
  if (existing && !(existing.isFile() && existing.size === 0)) {
    throw new OperatorError(`${file} exists, and is left as it is. Give another name.`);
  }
  const destination = await realpath(dirname(file));
  // Before the tables: keys.json loses a generation only after the database has.
  const files = await filesIn(folder);
  const about = { domain: config.domain, created: now(), locked: Boolean(await keysSecret()), files };
  // A damaged table can simply seem shorter.
  await requireIntact(db);
  await eraseOldTemporaryFolders(destination, STAGES, OLD_STAGE_MS);
  const stage = await makeTemporaryFolder(destination, STAGE);
  const tables: Record<string, number> = {};
  const content = pack(dump(db, about, tables));
  try {
    const whole = join(stage.path, 'backup');
    await pipeline(
      await encrypt(encryption.encrypter, content),
      createWriteStream(whole, { flags: 'wx', mode: 0o600, flush: true }),
      { signal },
    );
    await rename(whole, file);
    await syncFolder(destination);
    return {
      domain: about.domain,
      created: isoTime(about.created),
      files: files.map(({ path }) => path),
      tables,
      opensWith: encryption.opensWith,
    };
  } finally {
    // After a failure it still has a transaction open.
    await content.return(undefined).finally(stage.close);
  }
}
