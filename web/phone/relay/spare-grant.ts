import type { RelayGrant } from '../../../shared/api/home.ts';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { pause } from '../../base/waiting.ts';

/** Setting up the call comes first. */
const FIRST_MS = 500;
/** The connections to the home may have died with the path. The next grant is not needed for twice as long. */
const AFTER_USE_MS = CLIENT_LIMITS.handOffMs / 2;

/** Keeps an unused grant during a call, so that a new path need not wait for a new connection to the home. */
export class SpareGrant {
  #grant: RelayGrant | undefined;
  #taken = new AbortController();

  constructor(ask: () => Promise<RelayGrant>, ended: AbortSignal) {
    void this.#keep(ask, ended);
  }

  /** Each is given once, because a credential is good for only a few allocations. */
  take(): RelayGrant | undefined {
    const grant = this.#grant;
    this.#grant = undefined;
    this.#taken.abort();
    return grant;
  }

  async #keep(ask: () => Promise<RelayGrant>, ended: AbortSignal): Promise<void> {
    await pause(FIRST_MS, ended);
    while (!ended.aborted) {
      this.#taken = new AbortController();
      this.#grant = await ask().catch(() => undefined);
      await pause(CLIENT_LIMITS.spareGrantMs, this.#taken.signal, ended);
      if (this.#taken.signal.aborted) await pause(AFTER_USE_MS, ended);
    }
  }
}
