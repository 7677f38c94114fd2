/** At an entry: which key a home must have, for someone who has typed an address and opened no link. */
import type { EntryService } from '../../../shared/api/entry.ts';
import { type Address, readAddress } from '../../../shared/base/address.ts';
import { homeKeyOf, pinHome } from '../../base/homes.ts';
import { AccountStore, storedAddresses } from '../vault/store.ts';

async function storedKeyOf(domain: string): Promise<string | undefined> {
  const address = (await storedAddresses()).find((one) => one.endsWith(`@${domain}`));
  const store = address === undefined ? undefined : await AccountStore.open(address);
  return store?.homeKey().finally(() => store.close());
}

/** The entry's own word counts only if neither this browser's store nor an invitation in this tab has a key. */
export async function addressAtEntry(typed: string, { homes }: EntryService): Promise<Address | undefined> {
  const address = readAddress(typed, (homes.length === 1 && homes[0]?.domain) || '');
  const listed = homes.find(({ domain }) => domain === address?.domain);
  if (!listed) return undefined;
  const { domain } = listed;
  pinHome({ domain, key: (await storedKeyOf(domain)) ?? homeKeyOf(domain) ?? listed.key });
  return address;
}
