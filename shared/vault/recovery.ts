/** A recovery code opens the vault without the password. The home keeps the vault's key, sealed to the code. */
import { base32crockford } from '@scure/base';
import * as z from 'zod/mini';
import { type Bytes, base64url, fromBase64url, randomBytes, utf8 } from '../base/bytes.ts';
import { hkdf } from '../base/hashes.ts';
import { hpke } from '../base/hpke.ts';
import { KEY_LENGTH, pack, TAG_LENGTH, unpack } from '../base/layout.ts';
import { rawKey } from '../call-keys/account-keys.ts';
import { orRefuse } from '../call-keys/errors.ts';
import { section } from './section.ts';

const CODE_BYTES = 20;
const OPTIONS = { info: utf8('sotto recovery v1') };

/**
 * It is there if the account has a code. The public key never leaves the vault. If it did, a quantum computer could
 * open the vault from the database alone. Only an account of release 0.1.0 has a `voucher`.
 */
export const recovery = section(
  'recovery',
  z.object({ publicKey: z.optional(rawKey), voucher: z.optional(z.string()) }),
  {},
);

/** Eight groups of four characters. */
export const newRecoveryCode = (): string =>
  base32crockford.encode(randomBytes(CODE_BYTES)).replace(/.{4}(?!$)/g, '$&-');

/** Forgives case, spaces, dashes, and O, I or L for a digit. */
export function readRecoveryCode(typed: string): Bytes | undefined {
  const code = typed.replace(/[\s-]/g, '');
  return /^[\da-tv-z]{32}$/i.test(code) ? (base32crockford.decode(code) as Bytes) : undefined;
}

export async function recoveryKeysOf(code: Bytes, address: string) {
  const derive = (info: string) => hkdf(code, utf8(address), info, KEY_LENGTH);
  const pair = await hpke.DeriveKeyPair(await derive('sotto recovery pair v1'));
  return {
    /** What the server gets in place of the code. */
    recoveryKey: base64url(await derive('sotto recovery sign-in v1')),
    publicKey: base64url(await hpke.SerializePublicKey(pair.publicKey)),
    open: (sealedKey: string): Promise<Bytes> =>
      orRefuse('bad_vault', async () => {
        const [enc, sealed] = unpack(sealedKey, KEY_LENGTH, KEY_LENGTH + TAG_LENGTH);
        return new Uint8Array(await hpke.Open(pair, enc, sealed, OPTIONS));
      }),
  };
}

export async function sealVaultSecret(secret: Bytes, publicKey: string): Promise<string> {
  const sealed = await hpke.Seal(await hpke.DeserializePublicKey(fromBase64url(publicKey)), secret, OPTIONS);
  return pack(sealed.encapsulatedSecret, sealed.ciphertext);
}
