/** Small versioned files that hold keys. */
import { rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { z } from 'zod';
import { OperatorError } from './errors.ts';
import { readText } from './files.ts';
import { syncFolder } from './temporary-folders.ts';

/** Gives nothing if there is no such file. */
export async function readSecrets<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  try {
    return schema.parse(JSON.parse(await readText(path)));
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return undefined;
    if (syscall || error instanceof OperatorError) throw error;
    // The parser's own message would quote the keys.
    throw new OperatorError(`${path} is damaged or from a newer release. Restore it from a backup.`);
  }
}

/** All or nothing, also if the machine stops. The next write replaces a draft that a crash has left beside the file. */
export async function writeSecrets(path: string, value: object): Promise<void> {
  const draft = `${path}.new`;
  try {
    await writeFile(draft, JSON.stringify(value, null, 2), { mode: 0o600, flush: true });
    await rename(draft, path);
  } catch (error) {
    // The first error is the one that names the cause.
    await rm(draft).catch(() => {});
    throw error;
  }
  await syncFolder(dirname(path));
}
