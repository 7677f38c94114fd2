import { chown, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { syncFolder } from './temporary-folders.ts';

export const draftOf = (path: string): string => `${path}.new`;

/**
 * Writes a file for its owner alone. It is all or nothing, also if the machine stops, and the next write replaces a
 * draft that a crash has left. A link stays a link.
 */
export async function replaceFile(name: string, content: string | Buffer): Promise<void> {
  const path = await realpath(name).catch(() => name);
  const [draft, old] = [draftOf(path), await stat(path).catch(() => undefined)];
  try {
    await writeFile(draft, content, { mode: 0o600, flush: true });
    // After a command under sudo, the server must still be able to read the file.
    if (old && process.getuid?.() === 0) await chown(draft, old.uid, old.gid);
    await rename(draft, path);
  } catch (error) {
    // The first error is the one that names the cause.
    await rm(draft).catch(() => {});
    throw error;
  }
  await syncFolder(dirname(path));
}
