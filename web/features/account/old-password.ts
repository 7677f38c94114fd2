/** How release 0.1.0 derived keys from a password. An account of that release needs it once more, to move over. */
import { type Bytes, base64url, fromBase64url, utf8 } from '../../../shared/base/bytes.ts';
import { hkdf, sha256 } from '../../../shared/base/hashes.ts';
import { loading } from './password.ts';

const ARGON2 = { memorySize: 64 * 1024, iterations: 3, parallelism: 1, hashLength: 32 };

export async function oldKeysOf(password: string, address: string) {
  const { argon2id } = await loading(import('./argon2.ts'));
  const salt = await sha256(utf8(`sotto password v1\0${address}`));
  const input = { password: password.normalize('NFKC'), salt };
  const master = (await argon2id({ ...ARGON2, ...input, outputType: 'binary' })) as Bytes;
  const derive = (info: string, salt = new Uint8Array()) => hkdf(master, salt, info, 32);
  return {
    signInKey: base64url(await derive('sotto sign-in v1')),
    vaultSecret: await derive('sotto vault v1'),
    /** Any device can write the vault, so a recovery code's public key counts only with this beside it. */
    voucherFor: async (publicKey: string) =>
      base64url(await derive('sotto recovery voucher v1', fromBase64url(publicKey))),
  };
}
