import ipaddr from 'ipaddr.js';
import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import { networkOf, type Spared, withoutZone } from '../edge/index.ts';

export const QUOTA_SECONDS = 60;

/**
 * How often each thing may happen in `QUOTA_SECONDS`, and whose count it is. Many people share one address, so
 * whatever is authenticated counts against its device, and what is not is counted as narrowly as it can be.
 */
const QUOTAS = {
  /** Wrong passwords, by source and name; or by device, if one is signed in. Never by name alone, which anyone could lock. */
  passwords: 10,
  /** Wrong passwords for all names together, by source. */
  guesses: 300,
  /** By user. Each makes a device, which has quotas of its own. */
  signIns: 10,
  /** Requests to the API, by device. After each call, every device of a user writes the vault and reads it. */
  requests: 1200,
  /** By device. */
  registrations: 60,
  /** Calls and key lookups, by device. A browser's call takes one of each. */
  calls: 60,
  /** TURN credentials, by device: for the calls that it makes and those that it answers. */
  grants: 30,
  /** Passes and TURN credentials, by source and link. A call takes one of each. */
  guests: 60,
  /** Web Push, by the caller's source and the device that is woken. */
  pushes: 10,
  /** The same, from all sources together. */
  allPushes: 30,
  /** Look-ups of domains that are not peers, by device; or by source, for another domain's request. */
  lookups: 60,
  /** By the domain that signed them. */
  signed: 1200,
  /** Requests of ordinary SIP domains, by source. */
  unsigned: 20,
  /** The same, from all sources together. */
  allUnsigned: 120,
};

export type Quota = keyof typeof QUOTAS;

/** Who asks: an address, or a device that has authenticated from one. */
export type Asker = string | { address: string; device: string };

/** The key of a count that one source has for one thing, such as a name or a link. */
export const bySource = (address: string, thing: string): string => `${networkOf(address)} ${thing}`;

/** A count is that of `key`, or else of the asker. Nothing is counted for an address that is spared. */
export interface Quotas {
  readonly spared: Spared;
  /** Counts one. False when it is one too many. */
  take(quota: Quota, asker: Asker, key?: string): Promise<boolean>;
  /** Whether there is room for one more. It counts nothing. */
  allows(quota: Quota, asker: Asker, key?: string): Promise<boolean>;
}

/** The counts of one quota, by key. */
export interface Limiter {
  take(key: string): Promise<boolean>;
  allows(key: string): Promise<boolean>;
}

export type CreateLimiter = (quota: string, rate: { points: number; duration: number }) => Limiter;

export const limiterOver = (counts: Pick<RateLimiterMemory, 'consume' | 'get'>): Limiter => ({
  take: (key) =>
    counts.consume(key).then(
      () => true,
      // The library rejects with its result when there is one too many.
      (error) => (error instanceof RateLimiterRes ? false : Promise.reject(error)),
    ),
  allows: async (key) => (await counts.get(key))?.remainingPoints !== 0,
});

const inMemory: CreateLimiter = (_, rate) => limiterOver(new RateLimiterMemory(rate));

/** Whom no rate applies to. */
export interface Exemptions {
  spareLoopback: boolean;
  exempt?: string[];
}

/** Every request asks, even one that is shed, so IPv4 is not parsed: it has only one form. */
const canonical = (address: string) =>
  address.includes(':') ? ipaddr.process(withoutZone(address)).toString() : address;

export function sparing({ spareLoopback, exempt = [] }: Exemptions): Spared {
  const exempted = new Set(exempt.map(canonical));
  return (source) => {
    const address = canonical(source);
    // RFC 1122 section 3.2.1.3, and RFC 4291 section 2.5.3.
    return (spareLoopback && (address.startsWith('127.') || address === '::1')) || exempted.has(address);
  };
}

export function createQuotas(exemptions: Exemptions, createLimiter = inMemory): Quotas {
  const limiters = Object.fromEntries(
    Object.entries(QUOTAS).map(([quota, points]) => [
      quota,
      createLimiter(quota, { points, duration: QUOTA_SECONDS }),
    ]),
  ) as Record<Quota, Limiter>;
  const spared = sparing(exemptions);
  const ask = (question: keyof Limiter) => async (quota: Quota, asker: Asker, key?: string) => {
    const [address, own] =
      typeof asker === 'string' ? [asker, networkOf(asker)] : [asker.address, asker.device];
    return spared(address) || limiters[quota][question](key ?? own);
  };
  return { spared, take: ask('take'), allows: ask('allows') };
}
