import type { DeviceCredentials } from '../../shared/api/home.ts';
import { tagOf } from '../base/device-tag.ts';
import { aborted } from '../base/waiting.ts';
import { activeTabLock } from '../base/worker-names.ts';

const callLock = (device: DeviceCredentials) => `sotto call ${tagOf(device)}`;

/** Until `ended` aborts, this tab stays the active one even if another opens. */
export function stayActiveTab(account: DeviceCredentials, ended: AbortSignal): void {
  void navigator.locks.request(callLock(account), { mode: 'shared' }, () => aborted(ended));
}

/**
 * Of an account's tabs in one browser, only the active tab registers. That tab holds a Web Lock. So another
 * becomes active when it closes or crashes, and can take the lock from it when it is frozen.
 */
export class ActiveTabLock {
  readonly #account: DeviceCredentials;
  readonly #closed: AbortSignal;
  #wanted = new AbortController();
  #isFirst = true;

  /** The lock is released when `closed` aborts. */
  constructor(account: DeviceCredentials, closed: AbortSignal) {
    this.#account = account;
    this.#closed = closed;
  }

  /**
   * A tab that has just opened in front takes the lock, unless another tab is in a call. Otherwise it waits for
   * its turn, or for `takeOver`. The signal aborts when the lock is lost again.
   */
  async take(onWait: () => void): Promise<AbortSignal> {
    const atOnce = this.#isFirst && !document.hidden && !(await this.#isInCall());
    this.#isFirst = false;
    if (atOnce) return this.#request({ steal: true });
    this.#wanted = new AbortController();
    onWait();
    const signal = AbortSignal.any([this.#wanted.signal, this.#closed]);
    return this.#request({ signal }).catch(() => this.#request({ steal: true }));
  }

  takeOver(): void {
    this.#wanted.abort();
  }

  #isInCall(): Promise<boolean> {
    return navigator.locks.request(callLock(this.#account), { ifAvailable: true }, (lock) => !lock);
  }

  async #request(options: LockOptions): Promise<AbortSignal> {
    if (this.#closed.aborted) return this.#closed;
    const lost = new AbortController();
    return new Promise((resolve, reject) => {
      const hold = () => {
        resolve(AbortSignal.any([lost.signal, this.#closed]));
        return aborted(this.#closed);
      };
      // It also rejects, later, when another tab takes the lock.
      navigator.locks
        .request(activeTabLock(tagOf(this.#account)), options, hold)
        .catch(reject)
        .finally(() => lost.abort());
    });
  }
}
