import ipaddr from 'ipaddr.js';
import { hostOfUrl, isPublicAddress, isPublicName, resolveHost } from '../../base/network/address-guard.ts';
import type { Peer } from './peers.ts';

/** How far inside each range of `ipaddr.js` is. Link-local, multicast and the rest are never a relay's. */
const DEPTHS: Record<string, number> = {
  private: 1,
  uniqueLocal: 1,
  carrierGradeNat: 1,
  reserved: 1,
  loopback: 2,
};

const depthOf = (address: string) => (isPublicAddress(address) ? 0 : DEPTHS[ipaddr.process(address).range()]);

/** Where a peer's server is, unless on the internet. A public name counts as that: its owner can point it anywhere. */
export async function privateAddressOf({ url }: Pick<Peer, 'url'>): Promise<string | undefined> {
  const host = hostOfUrl(new URL(url));
  if (!ipaddr.isValid(host) && isPublicName(host)) return undefined;
  const address = await resolveHost(host, true);
  return address && !isPublicAddress(address) ? address : undefined;
}

/**
 * Whether a peer with the private address `server` may say that it has a relay at `relay`. It may not name anything
 * further inside than itself: a peer on the internet cannot turn this domain's relays on a private network.
 */
export const mayPlaceRelay = (server: string | undefined, relay: string): boolean =>
  (depthOf(relay) ?? Number.POSITIVE_INFINITY) <= ((server && depthOf(server)) || 0);
