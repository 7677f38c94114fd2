import ipaddr from 'ipaddr.js';
import { isPublicAddress } from '../federation/address-guard.ts';

/** How far inside each range of `ipaddr.js` is. Link-local, multicast and the rest are never a relay's. */
const DEPTHS: Record<string, number> = {
  private: 1,
  uniqueLocal: 1,
  carrierGradeNat: 1,
  reserved: 1,
  loopback: 2,
};

const depthOf = (address: string) => (isPublicAddress(address) ? 0 : DEPTHS[ipaddr.process(address).range()]);

/**
 * Whether a peer whose server is at `server` may say that it has a relay at `relay`. It may not name anything
 * further inside than itself: a peer on the internet cannot turn this domain's relays on a private network.
 */
export const mayPlaceRelay = (server: string, relay: string): boolean =>
  (depthOf(relay) ?? Number.POSITIVE_INFINITY) <= (depthOf(server) ?? 0);
