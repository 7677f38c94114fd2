import { generateKeyPair, type KeyObject, randomBytes, randomInt } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { z } from 'zod';
import { OperatorError } from '../errors.ts';

export const KEYS_FILE = 'keys.json';

const id = z.int().min(0).max(0xffff);
const pair = { publicKey: z.base64url(), privateKey: z.base64url() };

const schema = z.object({
  version: z.literal(1),
  /** Ed25519: the public half raw, the private half in PKCS #8. */
  signing: z.object(pair),
  sealing: z.array(z.object({ suite: z.enum(['ecies', 'rsa']), id, ...pair })),
  tickets: z.object({ id, key: z.base64url() }),
  /** The keys of decoy certificates are derived from it too. */
  invitations: z.base64url(),
});

/** A domain's secrets. They are kept out of the database, so that a dump of it opens no pseudonym. */
export type Keys = z.infer<typeof schema>;

const generate = promisify(generateKeyPair);
const secret = () => randomBytes(32).toString('base64url');
const raw = (key: KeyObject, part: 'x' | 'd') => key.export({ format: 'jwk' })[part] as string;
const der = (key: KeyObject, type: 'spki' | 'pkcs8') =>
  key.export({ format: 'der', type }).toString('base64url');

export async function createKeys(): Promise<Keys> {
  const [ed25519, x25519, rsa] = await Promise.all([
    generate('ed25519'),
    generate('x25519'),
    generate('rsa', { modulusLength: 2048 }),
  ]);
  const first = randomInt(0xffff - 2);
  return {
    version: 1,
    signing: { publicKey: raw(ed25519.publicKey, 'x'), privateKey: der(ed25519.privateKey, 'pkcs8') },
    sealing: [
      {
        suite: 'ecies',
        id: first,
        publicKey: raw(x25519.publicKey, 'x'),
        privateKey: raw(x25519.privateKey, 'd'),
      },
      {
        suite: 'rsa',
        id: first + 1,
        publicKey: der(rsa.publicKey, 'spki'),
        privateKey: der(rsa.privateKey, 'pkcs8'),
      },
    ],
    tickets: { id: first + 2, key: secret() },
    invitations: secret(),
  };
}

export async function readKeys(folder: string): Promise<Keys> {
  const path = join(folder, KEYS_FILE);
  try {
    return schema.parse(JSON.parse(await readFile(path, 'utf8')));
  } catch {
    // The parser's own message would quote the keys.
    throw new OperatorError(`${path} is missing, damaged or from a newer release. Restore it from a backup.`);
  }
}

export const importSigningKey = ({ signing }: Keys): Promise<CryptoKey> =>
  crypto.subtle.importKey('pkcs8', Buffer.from(signing.privateKey, 'base64url'), 'Ed25519', false, ['sign']);
