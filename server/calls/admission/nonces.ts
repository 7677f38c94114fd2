import { createHmac, randomUUID } from 'node:crypto';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { now } from '../../base/clock.ts';
import { sameSecret } from '../../base/hashes.ts';
import type { ReplayMemory } from '../../storage/state/replay.ts';

/**
 * Digest nonces that cost no memory until they are used. Their key is the replay memory's, so they work on every
 * node that shares it, and die with it. Each is good from one address only, so a forged UDP source cannot be
 * registered.
 */
export class Nonces {
  readonly #replay: ReplayMemory;

  constructor(replay: ReplayMemory) {
    this.#replay = replay;
  }

  issue(source: string): string {
    const content = `${now() + CALL_LIMITS.nonceSeconds}.${randomUUID().slice(-12)}`;
    return `${content}.${this.#mac(content, source)}`;
  }

  /** When a nonce expires, if it is ours and has not yet. */
  expiryOf(nonce: string, source: string): number | undefined {
    const cut = nonce.lastIndexOf('.');
    const expires = Number.parseInt(nonce, 10);
    return expires > now() && sameSecret(nonce.slice(cut + 1), this.#mac(nonce.slice(0, cut), source))
      ? expires
      : undefined;
  }

  #mac(content: string, source: string): string {
    return createHmac('sha256', this.#replay.key)
      .update(`${content} ${source}`)
      .digest()
      .toString('base64url', 0, 16);
  }
}
