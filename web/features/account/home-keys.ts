/** At an entry: which key a home must have, for someone who has typed an address and opened no link. */
import type { PinnedHome } from '../../../shared/api/entry.ts';
import { type Address, readAddress } from '../../../shared/base/address.ts';
import { homeKeyOf, pinHome } from '../../base/homes.ts';
import { AccountStore, storedAddresses } from '../vault/store.ts';

/** An entry that then calls itself a home is not believed. */
export async function pinStoredHomes(): Promise<void> {
  for (const address of await storedAddresses()) {
    const store = await AccountStore.open(address);
    const key = await store.homeKey().finally(() => store.close());
    if (key) pinHome({ domain: (readAddress(address, '') as Address).domain, key });
  }
}

/** The address must name its home. The entry's own word counts only if this tab has no key for that. */
export function addressAtEntry(typed: string, listed: PinnedHome[]): Address | undefined {
  const address = readAddress(typed, '');
  const home = listed.find(({ domain }) => domain === address?.domain);
  if (home && !homeKeyOf(home.domain)) pinHome(home);
  return address && homeKeyOf(address.domain) ? address : undefined;
}
