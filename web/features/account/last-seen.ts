import { openVault, type VaultContents } from '../../../shared/vault/vault.ts';
import { AccountStore, storedAddresses } from '../vault/store.ts';

/** By address, the vaults of accounts whose home has signed this tab out. They are in memory only. */
export const revokedVaults = new Map<string, VaultContents | undefined>();

/** The last vault that this browser had of the account. A sign-in holds the home's against it. */
export async function lastSeen(address: string): Promise<VaultContents | undefined> {
  if (!(await storedAddresses()).includes(address)) return revokedVaults.get(address);
  const store = await AccountStore.open(address);
  const [blob, enrolment] = await Promise.all([store.vault(), store.enrolment()]).finally(() =>
    store.close(),
  );
  return blob && enrolment ? openVault(blob, enrolment.vaultKey).catch(() => undefined) : undefined;
}
