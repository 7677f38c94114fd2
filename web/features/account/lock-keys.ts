/** The key of a browser's lock, from a passkey or from a password. Neither has anything to do with the home. */

import { type Bytes, base64url, fromBase64url, randomBytes } from '../../../shared/base/bytes.ts';
import { importAesKey } from '../../../shared/base/cipher.ts';
import { hkdf } from '../../../shared/base/hashes.ts';
import { KEY_LENGTH } from '../../../shared/base/layout.ts';
import { LOCK_LIMITS } from '../../../shared/base/limits.ts';
import { Failure } from '../../base/failure.ts';
import type { Lock } from '../vault/stored-accounts.ts';

/** RFC 9106's second recommendation, in one lane. Locks that exist depend on these. Memory is in KiB. */
const ARGON2 = { memorySize: 64 * 1024, iterations: 3, parallelism: 1, hashLength: KEY_LENGTH };
/** EdDSA, ES256 and RS256. Nothing checks a signature, so any of them will do. */
const ALGORITHMS = [-8, -7, -257];
/** An authenticator shows this name, and keeps it after the account is erased. */
const PASSKEY_NAME = 'Sotto lock';

type Recipe = Omit<Lock, 'minutes'>;

export const supportsPasskeys = (): boolean => 'PublicKeyCredential' in window;

export const loadPasswordHash = () =>
  import('./argon2.ts').catch((cause) => {
    throw new Failure('server_unreachable', { cause });
  });

/** A passkey's lock needs no `password`. */
export async function lockKeyOf({ salt, passkey }: Recipe, password = ''): Promise<CryptoKey> {
  const bytes = fromBase64url(salt);
  return keyFrom(await (passkey ? askPasskey(passkey, bytes) : hashPassword(password, bytes)));
}

/** Without a `password`, it makes a passkey. */
export async function newLockKey(password?: string): Promise<{ recipe: Recipe; key: CryptoKey }> {
  const salt = randomBytes(KEY_LENGTH);
  const recipe = { salt: base64url(salt), passkey: password === undefined ? await makePasskey() : undefined };
  // A new passkey is asked as it will be later, so no lock is set that it could not open.
  return { recipe, key: await lockKeyOf(recipe, password) };
}

const keyFrom = async (secret: Bytes) =>
  importAesKey(await hkdf(secret, new Uint8Array(), 'sotto lock key v1', KEY_LENGTH));

async function hashPassword(password: string, salt: Bytes): Promise<Bytes> {
  if (!password) throw new Failure('lock_wrong');
  const { argon2id } = await loadPasswordHash();
  const input = { password: password.normalize('NFKC'), salt };
  return (await argon2id({ ...ARGON2, ...input, outputType: 'binary' })) as Bytes;
}

const ceremony = () => ({ challenge: randomBytes(KEY_LENGTH), timeout: LOCK_LIMITS.passkeyMs });

async function answerTo(request: Promise<Credential | null>): Promise<PublicKeyCredential> {
  const credential = await request.catch((cause) => {
    throw new Failure('passkey_failed', { cause });
  });
  if (!credential) throw new Failure('passkey_failed');
  return credential as PublicKeyCredential;
}

async function makePasskey(): Promise<string> {
  const publicKey: PublicKeyCredentialCreationOptions = {
    ...ceremony(),
    rp: { name: 'Sotto' },
    user: { id: randomBytes(KEY_LENGTH), name: PASSKEY_NAME, displayName: PASSKEY_NAME },
    pubKeyCredParams: ALGORITHMS.map((alg) => ({ type: 'public-key', alg })),
    authenticatorSelection: { residentKey: 'preferred', userVerification: 'required' },
    extensions: { prf: {} },
  };
  const credential = await answerTo(navigator.credentials.create({ publicKey }));
  if (!credential.getClientExtensionResults().prf?.enabled) throw new Failure('passkey_unfit');
  return base64url(new Uint8Array(credential.rawId));
}

async function askPasskey(id: string, salt: Bytes): Promise<Bytes> {
  const publicKey: PublicKeyCredentialRequestOptions = {
    ...ceremony(),
    allowCredentials: [{ type: 'public-key', id: fromBase64url(id) }],
    userVerification: 'required',
    extensions: { prf: { eval: { first: salt } } },
  };
  const credential = await answerTo(navigator.credentials.get({ publicKey }));
  const secret = credential.getClientExtensionResults().prf?.results?.first as ArrayBuffer | undefined;
  if (secret?.byteLength !== KEY_LENGTH) throw new Failure('passkey_unfit');
  return new Uint8Array(secret);
}
