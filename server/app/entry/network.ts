/**
 * The network of an entry's relay. One relay serves all its homes, so the browser's local network cannot tell them
 * apart by a port or a name. Each home's exits are its neighbours, and are lenders, so nothing passes from one to another.
 */
import { ENTRY_LIMITS } from '../../../shared/base/limits.ts';
import { mayPlaceRelay } from '../../home/federation/peer-addresses.ts';
import { type Assignment, idOf, isUsableKey, tagOf } from '../../home/relay-plan/model.ts';

type Network = Assignment['network'];

/** What one home has asked for. None of it is trusted. */
export interface Wish {
  network: Network;
  /** Where the home itself is, unless on the internet. */
  privateAddress: string | undefined;
}

export function networkOfEntry(publicKey: string, wishes: Wish[]): Network {
  const self = idOf(publicKey);
  const byTag = new Map<string, Network['relays'][number]>();
  for (const { network, privateAddress } of wishes) {
    // A home tells a relay the addresses of its neighbours only.
    const usable = network.relays.filter(
      ({ id, publicKey, address }) =>
        address &&
        mayPlaceRelay(privateAddress, address.host) &&
        id === idOf(publicKey) &&
        tagOf(id) !== tagOf(self),
    );
    for (const relay of usable.slice(0, ENTRY_LIMITS.exits).filter(({ publicKey }) => isUsableKey(publicKey)))
      if (!byTag.has(tagOf(relay.id))) byTag.set(tagOf(relay.id), { ...relay, foreign: 'lender' });
  }
  const lenders = [...byTag.values()];
  return {
    relays: [{ id: self, publicKey }, ...lenders],
    links: lenders.map(({ id }) => ({ between: [self, id], cost: 1 })),
    longestPath: ENTRY_LIMITS.longestPath,
  };
}
