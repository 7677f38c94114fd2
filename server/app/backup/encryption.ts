/** A backup is a file of age (https://age-encryption.org/v1), for a public key or a passphrase. */
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { ReadableStream } from 'node:stream/web';
import { Decrypter, Encrypter } from 'age-encryption';
import { FILE_LIMITS } from '../../../shared/base/limits.ts';
import { CONFIG_FILE } from '../../base/config/config.ts';
import type { Environment } from '../../base/config/environment.ts';
import { OperatorError } from '../../base/errors.ts';
import { readUpTo } from '../../base/files.ts';
import type { DataFolder } from '../../home/keys/data-folder.ts';
import { type Chunks, damaged, foreign, NAME } from './container.ts';

const AGE = 'age-encryption.org/v1\n';
const ARMOR = '-----BEGIN AGE ENCRYPTED FILE-----';

/** What may open a backup. */
export interface Openers {
  identities?: string[] | undefined;
  passphrase?: string | undefined;
}

const quoted = (word: string) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

export const setUpRemedy = (folder: string): string =>
  `Run "sotto backup-key --data ${quoted(folder)}" once, or put a passphrase in SOTTO_BACKUP_PASSPHRASE.`;

/** Nothing if backups are not set up. A passphrase comes first, as any variable comes before the file. */
export function encrypterFor(
  { config }: Pick<DataFolder, 'config'>,
  { SOTTO_BACKUP_PASSPHRASE: passphrase }: Environment,
): { encrypter: Encrypter; opensWith: 'passphrase' | 'identity' } | undefined {
  const encrypter = new Encrypter();
  if (passphrase) {
    encrypter.setPassphrase(passphrase);
    return { encrypter, opensWith: 'passphrase' };
  }
  if (!config.backup.recipient) return undefined;
  try {
    encrypter.addRecipient(config.backup.recipient);
  } catch {
    throw new OperatorError(
      `backup.recipient is mistyped, or is a kind of key that needs a plugin of age. Correct it in ${CONFIG_FILE}.`,
    );
  }
  return { encrypter, opensWith: 'identity' };
}

/** Node's streams and the library's are the same objects, under two declarations. */
const streamOf = (chunks: Chunks) => ReadableStream.from(chunks) as globalThis.ReadableStream<Uint8Array>;

export const encrypt = async (encrypter: Encrypter, content: Chunks): Promise<Chunks> =>
  (await encrypter.encrypt(streamOf(content))) as unknown as Chunks;

const headOf = async (file: string, length: number): Promise<string> =>
  (await stat(file)).isFile() ? (await readUpTo(file, length - 1)).toString('latin1') : '';

/** Of any version, and whole or not. From outside, a backup looks like any other file of age. */
export async function mayBeBackup(file: string): Promise<boolean> {
  const head = await headOf(file, AGE.length);
  return head === AGE || head.startsWith(NAME);
}

/** What the file holds. One that is not encrypted is given as it is. */
export async function* decrypt(
  file: string,
  openers: Openers,
  signal?: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const head = await headOf(file, FILE_LIMITS.backupHeaderBytes);
  if (head.startsWith(ARMOR))
    throw new OperatorError(`${file} is in age's text form. Decrypt it with age, and restore the result.`);
  if (!head.startsWith(AGE) && !head.startsWith(NAME)) throw foreign(file);
  const opener = head.startsWith(AGE) && decrypterFor(file, head, openers);
  const source = createReadStream(file, { signal });
  try {
    yield* opener ? ((await opener.decrypter.decrypt(streamOf(source))) as unknown as Chunks) : source;
  } catch (error) {
    if (!opener || source.errored) throw source.errored ?? error;
    // The library has no classes for its errors.
    throw (error as Error).message.startsWith('no identity matched') ? opener.mismatch : damaged(file);
  } finally {
    source.destroy();
  }
}

function decrypterFor(file: string, head: string, { identities, passphrase }: Openers) {
  // The library would read a header without an end into memory.
  if (!head.includes('\n--- ')) throw damaged(file);
  const decrypter = new Decrypter();
  const mismatch = (what: string) =>
    new OperatorError(`The ${what} does not open ${file}. Give the one that this backup was made for.`);
  if (head.startsWith(`${AGE}-> scrypt `)) {
    if (!passphrase)
      throw new OperatorError(`${file} is encrypted with a passphrase. Put it in SOTTO_BACKUP_PASSPHRASE.`);
    decrypter.addPassphrase(passphrase);
    return { decrypter, mismatch: mismatch('passphrase') };
  }
  if (!identities)
    throw new OperatorError(`${file} is encrypted to a public key. Give its identity with --identity FILE.`);
  for (const identity of identities) decrypter.addIdentity(identity);
  return { decrypter, mismatch: mismatch('identity') };
}
