import ipaddr from 'ipaddr.js';
import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';

export const QUOTA_SECONDS = 60;

/** How often each thing may happen in `QUOTA_SECONDS`, and whose count it is. */
const QUOTAS = {
  /** By source, never by account: a lock-out would show whose a pseudonym is. */
  failures: 30,
  /** HTTP requests to the API, by source. */
  requests: 300,
  /** By device. */
  calls: 30,
  /** TURN credentials, by device: for the calls that it makes and those that it answers. */
  grants: 30,
  /** Documents fetched from domains that are not peers, by source. */
  lookups: 20,
  /** By the domain that signed them. */
  signed: 600,
  /** For all ordinary SIP domains together. */
  unsigned: 20,
};

export type Quota = keyof typeof QUOTAS;

export interface Quotas {
  /** Counts a request from the address `source`, under `key` or else that source. False when it is one too many. */
  take(quota: Quota, source: string, key?: string): Promise<boolean>;
  /** Undoes a `take`. Counting an attempt first and refunding a success keeps a burst within the quota. */
  refund(quota: Quota, source: string, key?: string): Promise<void>;
}

/** An IPv6 subscriber has a whole /64 to choose from. */
function networkOf(source: string): string {
  const address = ipaddr.process(source);
  return address instanceof ipaddr.IPv6 ? address.parts.slice(0, 4).join(':') : address.toString();
}

/** No rate applies to the addresses in `exempt`. */
export function createQuotas({
  spareLoopback,
  exempt = [],
}: {
  spareLoopback: boolean;
  exempt?: string[];
}): Quotas {
  const limiters = Object.fromEntries(
    Object.entries(QUOTAS).map(([quota, points]) => [
      quota,
      new RateLimiterMemory({ points, duration: QUOTA_SECONDS }),
    ]),
  ) as Record<Quota, RateLimiterMemory>;
  const exempted = new Set(exempt.map((address) => ipaddr.process(address).toString()));
  function spared(source: string): boolean {
    const address = ipaddr.process(source);
    return (spareLoopback && address.range() === 'loopback') || exempted.has(address.toString());
  }
  return {
    async take(quota, source, key) {
      if (spared(source)) return true;
      try {
        await limiters[quota].consume(key ?? networkOf(source));
        return true;
      } catch (error) {
        if (error instanceof RateLimiterRes) return false;
        throw error;
      }
    },
    async refund(quota, source, key) {
      if (!spared(source)) await limiters[quota].reward(key ?? networkOf(source));
    },
  };
}
