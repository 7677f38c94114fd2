import { hash, randomBytes } from 'node:crypto';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { dateOf, momentOf, monotonic, now } from '../../base/clock.ts';
import { OverloadError } from '../../base/errors.ts';

const SWEEP_SECONDS = 15;

/** What may be used once: Digest nonces, targets, tickets and origin signatures. */
export interface ReplayMemory {
  /** What was spent before this time is not remembered. */
  readonly since: number;
  /** A secret that lasts exactly as long as the memory, so that what it signs cannot outlive it. */
  readonly key: Buffer;
  /** True for exactly one caller, until `expires`. */
  spend(value: string, expires: number): Promise<boolean>;
}

/** It is never written to disk, where it would be a record of when calls were made. */
export function createReplayMemory(capacity = CALL_LIMITS.spentValues): ReplayMemory {
  /** Each entry ends at a date and at a moment, so that setting the clock forward and back forgets nothing. */
  const spent = new Map<string, [date: number, moment: number]>();
  // An earlier process may have served for part of the second in which this one began.
  const since = Math.max(now(), Math.floor(Date.now() / 1000 - process.uptime()) + 1);
  const firstSetting = dateOf(0);
  let sweptAt = monotonic();

  function sweep(): void {
    sweptAt = monotonic();
    const time = now();
    for (const [key, [date, moment]] of spent) if (date <= time && moment <= sweptAt) spent.delete(key);
  }

  return {
    // It moves with the clock, or a server that began with a fast one would refuse every call once that is set right.
    get since() {
      return since + Math.round(dateOf(0) - firstSetting);
    },
    key: randomBytes(32),
    async spend(value, expires) {
      if (monotonic() >= sweptAt + SWEEP_SECONDS) sweep();
      // A hash is short, and does not keep alive the message that the value was cut from.
      const key = hash('sha256', value, 'base64');
      if (expires <= now() || spent.has(key)) return false;
      if (spent.size >= capacity) throw new OverloadError('The replay memory is full');
      spent.set(key, [expires, momentOf(expires)]);
      return true;
    },
  };
}
