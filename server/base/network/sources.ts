import ipaddr from 'ipaddr.js';

/** Node adds the interface to a link-local address (RFC 4007 §11), and ipaddr.js throws at many of their names. */
export const withoutZone = (address: string): string => address.split('%', 1)[0] ?? '';

/** What limits count by: an IPv4 address, or the /64 that an IPv6 subscriber has to choose from. */
export function networkOf(source: string): string {
  if (!source.includes(':')) return source;
  const address = ipaddr.process(withoutZone(source));
  return address instanceof ipaddr.IPv6 ? address.parts.slice(0, 4).join(':') : address.toString();
}

/** Whether an address is one that the operator vouches for, so that no rate or share applies to it. */
export type IsExempt = (address: string) => boolean;

/** How much each source holds of something. A source that holds nothing takes no memory. */
export class Tally {
  readonly #counts = new Map<string, number>();

  of(source: string): number {
    return this.#counts.get(source) ?? 0;
  }

  add(source: string, change: number): void {
    const count = this.of(source) + change;
    if (count > 0) this.#counts.set(source, count);
    else this.#counts.delete(source);
  }
}
