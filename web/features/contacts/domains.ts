import type { VaultContents } from '../../../shared/vault/vault.ts';
import { history, names, roaming } from './sections.ts';

/**
 * A domain's pinned key shows that the person dealt with that domain. So it is kept only while the vault shows that
 * anyway: for the home, a contact, a call in the history, or a proxy that a device roams through.
 */
export function forgetUnusedDomains(vault: VaultContents, home: string): void {
  const used = new Set([
    home,
    ...roaming.of(vault),
    ...Object.keys({ ...vault.contacts, ...names.of(vault) }).map((address) => address.split('@')[1]),
    ...history.of(vault).entries.map(({ domain }) => domain),
  ]);
  vault.domains = vault.domains.filter(([domain]) => used.has(domain));
}
