import { type Bytes, base64url, utf8 } from '../../../shared/base/bytes.ts';
import { hkdf, sha256 } from '../../../shared/base/hashes.ts';
import { Failure } from '../../base/failure.ts';

export const MIN_PASSWORD_LENGTH = 8;

/** RFC 9106's second recommendation, in the one lane that a page can compute. Memory is in KiB. */
const ARGON2 = { memorySize: 64 * 1024, iterations: 3, parallelism: 1, hashLength: 32 };

export function checkNewPassword(password: string, repeated: string): void {
  const normal = password.normalize('NFKC');
  if ([...normal].length < MIN_PASSWORD_LENGTH) throw new Failure('password_short');
  if (normal !== repeated.normalize('NFKC')) throw new Failure('password_mismatch');
}

/** The secret from which an account's keys come. Like the password, it never leaves the page. */
export async function deriveMaster(password: string, address: string): Promise<Bytes> {
  const { argon2id } = await import('./argon2.ts').catch((cause) => {
    throw new Failure('server_unreachable', { cause });
  });
  const salt = await sha256(utf8(`sotto password v1\0${address}`));
  const input = { password: password.normalize('NFKC'), salt };
  return (await argon2id({ ...ARGON2, ...input, outputType: 'binary' })) as Bytes;
}

/** What the server gets in place of the password. */
export const signInKeyOf = async (master: Bytes): Promise<string> =>
  base64url(await hkdf(master, new Uint8Array(), 'sotto sign-in v1', 32));
