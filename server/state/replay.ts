import { hash, randomBytes } from 'node:crypto';
import { now } from '../clock.ts';
import { OverloadError } from '../errors.ts';

const MAX_ENTRIES = 2_000_000;
const SWEEP_SECONDS = 15;

/** What may be used once: Digest nonces, targets, tickets and origin signatures. */
export interface ReplayMemory {
  /** What was spent before this time is not remembered. */
  readonly since: number;
  /** A secret that lasts exactly as long as the memory, so that what it signs cannot outlive it. */
  readonly key: Buffer;
  /** Whether the memory can be lost while the service runs on. Then every older target is refused. */
  readonly strict: boolean;
  /** True for exactly one caller, until `expires`. */
  spend(value: string, expires: number): Promise<boolean>;
}

/** It is never written to disk, where it would be a record of when calls were made. */
export function createReplayMemory(capacity = MAX_ENTRIES): ReplayMemory {
  const spent = new Map<string, number>();
  let sweptAt = now();
  return {
    since: sweptAt,
    key: randomBytes(32),
    strict: false,
    async spend(value, expires) {
      const time = now();
      if (time >= sweptAt + SWEEP_SECONDS) {
        for (const [key, until] of spent) if (until <= time) spent.delete(key);
        sweptAt = time;
      }
      // A hash is short, and does not keep alive the message that the value was cut from.
      const key = hash('sha256', value, 'base64');
      if (expires <= time || spent.has(key)) return false;
      if (spent.size >= capacity) throw new OverloadError('The replay memory is full');
      spent.set(key, expires);
      return true;
    },
  };
}
