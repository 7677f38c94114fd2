import { createContext, useContext } from 'react';
import type { CallState } from '../../phone/call/call-state.ts';

/** The address book. A guest's page has none. */
export const ContactNames = createContext<Record<string, string>>({});

export const initialOf = (name: string) => [...name][0]?.toUpperCase();

/** What the person calls the other party. A caller gets that name only if a key proves their address. */
export function useContactName({ direction, peer }: CallState): string | undefined {
  const names = useContext(ContactNames);
  const proven = direction === 'outgoing' || (peer.trust !== undefined && peer.trust !== 'unproven');
  return peer.user && proven ? names[`${peer.user}@${peer.domain}`] : undefined;
}
