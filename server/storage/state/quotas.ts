import ipaddr from 'ipaddr.js';
import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import { ENTRY_LIMITS, RATE_LIMITS } from '../../../shared/base/limits.ts';
import { entryPrefixOf } from '../../base/network/channel-sources.ts';
import { type IsExempt, networkOf, withoutZone } from '../../base/network/sources.ts';

export const QUOTA_SECONDS = 60;

/** Many people share one address. So a request that is authenticated counts against its device, and not its address. */
export type Quota = keyof typeof RATE_LIMITS;

/** Who asks: an address, or a device that has authenticated from one. */
export type Asker = string | { address: string; device: string };

/** The key of a count that one source has for one thing, such as a name or a link. */
export const bySource = (address: string, thing: string): string => `${networkOf(address)} ${thing}`;

/** A count is that of `key`, or else of the asker. Nothing is counted for an exempt address. */
export interface Quotas {
  readonly isExempt: IsExempt;
  /** Counts one. False when it is one too many. */
  take(quota: Quota, asker: Asker, key?: string): Promise<boolean>;
  /** Whether there is room for one more. It counts nothing. */
  allows(quota: Quota, asker: Asker, key?: string): Promise<boolean>;
  /** Takes one count back. */
  refund(quota: Quota, asker: Asker, key?: string): Promise<unknown>;
}

/** The counts of one quota, by key. */
export interface Limiter {
  take(key: string): Promise<boolean>;
  allows(key: string): Promise<boolean>;
  refund(key: string): Promise<boolean>;
  /** Leaves no room for this many seconds from now. */
  block(key: string, seconds: number): Promise<unknown>;
}

export type CreateLimiter = (quota: string, rate: { points: number; duration: number }) => Limiter;

export const limiterOver = (
  counts: Pick<RateLimiterMemory, 'consume' | 'get' | 'block' | 'reward'>,
): Limiter => ({
  take: (key) =>
    counts.consume(key).then(
      () => true,
      // The library rejects with its result when there is one too many.
      (error) => (error instanceof RateLimiterRes ? false : Promise.reject(error)),
    ),
  allows: async (key) => (await counts.get(key))?.remainingPoints !== 0,
  refund: async (key) => Boolean((await counts.get(key))?.consumedPoints && (await counts.reward(key))),
  block: (key, seconds) => counts.block(key, seconds),
});

export const inMemory: CreateLimiter = (_, rate) => limiterOver(new RateLimiterMemory(rate));

/** Whom no rate applies to. */
export interface Exemptions {
  exemptLoopback: boolean;
  exempt?: string[];
}

/** Every request asks, even one that is shed, so IPv4 is not parsed: it has only one form. */
const canonical = (address: string) =>
  address.includes(':') ? ipaddr.process(withoutZone(address)).toString() : address;

export function exemptionsOf({ exemptLoopback, exempt = [] }: Exemptions): IsExempt {
  const exempted = new Set(exempt.map(canonical));
  return (source) => {
    const address = canonical(source);
    // RFC 1122 section 3.2.1.3, and RFC 4291 section 2.5.3.
    return (exemptLoopback && (address.startsWith('127.') || address === '::1')) || exempted.has(address);
  };
}

export function createQuotas(exemptions: Exemptions, createLimiter = inMemory): Quotas {
  const limitersOf = (prefix: string, sources: number) =>
    Object.fromEntries(
      Object.entries(RATE_LIMITS).map(([quota, points]) => [
        quota,
        createLimiter(prefix + quota, { points: sources * points, duration: QUOTA_SECONDS }),
      ]),
    ) as Record<Quota, Limiter>;
  const [limiters, ofEntries] = [limitersOf('', 1), limitersOf('entry-', ENTRY_LIMITS.sources)];
  const isExempt = exemptionsOf(exemptions);
  const ask =
    (question: 'take' | 'allows' | 'refund') => async (quota: Quota, asker: Asker, key?: string) => {
      const [address, own] =
        typeof asker === 'string' ? [asker, networkOf(asker)] : [asker.address, asker.device];
      const counted = key ?? own;
      if (isExempt(address)) return true;
      if (!(await limiters[quota][question](counted))) return false;
      // What counts against a channel as a source counts against its entry too.
      const entry = entryPrefixOf(address);
      // But not for one link, or a few sources could use that up for all its guests.
      const isOfLink = quota === 'guests' || quota === 'messages';
      if (!entry || isOfLink || !counted.startsWith(networkOf(address))) return true;
      return ofEntries[quota][question](counted.replace(networkOf(address), entry));
    };
  return { isExempt, take: ask('take'), allows: ask('allows'), refund: ask('refund') };
}
