/**
 * When a vault grows. If it doubled as soon as it was full, the write that did so would tell the home that this
 * call's caller was named and new. So it doubles early, by chance, and by what it held before the write.
 */

import { randomBytes } from '../base/bytes.ts';
import { ACCOUNT_LIMITS } from '../base/limits.ts';
import { lengthOf, powerOfTwoFor, type VaultContents } from './vault.ts';

/** About fifty keys. With a write for each, a vault has doubled before they are in, 999 times in 1,000. */
const RESERVE = 8192;
const ONE_IN = 8;

const byChance = (): boolean => (randomBytes(1)[0] as number) % ONE_IN === 0;

/** Before each change. */
export function makeRoom(vault: VaultContents, chance = byChance): void {
  const length = lengthOf(vault);
  const size = Math.max(vault.paddedTo, powerOfTwoFor(length));
  vault.paddedTo = Math.min(ACCOUNT_LIMITS.vaultBytes, size - length < RESERVE && chance() ? 2 * size : size);
}
