import { formatAddress, readAddress, readDomain } from '../../../shared/base/address.ts';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import { Failure } from '../../base/failure.ts';
import type { Peer } from '../../phone/call/call-state.ts';
import type { Silence } from '../../phone/incoming-call-filter.ts';
import { callScreening, history, names } from './sections.ts';

/** How the list of those blocked names a caller: by address or, if that is hidden, by domain. */
export const blockOf = ({ user = '', domain }: Pick<Peer, 'user' | 'domain'>): string => `${user}@${domain}`;

/**
 * Whom the person means to block. A word with a dot and no @ is a domain. User IDs may have dots too, so it is refused
 * if the person knows someone of that name at their `home`.
 */
export function readBlock(typed: string, vault: VaultContents, home: string): string {
  const text = typed.trim();
  const address = readAddress(text, home);
  const bare = !text.includes('@') && text.includes('.');
  const domain = (bare || text.startsWith('@')) && readDomain(text.replace('@', ''));
  if (domain && address) {
    const known = [
      ...Object.keys({ ...vault.contacts, ...names.of(vault) }),
      ...history.of(vault).entries.map(blockOf),
    ];
    if (known.includes(formatAddress(address))) throw new Failure('block_ambiguous');
  }
  const target = domain ? { domain } : address;
  if (!target) throw new Failure('bad_address');
  return blockOf(target);
}

/** Why a call should not be heard, if it should not. */
export function silenceOf(vault: VaultContents, peer: Peer): Silence | undefined {
  const { doNotDisturb, refuseHidden, blocked } = callScreening.of(vault);
  // A guest was invited, and is kept out by pausing their link.
  if (peer.link) return doNotDisturb ? 'quiet' : undefined;
  if (blocked.includes(blockOf(peer)) || blocked.includes(blockOf({ domain: peer.domain }))) return 'blocked';
  // A name for which not even a domain vouches could be anyone's.
  const hidden = peer.user === undefined || !peer.verified;
  return doNotDisturb || (refuseHidden && hidden) ? 'quiet' : undefined;
}
