import { useSyncExternalStore } from 'react';
import type { VaultContents } from '../../shared/call-keys/vault.ts';
import type { Account } from '../account/account.ts';

/** The vault as this tab last saw it. Change it through `account.vault.update`. */
export const useVault = ({ vault }: Account): VaultContents | undefined =>
  useSyncExternalStore(vault.subscribe, () => vault.contents);
