import { pause } from './waiting.ts';

const INTERVAL_MS = 2000;

/**
 * Lets calls that ring close together share one request. Strangers decide how often the phone
 * rings, and must not use up the device's quota of requests. No caller gets an answer that is older than its question.
 */
export function sharedRequest<T>(ask: () => Promise<T>): () => Promise<T> {
  let next: Promise<T> | undefined;
  let interval = Promise.resolve();
  return () => {
    next ??= interval.then(() => {
      next = undefined;
      interval = pause(INTERVAL_MS);
      return ask();
    });
    return next;
  };
}
