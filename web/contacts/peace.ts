import type { VaultContents } from '../../shared/call-keys/vault.ts';
import type { Peer } from '../phone/call-state.ts';
import type { Silence } from '../phone/door.ts';
import { peace } from './sections.ts';

/** How the list of those blocked names a caller: by address or, if that is hidden, by domain. */
export const blockOf = ({ user = '', domain }: Pick<Peer, 'user' | 'domain'>): string => `${user}@${domain}`;

/** Why a call should not be heard, if it should not. */
export function silenceOf(vault: VaultContents, peer: Peer): Silence | undefined {
  const { doNotDisturb, refuseHidden, blocked } = peace.of(vault);
  // A guest was invited, and is kept out by pausing their link.
  if (peer.link) return doNotDisturb ? 'quiet' : undefined;
  if (blocked.includes(blockOf(peer)) || blocked.includes(blockOf({ domain: peer.domain }))) return 'blocked';
  // A name for which not even a domain vouches could be anyone's.
  const hidden = peer.user === undefined || !peer.verified;
  return doNotDisturb || (refuseHidden && hidden) ? 'quiet' : undefined;
}
