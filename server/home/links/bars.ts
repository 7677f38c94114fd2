import { createHmac } from 'node:crypto';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { lock, unlock } from '../../../shared/links/box.ts';
import { now } from '../../base/clock.ts';
import { HttpError } from '../../base/errors.ts';
import { networkOf } from '../../base/network/sources.ts';
import type { CreateLimiter, Limiter } from '../../storage/state/quotas.ts';
import type { ReplayMemory } from '../../storage/state/replay.ts';

/** A member can bar a caller during the longest call, and for a while after it. */
const TOKEN_SECONDS = (CALL_LIMITS.queueWaitMs + CALL_LIMITS.callMs) / 1000 + CALL_LIMITS.barSeconds;

interface Parts {
  /** Its key goes when the memory does, so nothing can be matched with an address later. */
  memory: Pick<ReplayMemory, 'key' | 'spend'>;
  createLimiter: CreateLimiter;
  /** Whether all guests may come from this address, as from a proxy that hides theirs. */
  isShared(address: string): boolean;
}

/**
 * The sources that a line has sent to the back of its queue. Each is a keyed hash in memory, for an hour. A member's
 * browser gets that hash encrypted, anew for each call, so it can tell neither the address nor who has called before.
 */
export class Bars {
  readonly #parts: Parts;
  readonly #barred: Limiter;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#barred = parts.createLimiter('bars', { points: 1, duration: CALL_LIMITS.barSeconds });
  }

  /** Gives nothing for a source that cannot be barred. */
  async tokenFor(line: string, address: string): Promise<string | undefined> {
    if (this.#parts.isShared(address)) return undefined;
    return lock(purposeOf(line), this.#key, `${this.#hashOf(line, address)} ${now() + TOKEN_SECONDS}`, 1);
  }

  /** One call gives one hour, however many members ask, and however often. */
  async bar(line: string, token: string): Promise<void> {
    const opened = await unlock(purposeOf(line), this.#key, token).catch(() => '');
    const [hash = '', expires = 0] = opened.split(' ');
    if (Number(expires) <= now()) throw new HttpError('outdated');
    if (await this.#parts.memory.spend(`bar ${opened}`, Number(expires)))
      await this.#barred.block(hash, CALL_LIMITS.barSeconds);
  }

  async has(line: string, address: string): Promise<boolean> {
    return !(await this.#barred.allows(this.#hashOf(line, address)));
  }

  get #key() {
    return new Uint8Array(createHmac('sha256', this.#parts.memory.key).update('sotto bars v1').digest());
  }

  #hashOf(line: string, address: string): string {
    const hash = createHmac('sha256', this.#key).update(`${line} ${networkOf(address)}`);
    return hash.digest().toString('base64url', 0, 16);
  }
}

const purposeOf = (line: string) => `sotto bar v1 ${line}`;
