import { useSyncExternalStore } from 'react';
import type { Account } from '../../features/account/account.ts';

export const useOverview = ({ links }: Account) =>
  useSyncExternalStore(links.subscribe, () => links.overview);

/** The lines that the person has joined. A line has no `shift` while the home is away. */
export function useJoinedLines(account: Account) {
  const { shifts } = useSyncExternalStore(account.shifts.subscribe, () => account.shifts.state);
  return (useOverview(account)?.lines ?? [])
    .filter(({ joined }) => joined)
    .map((view) => ({ view, shift: shifts.find(({ id }) => id === view.line.id) }));
}
