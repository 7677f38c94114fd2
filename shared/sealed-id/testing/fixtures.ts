/** The published examples of sealed IDs, and the means to make and read more with their keys. */
import fc from 'fast-check';
import { type Bytes, utf8 } from '../../base/bytes.ts';
import { sha256 } from '../../base/hashes.ts';
import {
  BINDING_LENGTH,
  type Claim,
  decodeClaim,
  decodeEnvelope,
  MAX_LIFETIME,
  type Suite,
} from '../format.ts';
import type { KeyPair, Opener } from '../open.ts';
import { seal } from '../seal.ts';
import vectors from './vectors/sealed-id.json' with { type: 'json' };

export const { domain, now, valid, invalid } = vectors;
export const SUITES: Suite[] = ['rsa', 'ecies', 'aes'];
export const secret = await sha256(utf8(vectors.keys.aes.login));

export const keys = {
  rsa: { ...vectors.keys.rsa, suite: 'rsa' },
  ecies: { ...vectors.keys.ecies, suite: 'ecies' },
  aes: { ...vectors.keys.aes, suite: 'aes', secret },
} as const;
export const keyPairs: KeyPair[] = [keys.rsa, keys.ecies];

export const sealWith = (suite: Suite, claim: Claim): Promise<string> => seal(claim, domain, keys[suite]);

export async function decrypt(opener: Opener, sealed: string): Promise<Uint8Array | undefined> {
  const envelope = decodeEnvelope(sealed);
  return envelope && opener.open(envelope, secret);
}

/** All that a server does to a sealed user part. */
export async function read(opener: Opener, sealed: string, binding?: Uint8Array): Promise<Claim | undefined> {
  const plaintext = await decrypt(opener, sealed);
  return plaintext && decodeClaim(plaintext, now, binding);
}

export const bytesOfLength = (length: number) =>
  fc.uint8Array({ minLength: length, maxLength: length }) as fc.Arbitrary<Bytes>;

export const claims: fc.Arbitrary<Claim> = fc.record({
  user: fc.stringMatching(/^[a-z0-9._+-]{1,48}$/, { size: 'max' }),
  expires: fc.integer({ min: now + 1, max: now + MAX_LIFETIME }),
  binding: fc.option(bytesOfLength(BINDING_LENGTH), { nil: undefined, freq: 2 }),
});

/** The same cases in every run, so that a failure follows from a change. */
export const SEEDED = { seed: 1984 };
