/** A backup's bytes: a line with its version, a SQLite database, and the SHA-256 of both. */
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { OperatorError } from '../../base/errors.ts';

const NAME = 'sotto backup v';
const HEAD = Buffer.from(`${NAME}1\n`);
const DIGEST_LENGTH = 32;
/** https://sqlite.org/fileformat.html, section 1.3.1. */
const SQLITE_MAGIC = Buffer.from('SQLite format 3\0');

/** The two tables that a backup's database has beside the domain's own. */
export interface BackupTables {
  /** One row. `created` is in Unix seconds. */
  backup: { domain: string; created: number };
  /** `path` is below the data folder, with forward slashes. */
  backup_files: { path: string; mode: number; content: Buffer };
}

export const damaged = (file: string): OperatorError =>
  new OperatorError(`${file} is damaged or cut short, so nothing was restored. Use another copy of it.`);

const privately = (path: string) => createWriteStream(path, { flags: 'wx', mode: 0o600, flush: true });

/** Of any version, and whole or not. */
export async function isBackup(file: string): Promise<boolean> {
  return (
    (await stat(file)).isFile() && (await text(createReadStream(file, { end: NAME.length - 1 }))) === NAME
  );
}

export async function pack(database: string, file: string, signal?: AbortSignal): Promise<void> {
  const digest = createHash('sha256').update(HEAD);
  await pipeline(
    async function* () {
      yield HEAD;
      for await (const chunk of createReadStream(database)) {
        digest.update(chunk);
        yield chunk;
      }
      yield digest.digest();
    },
    privately(file),
    { signal },
  );
}

/** Resolves only if every byte is as it was written. */
export async function unpack(file: string, database: string, signal?: AbortSignal): Promise<void> {
  if (!(await isBackup(file)))
    throw new OperatorError(`${file} is not a backup. Give a file from "sotto backup".`);
  const handle = await open(file);
  const read = async (position: number, length: number) =>
    (await handle.read(Buffer.alloc(length), 0, length, position)).buffer;
  try {
    const stats = await handle.stat();
    if (!HEAD.equals(await read(0, HEAD.length)))
      throw new OperatorError(`${file} is a backup from a newer release. Upgrade Sotto.`);
    const end = stats.size - DIGEST_LENGTH;
    // What is no database is not copied out first.
    if (end <= HEAD.length || !SQLITE_MAGIC.equals(await read(HEAD.length, SQLITE_MAGIC.length)))
      throw damaged(file);

    const digest = createHash('sha256').update(HEAD);
    const content = handle.createReadStream({ start: HEAD.length, end: end - 1, autoClose: false });
    await pipeline(
      async function* () {
        for await (const chunk of content.iterator({ destroyOnReturn: false })) {
          digest.update(chunk);
          yield chunk;
        }
      },
      privately(database),
      { signal },
    );
    if (!digest.digest().equals(await read(end, DIGEST_LENGTH))) throw damaged(file);
  } finally {
    await handle.close();
  }
}
