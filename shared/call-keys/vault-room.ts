/**
 * When a vault grows. If it doubled as soon as it was full, the write that did so would tell the home that this
 * call's caller was named and new. So it doubles early, by chance, and by what it held before the write.
 */
import { MAX_VAULT_BYTES } from '../api.ts';
import { randomBytes } from '../bytes.ts';
import { lengthOf, powerOfTwoFor, type VaultContents } from './vault.ts';

/** The call history, and some fifty keys before the reserve is touched. */
const FIRST_SIZE = 32_768;
/** About fifty keys. With a write for each, a vault has doubled before they are in, 999 times in 1,000. */
const RESERVE = 8192;
const ONE_IN = 8;

const byChance = (): boolean => (randomBytes(1)[0] as number) % ONE_IN === 0;

/** Before each change. */
export function makeRoom(vault: VaultContents, chance = byChance): void {
  const length = lengthOf(vault);
  const size = Math.max(FIRST_SIZE, vault.paddedTo ?? 0, powerOfTwoFor(length));
  vault.paddedTo = Math.min(MAX_VAULT_BYTES, size - length < RESERVE && chance() ? 2 * size : size);
}
