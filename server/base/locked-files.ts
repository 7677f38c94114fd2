/**
 * Files of keys under the secret that a process is given at its start. A locked file is a line that says so, and a
 * JWE (RFC 7516). With a secret every such file must be locked, and without one none may be.
 */
import { join } from 'node:path';
import { FILE_LIMITS } from '../../shared/base/limits.ts';
import { LastingError } from './errors.ts';
import { readText } from './files.ts';

/** Every file that goes through `secret-files.ts`, in the data folder of a domain or of a relay. */
export const KEY_FILES = ['keys.json', 'ca.key', 'acme.json', 'relay-keys.json', 'relay.json', '.clock.json'];

const CREDENTIAL = 'sotto-keys';
export const GIVE_SECRET = `in SOTTO_KEYS_SECRET, or as the systemd credential ${CREDENTIAL}`;

const HEAD = 'sotto locked v1\n';
const ALGORITHMS = { alg: 'PBES2-HS512+A256KW', enc: 'A256GCM' };
/** Few, because every command pays for them. It is the secret's length that stops guessing. */
const ROUNDS = 10_000;

async function readCredential(folder: string | undefined): Promise<string | undefined> {
  if (!folder) return undefined;
  // A unit may have credentials for other purposes.
  return readText(join(folder, CREDENTIAL)).catch((error) =>
    error.code === 'ENOENT' ? undefined : Promise.reject(error),
  );
}

/** Nothing if none is given. Space around it does not count, so a file and a variable give the same. */
export async function keysSecret(): Promise<string | undefined> {
  const { SOTTO_KEYS_SECRET, CREDENTIALS_DIRECTORY } = process.env;
  const secret = (SOTTO_KEYS_SECRET || (await readCredential(CREDENTIALS_DIRECTORY)))?.trim();
  // Random bytes that are read as text lose much of their variety.
  if (secret !== undefined && (secret.length < FILE_LIMITS.keysSecretLeast || secret.includes('\ufffd'))) {
    throw new LastingError(
      `The secret for the keys must be text of at least ${FILE_LIMITS.keysSecretLeast} characters. Give the right one, or make one with "openssl rand -base64 32".`,
    );
  }
  return secret;
}

export const isLocked = (stored: string): boolean => stored.startsWith(HEAD);

export async function lock(text: string, secret: string): Promise<string> {
  const { CompactEncrypt } = await import('jose/jwe/compact/encrypt');
  const jwe = await new CompactEncrypt(Buffer.from(text))
    .setProtectedHeader(ALGORITHMS)
    .setKeyManagementParameters({ p2c: ROUNDS })
    .encrypt(Buffer.from(secret));
  return `${HEAD}${jwe}\n`;
}

/** `stored` is what the locked file at `path` holds. */
export async function unlock(path: string, stored: string, secret: string | undefined): Promise<string> {
  if (!secret) throw new LastingError(`${path} is locked. Give its secret ${GIVE_SECRET}.`);
  const { compactDecrypt } = await import('jose/jwe/compact/decrypt');
  const { plaintext } = await compactDecrypt(stored.slice(HEAD.length).trim(), Buffer.from(secret), {
    keyManagementAlgorithms: [ALGORITHMS.alg],
    contentEncryptionAlgorithms: [ALGORITHMS.enc],
    maxPBES2Count: ROUNDS,
  }).catch(() => {
    throw new LastingError(
      `The secret does not open ${path}. Give the one that locked it. If you did, the file is damaged: restore a backup.`,
    );
  });
  return Buffer.from(plaintext).toString();
}
