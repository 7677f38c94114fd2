/** Where an ordinary SIP domain's servers are (RFC 3263 section 4). */

import type { SrvRecord } from 'node:dns';
import type { Resolver } from 'node:dns/promises';
import { PEER_LIMITS } from '../../../shared/base/limits.ts';
import type { Hop } from '../../sip/protocol/hop.ts';

/** RFC 3263 section 4.1. */
const SERVICES = { tls: '_sips._tcp', tcp: '_sip._tcp', udp: '_sip._udp' };

export type Dns = Pick<Resolver, 'resolveSrv' | 'resolve4' | 'resolve6'>;

export interface Server {
  name: string;
  address: string;
  port: number;
}

export interface Location {
  transport: Hop['transport'];
  /** In the order in which to try them. */
  servers: Server[];
}

/** RFC 2782: by priority, and within one at random, in proportion to weight. */
export function inOrder(records: SrvRecord[], random = Math.random): SrvRecord[] {
  // Of exponential draws, the least falls to each in proportion to its rate. Weight 0 has "a very small chance".
  const drawn = records.map((record) => ({
    record,
    draw: -Math.log(1 - random()) / (record.weight || 1e-3),
  }));
  return drawn
    .sort((a, b) => a.record.priority - b.record.priority || a.draw - b.draw)
    .map(({ record }) => record);
}

/** A resolver that fails must not pass for a domain that lacks TLS, so only "there is none" gives no records. */
const orNone = <T>(query: Promise<T[]>): Promise<T[]> =>
  query.catch((error) =>
    error.code === 'ENODATA' || error.code === 'ENOTFOUND' ? [] : Promise.reject(error),
  );

/**
 * Takes the first of `transports` for which the domain has records; that order stands in for NAPTR's. With no
 * records at all it takes the domain's own address (section 4.2). Rejects if the resolver fails.
 */
export async function locate(
  dns: Dns,
  domain: string,
  transports: Hop['transport'][],
  permitted: (address: string) => boolean,
): Promise<Location> {
  async function at(transport: Hop['transport'], targets: { name: string; port: number }[]) {
    // The target "." says that the service is not offered (RFC 2782).
    const named = targets.filter(({ name, port }) => name !== '' && name !== '.' && port > 0);
    const found = await Promise.all(
      named.slice(0, PEER_LIMITS.ordinaryServers).map((target) => serversAt(dns, target)),
    );
    const servers = found.flat().filter(({ address }) => permitted(address));
    return { transport, servers: servers.slice(0, PEER_LIMITS.ordinaryServers) };
  }
  for (const transport of transports) {
    const records = await orNone(dns.resolveSrv(`${SERVICES[transport]}.${domain}`));
    if (records.length > 0) return at(transport, inOrder(records));
  }
  const [first = 'tls'] = transports;
  return at(first, [{ name: domain, port: first === 'tls' ? 5061 : 5060 }]);
}

/** One address of each family, so that a name with many leaves room for the next. One that fails has none. */
async function serversAt(dns: Dns, { name, port }: { name: string; port: number }): Promise<Server[]> {
  const answers = await Promise.allSettled([dns.resolve4(name), dns.resolve6(name)]);
  return answers
    .flatMap((answer) => (answer.status === 'fulfilled' ? answer.value.slice(0, 1) : []))
    .map((address) => ({ name: name.toLowerCase(), address, port }));
}
