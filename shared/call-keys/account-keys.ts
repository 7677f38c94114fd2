import * as z from 'zod/mini';
import { fromBase64url } from '../base/bytes.ts';
import { hpke } from '../base/hpke.ts';

/** 32 bytes. */
export const rawKey = z.base64url().check(z.length(43));

/** X25519, to which hellos are sealed, and Ed25519, which signs them. Both are raw, in base64url. */
export const publicKeys = z.object({ sealing: rawKey, signing: rawKey });
export type PublicKeys = z.infer<typeof publicKeys>;

export const accountKeys = z.object({ public: publicKeys, private: publicKeys });
export type AccountKeys = z.infer<typeof accountKeys>;

export const sameKeys = (a: PublicKeys, b: PublicKeys): boolean =>
  a.sealing === b.sealing && a.signing === b.signing;

async function generate(curve: 'X25519' | 'Ed25519', usage: 'deriveBits' | 'sign') {
  const { privateKey } = (await crypto.subtle.generateKey(curve, true, [usage])) as { privateKey: CryptoKey };
  return (await crypto.subtle.exportKey('jwk', privateKey)) as { x: string; d: string };
}

export async function createAccountKeys(): Promise<AccountKeys> {
  const [sealing, signing] = await Promise.all([
    generate('X25519', 'deriveBits'),
    generate('Ed25519', 'sign'),
  ]);
  return {
    public: { sealing: sealing.x, signing: signing.x },
    private: { sealing: sealing.d, signing: signing.d },
  };
}

/** As a JWK (RFC 8037 section 2), the one form of a raw private key that every WebCrypto imports. */
const importPrivate = (crv: string, x: string, d: string, usage: 'deriveBits' | 'sign') =>
  crypto.subtle.importKey('jwk', { kty: 'OKP', crv, x, d }, crv, false, [usage]);

export const signingKeyOf = (keys: AccountKeys): Promise<CryptoKey> =>
  importPrivate('Ed25519', keys.public.signing, keys.private.signing, 'sign');

export const openingKeyOf = async (keys: AccountKeys) => ({
  privateKey: await importPrivate('X25519', keys.public.sealing, keys.private.sealing, 'deriveBits'),
  publicKey: await hpke.DeserializePublicKey(fromBase64url(keys.public.sealing)),
});
