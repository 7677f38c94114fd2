/** Which hops the SIP engine may connect to, and on whose word. */

import { LRUCache } from 'lru-cache';
import { PEER_LIMITS } from '../../../shared/base/limits.ts';
import { hostOfUrl, isPublicAddress, resolveHost } from '../../base/network/address-guard.ts';
import type { Place } from '../../sip/edge/index.ts';
import { formatHop, type Hop } from '../../sip/protocol/hop.ts';
import type { OrdinaryDomains } from './ordinary.ts';
import { mayPlaceRelay, privateAddressOf } from './peer-addresses.ts';
import type { Peer } from './peers.ts';

/** Who named a hop. Nobody's word replaces a weightier one, or a document could spoil another domain's way. */
const WEIGHTS = { stranger: 0, peer: 1, operator: 2 };

export interface Permit {
  /** Absent for a stranger. */
  peer?: Peer | undefined;
  /** The authorities to trust, if not the system's. */
  ca?: string[] | undefined;
}

function weightOf({ host }: Hop, { peer }: Permit): number {
  if (!peer) return WEIGHTS.stranger;
  return peer.via || host === hostOfUrl(new URL(peer.url)) ? WEIGHTS.operator : WEIGHTS.peer;
}

/** A peer's document may name its own server, and nothing that is further inside a network than that. */
async function addressOf(hop: Hop, permit: Permit): Promise<string | undefined> {
  const { peer } = permit;
  const address = await resolveHost(hop.host, peer !== undefined);
  if (!peer || !address || weightOf(hop, permit) === WEIGHTS.operator || isPublicAddress(address))
    return address;
  const isOwn = address === (await resolveHost(hostOfUrl(new URL(peer.url)), true));
  return isOwn || mayPlaceRelay(await privateAddressOf(peer), address) ? address : undefined;
}

const isSamePeer = (a: Peer | undefined, b: Peer | undefined) =>
  a !== undefined && a.url === b?.url && a.via === b.via;

export class AllowedHops {
  readonly #ordinary: OrdinaryDomains | undefined;
  readonly #byHop = new LRUCache<string, Permit>({ max: PEER_LIMITS.hops });

  constructor(ordinary?: OrdinaryDomains) {
    this.#ordinary = ordinary;
  }

  /** False if whoever named the hop may not lead there, even though another has opened it. */
  async grant(hop: Hop, permit: Permit): Promise<boolean> {
    const [uri, weight] = [formatHop(hop), weightOf(hop, permit)];
    const checked = weight === WEIGHTS.operator || isSamePeer(this.#byHop.get(uri)?.peer, permit.peer);
    if (!checked && !(await addressOf(hop, permit))) return false;
    const held = this.#byHop.get(uri);
    if (!held || held.peer?.domain === permit.peer?.domain || weightOf(hop, held) <= weight)
      this.#byHop.set(uri, permit);
    return true;
  }

  /** A listed ordinary domain's records weigh more than a peer's document, and any domain's more than a stranger's. */
  async placeOf(hop: Hop): Promise<Place | undefined> {
    const permit = this.#byHop.get(formatHop(hop));
    const weight = permit ? weightOf(hop, permit) : WEIGHTS.stranger;
    const located =
      weight !== WEIGHTS.operator &&
      (await this.#ordinary?.dial(hop, { listedOnly: weight === WEIGHTS.peer }));
    if (located) return { ...located, ordinary: true };
    const address = permit && (await addressOf(hop, permit));
    return address ? { address, ca: permit?.ca, ...(permit?.peer?.via && { ordinary: true }) } : undefined;
  }
}
