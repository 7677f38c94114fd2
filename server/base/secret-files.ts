/** Small files that hold keys. They are locked if the process has a secret for that. */
import type { z } from 'zod';
import { LastingError, OperatorError } from './errors.ts';
import { readText } from './files.ts';
import { isLocked, keysSecret, lock, unlock } from './locked-files.ts';
import { replaceFile } from './replace-file.ts';

export async function readKeyFile(path: string): Promise<string> {
  const [stored, secret] = [await readText(path), await keysSecret()];
  if (isLocked(stored)) return unlock(path, stored, secret);
  // Otherwise the operator would believe in a protection that is not there.
  if (secret) throw new LastingError(`A secret is given, but ${path} is not locked. Run "sotto keys lock".`);
  return stored;
}

export async function writeKeyFile(path: string, text: string): Promise<void> {
  const secret = await keysSecret();
  // The file may have been locked since this process started.
  if (!secret && isLocked(await readText(path).catch(() => '')))
    throw new LastingError(`${path} has been locked. Start again with its secret.`);
  await replaceFile(path, secret ? await lock(text, secret) : text);
}

/** Versioned JSON. Gives nothing if there is no such file. */
export async function readSecrets<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  try {
    return schema.parse(JSON.parse(await readKeyFile(path)));
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return undefined;
    if (syscall || error instanceof OperatorError) throw error;
    // The parser's own message would quote the keys.
    throw new OperatorError(`${path} is damaged or from a newer release. Restore it from a backup.`);
  }
}

export const writeSecrets = (path: string, value: object): Promise<void> =>
  writeKeyFile(path, JSON.stringify(value, null, 2));
