import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { hasSoundSections } from '../../../shared/vault/section.ts';
import { lengthOf, type VaultContents } from '../../../shared/vault/vault.ts';
import { history } from '../contacts/sections.ts';

/** For the edition and its writer, which are added afterwards. */
const SPARE_BYTES = 64;
const KEPT = ['edition', 'paddedTo', 'keys', 'earlierKeys'];

const sizeOf = ([name, value]: [string, unknown]) => lengthOf([name, value]);
const largest = (entries: [string, unknown][]) => entries.reduce((a, b) => (sizeOf(a) > sizeOf(b) ? a : b));

/**
 * A full vault must not stop a renewal, or a thief could fill it. The call history goes first, which is enough unless
 * someone has. Then the largest part gives up its largest entries.
 */
export function shrinkToFit(vault: VaultContents): void {
  const isTooLarge = () => lengthOf(vault) + SPARE_BYTES > ACCOUNT_LIMITS.vaultBytes;
  vault.paddedTo = Math.min(vault.paddedTo, ACCOUNT_LIMITS.vaultBytes);
  const log = history.of(vault);
  log.padding = isTooLarge() ? '' : log.padding;
  while (isTooLarge() && log.entries.length > 0) log.entries.pop();
  while (isTooLarge()) {
    const [name, part] = largest(Object.entries(vault).filter(([field]) => !KEPT.includes(field)));
    const entries = typeof part === 'object' ? Object.entries(part ?? {}) : [];
    if (entries.length > 0) {
      const victim = largest(entries);
      const rest = entries.filter((entry) => entry !== victim);
      vault[name] = Array.isArray(part) ? rest.map(([, value]) => value) : Object.fromEntries(rest);
    }
    if (entries.length === 0 || !hasSoundSections(vault)) delete vault[name];
  }
}
