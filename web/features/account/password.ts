/** What makes a new password good enough. */
import { wordlist } from '@scure/bip39/wordlists/english.js';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { Failure } from '../../base/failure.ts';

export const MIN_PASSWORD_LENGTH = 8;
/** As a power of ten. Each guess also costs an Argon2id hash, and needs the home or its keys. */
const LEAST_GUESSES = 8;
/** Of 11 bits each. */
const GENERATED_WORDS = 6;

export const loading = <T>(module: Promise<T>): Promise<T> =>
  module.catch((cause) => Promise.reject(new Failure('server_unreachable', { cause })));

/** `address` is the account's, whose parts a thief would try first. */
export async function checkNewPassword(password: string, repeated: string, address = ''): Promise<void> {
  const normal = password.normalize('NFKC');
  if ([...normal].length < MIN_PASSWORD_LENGTH) throw new Failure('password_short');
  if (normal.length > ACCOUNT_LIMITS.passwordLength) throw new Failure('password_long');
  if (normal !== repeated.normalize('NFKC')) throw new Failure('password_mismatch');
  const { guessesFor } = await loading(import('./guesses.ts'));
  const clues = ['sotto', address, ...address.split('@'), ...address.split(/[@.]/)].filter(Boolean);
  if (guessesFor(normal, clues) < LEAST_GUESSES) throw new Failure('password_guessable');
}

export const generatePassword = (): string =>
  [...crypto.getRandomValues(new Uint16Array(GENERATED_WORDS))]
    .map((random) => wordlist[random % wordlist.length])
    .join('-');
