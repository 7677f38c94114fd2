import { monotonicMs } from './clock.ts';

/** Does some work when asked: `burst` times without delay, and then once in each interval for all who asked in it. */
export class Throttle {
  readonly #burst: number;
  readonly #intervalMs: number;
  readonly #work: () => Promise<void>;
  /** When the whole burst is allowed again. */
  #restedAt = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `work` must not reject. */
  constructor(burst: number, intervalMs: number, work: () => Promise<void>) {
    this.#burst = burst;
    this.#intervalMs = intervalMs;
    this.#work = work;
  }

  get isWaiting(): boolean {
    return this.#timer !== undefined;
  }

  /** Resolves when the work is done, or has been put off. */
  async ask(): Promise<void> {
    if (this.isWaiting) return;
    const now = monotonicMs();
    this.#restedAt = Math.max(this.#restedAt, now) + this.#intervalMs;
    const delay = this.#restedAt - now - this.#burst * this.#intervalMs;
    if (delay <= 0) return this.#work();
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      void this.#work();
    }, delay);
  }

  stop(): void {
    clearTimeout(this.#timer);
  }
}
