import { useEffect, useSyncExternalStore } from 'react';
import type { VaultContents } from '../../shared/call-keys/vault.ts';
import type { Account } from '../account/account.ts';

/** The vault with this device's latest edits. Change it through `account.book.edit`. */
export const useBook = ({ book }: Account): VaultContents | undefined =>
  useSyncExternalStore(book.subscribe, () => book.contents);

/** Fetches other devices' changes when a screen is opened, and when the person comes back to the tab. */
export function useRefresh({ book }: Account, screen: unknown): void {
  useEffect(() => {
    const refresh = () => document.visibilityState === 'visible' && book.refresh();
    if (screen) refresh();
    document.addEventListener('visibilitychange', refresh);
    return () => document.removeEventListener('visibilitychange', refresh);
  }, [book, screen]);
}
