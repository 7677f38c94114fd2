/** What an account's devices share through their home, which sees only its padded size. */

import * as z from 'zod/mini';
import { fromUtf8, utf8 } from '../base/bytes.ts';
import { decrypt, encrypt } from '../base/cipher.ts';
import { ACCOUNT_LIMITS } from '../base/limits.ts';
import { accountKeys, createAccountKeys, publicKeys } from '../call-keys/account-keys.ts';
import { CallKeyError, orRefuse } from '../call-keys/errors.ts';

/** Room for the call history and about fifty keys, before the reserve of `padding.ts` is touched. */
const FIRST_SIZE = 32_768;
const ADDITIONAL_DATA = utf8('sotto vault v1');

/** The objects are loose, so that a release keeps the fields that a later one added. */
const contact = z.looseObject({
  keys: publicKeys,
  /** The person compared the words in a call under these keys. */
  verified: z.boolean(),
  /** The signing key that was pinned before these. */
  replaced: z.optional(z.string()),
});

const contents = z.looseObject({
  /** Counts the changes. Unlike the home's revision it is encrypted, so a device can tell an old copy. */
  edition: z.int(),
  /** By device, the edition that it last wrote: see `forks.ts`. */
  writers: z.optional(z.record(z.string(), z.int())),
  keys: accountKeys,
  /** The oldest first. They vouch for the present ones, and open what was sealed to them. */
  earlierKeys: z.optional(z.array(accountKeys)),
  /** The least size of the blob's plaintext: see `padding.ts`. */
  paddedTo: z.int(),
  /** Signing keys. A list, because a domain may be called `constructor`. */
  domains: z.array(z.tuple([z.string(), z.string()])),
  /** By address. */
  contacts: z.record(z.string(), contact),
});

export type Contact = z.infer<typeof contact>;
export type VaultContents = z.infer<typeof contents>;

export const newVault = async (): Promise<VaultContents> => ({
  edition: 0,
  paddedTo: FIRST_SIZE,
  keys: await createAccountKeys(),
  domains: [],
  contacts: {},
});

/** The bytes that a value takes in a vault. */
export const lengthOf = (value: object): number => utf8(JSON.stringify(value)).length;
export const powerOfTwoFor = (length: number): number => 2 ** Math.ceil(Math.log2(length));

export async function sealVault(vault: VaultContents, key: CryptoKey): Promise<string> {
  const json = utf8(JSON.stringify(vault));
  if (json.length > ACCOUNT_LIMITS.vaultBytes) throw new CallKeyError('vault_full');
  const size = Math.max(vault.paddedTo, powerOfTwoFor(json.length));
  // JSON may end in any number of spaces.
  const padded = new Uint8Array(size).fill(0x20);
  padded.set(json);
  return encrypt(key, padded, ADDITIONAL_DATA);
}

export const openVault = (blob: string, key: CryptoKey): Promise<VaultContents> =>
  orRefuse('bad_vault', async () =>
    contents.parse(JSON.parse(fromUtf8(await decrypt(key, blob, ADDITIONAL_DATA)))),
  );

/** The newest first. */
export const allKeysOf = ({ keys, earlierKeys = [] }: VaultContents) => [keys, ...earlierKeys.toReversed()];
