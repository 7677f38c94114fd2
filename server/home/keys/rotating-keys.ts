/** The keys that open pseudonyms and tickets. They are replaced together, as one generation. */
import { generateKeyPair, type KeyObject, randomBytes, randomInt } from 'node:crypto';
import { promisify } from 'node:util';
import { z } from 'zod';

const IDS = 0x10000;

const id = z.int().min(0).lt(IDS);

export const rotatingKeys = z.object({
  sealing: z.array(
    z.object({ suite: z.enum(['ecies', 'rsa']), id, publicKey: z.base64url(), privateKey: z.base64url() }),
  ),
  tickets: z.object({ id, key: z.base64url() }),
});
export type RotatingKeys = z.infer<typeof rotatingKeys>;

const generate = promisify(generateKeyPair);
export const newSecret = () => randomBytes(32).toString('base64url');
export const raw = (key: KeyObject, part: 'x' | 'd') => key.export({ format: 'jwk' })[part] as string;
export const der = (key: KeyObject, type: 'spki' | 'pkcs8') =>
  key.export({ format: 'der', type }).toString('base64url');

/** The new ids follow those of `previous`, so that no two keys in use have the same id. */
export async function createRotatingKeys(previous?: RotatingKeys): Promise<RotatingKeys> {
  const [x25519, rsa] = await Promise.all([generate('x25519'), generate('rsa', { modulusLength: 2048 })]);
  const last = previous?.tickets.id ?? randomInt(IDS);
  return {
    sealing: [
      {
        suite: 'ecies',
        id: (last + 1) % IDS,
        publicKey: raw(x25519.publicKey, 'x'),
        privateKey: raw(x25519.privateKey, 'd'),
      },
      {
        suite: 'rsa',
        id: (last + 2) % IDS,
        publicKey: der(rsa.publicKey, 'spki'),
        privateKey: der(rsa.privateKey, 'pkcs8'),
      },
    ],
    tickets: { id: (last + 3) % IDS, key: newSecret() },
  };
}
