/** Folders that hold keys for a while, and must not outlive the process that made them. */
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { lstat, mkdir, open, readdir, rm } from 'node:fs/promises';
import { resolve } from 'node:path';

/** The system closes this script's input when its parent dies, even of SIGKILL or a lack of memory. */
const ERASE_AT_END_OF_INPUT = `
  const erase = () => require('node:fs').rmSync(process.argv[1], { recursive: true, force: true });
  process.stdin.on('close', erase).resume();`;

const erase = (path: string) => rm(path, { recursive: true, force: true });

/** Makes a private folder in `parent`. `close` erases it, and a second process does so if this one dies first. */
export async function makeTemporaryFolder(parent: string, prefix: string) {
  const path = resolve(parent, prefix + randomBytes(6).toString('hex'));
  // Detached, so that a signal to this process's group spares it.
  const eraser = spawn(process.execPath, ['--eval', ERASE_AT_END_OF_INPUT, '--', path], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  await once(eraser, 'spawn');
  const close = () => erase(path).finally(() => eraser.kill());
  await mkdir(path, { mode: 0o700 }).catch((error) => {
    eraser.kill();
    throw error;
  });
  return { path, close };
}

/** Erases the folders that a power cut has left in `parent`: those with a matching name and at least this age. */
export async function eraseOldTemporaryFolders(
  parent: string,
  names: RegExp,
  ageMs = Number.NEGATIVE_INFINITY,
): Promise<void> {
  // What cannot be listed or erased belongs to another user, and is no reason to stop.
  const found = await readdir(parent).catch(() => []);
  const paths = found.filter((name) => names.test(name)).map((name) => resolve(parent, name));
  await Promise.allSettled(
    paths.map(async (path) => {
      if (Date.now() - (await lstat(path)).mtimeMs >= ageMs) await erase(path);
    }),
  );
}

/** Makes the renames into a folder survive a power cut. */
export async function syncFolder(path: string): Promise<void> {
  try {
    const folder = await open(path);
    await folder.sync().finally(() => folder.close());
  } catch {
    // Some network shares cannot do it, and the files are in place all the same.
  }
}
