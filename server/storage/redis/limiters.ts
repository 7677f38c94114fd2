import { RateLimiterRedis } from 'rate-limiter-flexible';
import { type CreateLimiter, limiterOver } from '../state/quotas.ts';
import type { RedisSession } from './session.ts';

/** Counts that all nodes share, under names that show no address, device or domain. */
export const sharedLimiters =
  (session: RedisSession): CreateLimiter =>
  (quota, rate) => {
    const limiter = limiterOver(
      new RateLimiterRedis({ ...rate, storeClient: session.client, keyPrefix: '' }),
    );
    const keyOf = (key: string) => session.key('count', session.cipher.blind(`count-${quota}`, key));
    return {
      take: (key) => session.run(() => limiter.take(keyOf(key))),
      allows: (key) => session.run(() => limiter.allows(keyOf(key))),
      refund: (key) => session.run(() => limiter.refund(keyOf(key))),
      block: (key, seconds) => session.run(() => limiter.block(keyOf(key), seconds)),
    };
  };
