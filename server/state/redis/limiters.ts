import { RateLimiterRedis } from 'rate-limiter-flexible';
import { type CreateLimiter, consume } from '../quotas.ts';
import type { RedisSession } from './session.ts';

/** Counts that all nodes share, under names that show no address, device or domain. */
export const sharedLimiters =
  (session: RedisSession): CreateLimiter =>
  (quota, rate) => {
    const limiter = new RateLimiterRedis({ ...rate, storeClient: session.client, keyPrefix: '' });
    const keyOf = (key: string) => session.key('count', session.cloak.blind(`count-${quota}`, key));
    return {
      take: (key) => session.run(() => consume(limiter, keyOf(key))),
      refund: (key) => session.run(() => limiter.reward(keyOf(key))),
    };
  };
