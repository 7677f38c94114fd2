import type { Holdings } from '../../../shared/links/api.ts';
import { pause } from '../../base/waiting.ts';

const INTERVAL_MS = 2000;

/**
 * Lets calls that ring close together share one request for the account's lines. Strangers decide how often the phone
 * rings, and must not use up the device's quota of requests. No caller gets an answer that is older than its question.
 */
export function sharedHoldings(fetchHoldings: () => Promise<Holdings>): () => Promise<Holdings> {
  let next: Promise<Holdings> | undefined;
  let interval = Promise.resolve();
  return () => {
    next ??= interval.then(() => {
      next = undefined;
      interval = pause(INTERVAL_MS);
      return fetchHoldings();
    });
    return next;
  };
}
