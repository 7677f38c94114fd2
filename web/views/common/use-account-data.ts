import { useSyncExternalStore } from 'react';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import type { Account } from '../../features/account/account.ts';

/** The vault as the screen shows it. Change it through `account.data.edit`. */
export const useAccountData = ({ data }: Account): VaultContents | undefined =>
  useSyncExternalStore(data.subscribe, () => data.contents);
