import { lookup } from 'node:dns/promises';
import ipaddr from 'ipaddr.js';

/** Names that public DNS never holds (RFC 6761, 6762, 7686, 8375, and ICANN's `.internal`). */
const PRIVATE_NAME = /^[^.]+$|\.(?:localhost|test|invalid|example|local|internal|onion|arpa)$/;

export const isPublicName = (name: string): boolean => !PRIVATE_NAME.test(name);

/** False for loopback, private, link-local, multicast and reserved ranges, and for IPv4 inside IPv6 tunnels. */
export function isPublicAddress(text: string): boolean {
  const address = ipaddr.process(text);
  const global = address instanceof ipaddr.IPv4 || address.match(ipaddr.IPv6.parseCIDR('2000::/3'));
  return global && address.range() === 'unicast';
}

/** `ranges` are addresses, or blocks in CIDR notation. */
export function inAnyOf(ranges: string[]): (address: string) => boolean {
  const blocks = ranges.map((range): ReturnType<typeof ipaddr.parseCIDR> => {
    if (range.includes('/')) return ipaddr.parseCIDR(range);
    const address = ipaddr.process(range);
    return [address, address.toByteArray().length * 8];
  });
  if (blocks.length === 0) return () => false;
  return (text) => {
    const address = ipaddr.process(text);
    return blocks.some((block) => block[0].kind() === address.kind() && address.match(block));
  };
}

export const isLoopbackHost = (host: string): boolean =>
  host === 'localhost' || (ipaddr.isValid(host) && ipaddr.process(host).range() === 'loopback');

/**
 * The address to connect to. Connect to it, not to the name, whose next answer may differ.
 * Only a host that the operator configured may be anywhere but on the public internet.
 */
export async function resolveHost(host: string, configured: boolean): Promise<string | undefined> {
  if (!configured && !ipaddr.isValid(host) && !isPublicName(host)) return undefined;
  // A name that does not resolve is simply a host that cannot be reached.
  const answers = await lookup(host, { all: true }).catch(() => []);
  const allowed = answers.filter(({ address }) => configured || isPublicAddress(address));
  return (allowed.find(({ family }) => family === 4) ?? allowed[0])?.address;
}

export const hostOfUrl = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');
