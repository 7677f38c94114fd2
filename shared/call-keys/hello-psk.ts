/**
 * A hello to a user also needs a pre-shared key (RFC 9180 section 5.1.2) that lasts only as long as a generation of
 * their domain's keys. So whoever steals the user's own keys later cannot open the hellos that they had recorded.
 * The home makes it for any name alike, and no browser has to be online for that.
 */
import { type Bytes, concat, fromBase64url, randomBytes, viewOf } from '../base/bytes.ts';
import { hkdf } from '../base/hashes.ts';
import { KEY_LENGTH } from '../base/layout.ts';

/** The id of the generation's `ecies` key, and then random bytes. */
export const PSK_ID_LENGTH = 2 + 16;

export interface HelloPsk {
  pskId: Bytes;
  psk: Bytes;
}

/** What a user's browsers get from their home: the secret of each generation in use, by its key's id. */
export type HelloSecrets = Record<number, string>;

export const helloSecretOf = (generationKey: string, user: string): Promise<Bytes> =>
  hkdf(fromBase64url(generationKey), new Uint8Array(), `sotto hello secret v1\0${user}`, KEY_LENGTH);

export const pskOf = (secret: Bytes, pskId: Bytes): Promise<Bytes> =>
  hkdf(secret, pskId, 'sotto hello psk v1', KEY_LENGTH);

export const keyIdOf = (pskId: Bytes): number => viewOf(pskId).getUint16(0);

/** Each lookup gets its own, so one caller's says nothing of another's. */
export async function newPsk(keyId: number, secret: Bytes): Promise<HelloPsk> {
  const pskId = concat(Uint8Array.of(keyId >> 8, keyId), randomBytes(PSK_ID_LENGTH - 2));
  return { pskId, psk: await pskOf(secret, pskId) };
}
