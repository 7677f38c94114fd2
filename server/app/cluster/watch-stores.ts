import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import type { Log } from '../../base/log.ts';
import type { RedisSession } from '../../storage/redis/session.ts';
import type { Database } from '../../storage/sql/schema.ts';

const PROBE_MS = 500;

/** Knows at all times which stores work, so that `/healthz` waits for none of them, and logs each change. */
export function watchStores(db: Database, redis: RedisSession, log: Log) {
  const closed = new AbortController();
  let postgresFault: Error | undefined;
  const outages = () => [...(postgresFault ? ['postgres'] : []), ...(redis.ready ? [] : ['redis'])];

  async function watch(): Promise<void> {
    let known = '';
    // It rejects only to say that this is closed.
    while (await sleep(PROBE_MS, true, { signal: closed.signal }).catch(() => false)) {
      postgresFault = await sql`select 1`.execute(db).then(
        () => undefined,
        (error) => error,
      );
      const stores = outages();
      if (stores.join() === known || closed.signal.aborted) continue;
      known = stores.join();
      if (known) log.error({ stores }, 'A store cannot be used, so new calls are refused');
      else log.info('The stores work again');
    }
  }
  void watch();

  return { outages, close: () => closed.abort() };
}
