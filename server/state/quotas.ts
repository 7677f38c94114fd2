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
  /** Passes and TURN credentials for guests, by source. A call takes one of each. */
  guests: 12,
  /** The same, by link. */
  link: 120,
  /** Web Push, by the device that is woken. */
  pushes: 10,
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
export function networkOf(source: string): string {
  const address = ipaddr.process(source);
  return address instanceof ipaddr.IPv6 ? address.parts.slice(0, 4).join(':') : address.toString();
}

/** The counts of one quota, by key. */
export interface Limiter {
  take(key: string): Promise<boolean>;
  refund(key: string): Promise<unknown>;
}

export type CreateLimiter = (quota: string, rate: { points: number; duration: number }) => Limiter;

/** The library rejects with its result when there is one too many. */
export async function consume(limiter: Pick<RateLimiterMemory, 'consume'>, key: string): Promise<boolean> {
  try {
    await limiter.consume(key);
    return true;
  } catch (error) {
    if (error instanceof RateLimiterRes) return false;
    throw error;
  }
}

const inMemory: CreateLimiter = (_, rate) => {
  const limiter = new RateLimiterMemory(rate);
  return { take: (key) => consume(limiter, key), refund: (key) => limiter.reward(key) };
};

/** No rate applies to the addresses in `exempt`. */
export function createQuotas(
  { spareLoopback, exempt = [] }: { spareLoopback: boolean; exempt?: string[] },
  createLimiter = inMemory,
): Quotas {
  const limiters = Object.fromEntries(
    Object.entries(QUOTAS).map(([quota, points]) => [
      quota,
      createLimiter(quota, { points, duration: QUOTA_SECONDS }),
    ]),
  ) as Record<Quota, Limiter>;
  const exempted = new Set(exempt.map((address) => ipaddr.process(address).toString()));
  function spared(source: string): boolean {
    const address = ipaddr.process(source);
    return (spareLoopback && address.range() === 'loopback') || exempted.has(address.toString());
  }
  return {
    async take(quota, source, key) {
      return spared(source) || limiters[quota].take(key ?? networkOf(source));
    },
    async refund(quota, source, key) {
      if (!spared(source)) await limiters[quota].refund(key ?? networkOf(source));
    },
  };
}
