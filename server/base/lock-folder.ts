/** Locks or unlocks the keys of a data folder that exists. A run that was cut short can be repeated. */
import { existsSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { OperatorError } from './errors.ts';
import { readText } from './files.ts';
import { GIVE_SECRET, isLocked, KEY_FILES, keysSecret, lock, unlock } from './locked-files.ts';
import { draftOf, replaceFile } from './replace-file.ts';

/** Gives the names of the files. */
export async function setLocked(folder: string, locked: boolean): Promise<string[]> {
  const secret = await keysSecret();
  if (!secret) throw new OperatorError(`This needs a secret. Give it ${GIVE_SECRET}.`);
  const names = KEY_FILES.filter((name) => existsSync(join(folder, name)));
  if (names.length === 0) throw new OperatorError(`There are no keys in ${folder}. Give --data.`);

  // All are read first, so that a wrong secret changes nothing.
  const texts = new Map<string, string>();
  for (const path of names.map((name) => join(folder, name))) {
    const stored = await readText(path);
    texts.set(path, isLocked(stored) ? await unlock(path, stored, secret) : stored);
  }
  for (const name of KEY_FILES) await rm(draftOf(join(folder, name)), { force: true });
  for (const [path, text] of texts) await replaceAndErase(path, locked ? await lock(text, secret) : text);
  return names;
}

/** Deleting alone would leave the old bytes on the disk. A file that has another name is somebody's copy, and stays. */
async function replaceAndErase(path: string, text: string): Promise<void> {
  // A file that its owner may only read can still be replaced.
  const old = await open(path, 'r+').catch(() => undefined);
  try {
    await replaceFile(path, text);
    const stats = await old?.stat();
    if (stats?.nlink === 0) await old?.writeFile(Buffer.alloc(stats.size)).then(() => old.sync());
  } finally {
    await old?.close();
  }
}
