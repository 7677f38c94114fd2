/** `keys.json`: the secrets that last as long as the domain. They stay out of the database, so a dump of it opens nothing. */
import { generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import { OperatorError } from '../../base/errors.ts';
import { readSecrets, writeSecrets } from '../../base/secret-files.ts';
import { der, newSecret, type RotatingKeys, raw, rotatingKeys } from './rotating-keys.ts';

export const KEYS_FILE = 'keys.json';

export interface Keys {
  /** Ed25519. The public half is raw, and the private half is in PKCS #8. */
  signing: { publicKey: string; privateKey: string };
  /** Every other lasting secret is derived from this one. In the file it is called `invitations`. */
  masterSecret: string;
}

const lasting = {
  signing: z.object({ publicKey: z.base64url(), privateKey: z.base64url() }),
  invitations: z.base64url(),
};

/** Only version 2 is written. A file of version 1 also holds generation 0 of the rotating keys. */
const schema = z.discriminatedUnion('version', [
  z.object({ version: z.literal(1), ...lasting, ...rotatingKeys.shape }),
  z.object({ version: z.literal(2), ...lasting, sealing: z.tuple([]) }),
]);

async function readFile(folder: string): Promise<z.infer<typeof schema>> {
  const path = join(folder, KEYS_FILE);
  const file = await readSecrets(path, schema);
  if (!file) throw new OperatorError(`${path} is missing. Restore it from a backup.`);
  return file;
}

const writeKeys = (path: string, { signing, masterSecret }: Keys) =>
  writeSecrets(path, { version: 2, signing, invitations: masterSecret, sealing: [] });

export function createKeysFile(folder: string): Promise<void> {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const signing = { publicKey: raw(publicKey, 'x'), privateKey: der(privateKey, 'pkcs8') };
  return writeKeys(join(folder, KEYS_FILE), { signing, masterSecret: newSecret() });
}

export async function readKeys(folder: string): Promise<Keys> {
  const { signing, invitations } = await readFile(folder);
  return { signing, masterSecret: invitations };
}

/** Gives generation 0 if the file is of version 1. */
export async function readGenerationInFile(folder: string): Promise<RotatingKeys | undefined> {
  const file = await readFile(folder);
  return file.version === 1 ? rotatingKeys.parse(file) : undefined;
}

/** Rewrites a file of version 1 as version 2. */
export async function eraseGenerationInFile(folder: string): Promise<void> {
  if (await readGenerationInFile(folder)) await writeKeys(join(folder, KEYS_FILE), await readKeys(folder));
}

export const importSigningKey = ({ signing }: Keys): Promise<CryptoKey> =>
  crypto.subtle.importKey('pkcs8', Buffer.from(signing.privateKey, 'base64url'), 'Ed25519', false, ['sign']);
