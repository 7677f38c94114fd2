import { useSyncExternalStore } from 'react';
import type { VaultContents } from '../../shared/call-keys/vault.ts';
import type { Account } from '../account/account.ts';

/** The vault as the screen shows it. Change it through `account.book.edit`. */
export const useBook = ({ book }: Account): VaultContents | undefined =>
  useSyncExternalStore(book.subscribe, () => book.contents);
