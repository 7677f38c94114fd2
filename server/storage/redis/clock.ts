/** The nodes of a cluster date what they tell each other. Each compares its clock with the one they all can read. */
import type { Redis } from 'ioredis';
import { now } from '../../base/clock.ts';
import type { Log } from '../../base/log.ts';

const WARNING_SECONDS = 10;
const CHECK_MS = 600_000;

/** Gives the function that stops it. */
export function watchRedisClock(client: Redis, log: Log): () => void {
  async function check(): Promise<void> {
    // A Redis that is down is reported by itself.
    const [date] = await client.time().catch(() => []);
    const ahead = now() - Number(date);
    if (date === undefined || Math.abs(ahead) < WARNING_SECONDS) return;
    log.warn(
      `This machine's clock is ${Math.abs(ahead)} s ${ahead > 0 ? 'ahead of' : 'behind'} that of Redis. ` +
        'The nodes of a domain must agree on the time, so set the clock that is wrong.',
    );
  }
  void check();
  const timer = setInterval(check, CHECK_MS).unref();
  return () => clearInterval(timer);
}
