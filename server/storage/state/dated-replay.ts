/** What says when it was made, and may be used once: targets and origin signatures. */
import { now } from '../../base/clock.ts';
import { sha256 } from '../../base/hashes.ts';
import type { Database } from '../sql/schema.ts';
import type { ReplayMemory } from './replay.ts';

/** A stored expiry is rounded up to this, so that it does not say when its call was made. */
const ROUND_SECONDS = 600;

export interface Dated {
  /** By its maker's clock. */
  made: number;
  expires: number;
}

/**
 * A restart empties the replay memory, so whatever was made before that is refused. A maker whose clock is fast
 * dates a value in the future, and after a restart it would look new. The hash of such a value is therefore stored.
 */
export class DatedReplayMemory {
  readonly #replay: ReplayMemory;
  readonly #db: Database;
  #stored: { key: Buffer; hashes: Set<string> } | undefined;

  constructor(replay: ReplayMemory, db: Database) {
    this.#replay = replay;
    this.#db = db;
  }

  /** True for exactly one caller, across restarts too. */
  async spend(value: string, { made, expires }: Dated): Promise<boolean> {
    const { since, key } = this.#replay;
    if (made < since) return false;
    const isPostdated = made > now();
    // Once for each life of the memory, which has what was stored since then.
    if (!this.#stored?.key.equals(key)) this.#stored = { key, hashes: await this.#load() };
    const { hashes } = this.#stored;
    if (hashes.size > 0 && hashes.has(sha256(value))) return false;
    if (!(await this.#replay.spend(value, expires))) return false;
    if (isPostdated) await this.#store(value, expires);
    return true;
  }

  async #load(): Promise<Set<string>> {
    const rows = await this.#db.selectFrom('postdated').select('hash').execute();
    return new Set(rows.map(({ hash }) => hash));
  }

  async #store(value: string, expires: number): Promise<void> {
    await this.#db
      .insertInto('postdated')
      .values({ hash: sha256(value), expires: Math.ceil(expires / ROUND_SECONDS) * ROUND_SECONDS })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}

export async function forgetExpiredPostdated(db: Database, date: number): Promise<void> {
  await db.deleteFrom('postdated').where('expires', '<', date).execute();
}
