import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { hasSoundSections } from '../../../shared/vault/section.ts';
import { lengthOf, type VaultContents } from '../../../shared/vault/vault.ts';
import { history } from '../contacts/sections.ts';

/** For the edition and its writer, which are added afterwards. */
const SPARE_BYTES = 64;
const KEPT = ['edition', 'paddedTo', 'keys', 'earlierKeys'];

/** `size` is a little less than the room that the entry takes. */
const largestFirst = (part: object) =>
  Object.entries(part)
    .map(([key, value]) => ({
      key,
      value,
      size: lengthOf(Array.isArray(part) ? [value] : { [key]: value }) - 2,
    }))
    .sort((a, b) => b.size - a.size);

/** Gives a list or record without its largest entries, or nothing if leaving all out would not free `excess` bytes. */
function shrunk(part: unknown, excess: number): object | undefined {
  const dropped = new Set<string>();
  let freed = 0;
  for (const { key, size } of typeof part === 'object' ? largestFirst(part ?? {}) : []) {
    dropped.add(key);
    freed += size;
    if (freed < excess) continue;
    const rest = Object.entries(part as object).filter(([other]) => !dropped.has(other));
    return Array.isArray(part) ? rest.map(([, value]) => value) : Object.fromEntries(rest);
  }
  return undefined;
}

/**
 * A full vault must not stop a renewal, or a thief could fill it. The call history goes first, which is enough unless
 * someone has. Then the largest part gives up its largest entries.
 */
export function shrinkToFit(vault: VaultContents): void {
  const excessOf = () => lengthOf(vault) + SPARE_BYTES - ACCOUNT_LIMITS.vaultBytes;
  vault.paddedTo = Math.min(vault.paddedTo, ACCOUNT_LIMITS.vaultBytes);
  const log = history.of(vault);
  if (excessOf() > 0) log.padding = '';
  if (excessOf() > 0) log.entries = [];
  let excess = excessOf();
  for (const { key, value, size } of largestFirst(vault).filter(({ key }) => !KEPT.includes(key))) {
    if (excess <= 0) return;
    const rest = shrunk(value, excess);
    const isEnough = rest && hasSoundSections({ [key]: rest });
    // Every vault has these two, even if they are empty.
    vault[key] = isEnough ? rest : { domains: [], contacts: {} }[key];
    excess -= isEnough ? excess : size;
  }
}
