import { T1, TIMER_RESOLUTION_MS, TRANSACTION_TIMEOUT } from './timing.ts';

/** All deadlines of one edge, in slots of `timerResolutionMs`. It has no clock: its owner calls `run`. */
export class Timers {
  readonly now: () => number;
  readonly #onBug: (error: unknown) => void;
  readonly #slots = new Map<number, Set<Timer>>();
  #lastRun: number;

  constructor(now: () => number, onBug: (error: unknown) => void) {
    this.now = now;
    this.#onBug = onBug;
    this.#lastRun = Math.floor(now() / TIMER_RESOLUTION_MS);
  }

  /** How many timers are set. */
  get size(): number {
    let size = 0;
    for (const slot of this.#slots.values()) size += slot.size;
    return size;
  }

  /** Fires what is due, earliest first. */
  run(): void {
    const current = Math.floor(this.now() / TIMER_RESOLUTION_MS);
    while (this.#lastRun < current) {
      for (const timer of this.#slots.get(++this.#lastRun) ?? []) {
        try {
          timer.fire();
        } catch (error) {
          this.#onBug(error);
        }
      }
    }
  }

  add(timer: Timer, ms: number): number {
    const due = Math.max(this.#lastRun + 1, Math.ceil((this.now() + ms) / TIMER_RESOLUTION_MS));
    const slot = this.#slots.get(due);
    if (slot) slot.add(timer);
    else this.#slots.set(due, new Set([timer]));
    return due;
  }

  remove(timer: Timer, due: number): void {
    const slot = this.#slots.get(due);
    if (slot?.delete(timer) && slot.size === 0) this.#slots.delete(due);
  }
}

/** The next deadline of one state machine. Setting it replaces what was set before. */
export class Timer {
  readonly #timers: Timers;
  #due = 0;
  #action: (() => void) | undefined;

  constructor(timers: Timers) {
    this.#timers = timers;
  }

  after(ms: number, action: () => void): void {
    this.clear();
    this.#action = action;
    this.#due = this.#timers.add(this, ms);
  }

  /** RFC 3261 §17: calls `resend` after T1, then after each gap that `next` gives, and `giveUp` at `ms`. */
  retransmit(
    resend: () => void,
    next: (gap: number) => number,
    giveUp: () => void,
    ms = TRANSACTION_TIMEOUT,
  ): void {
    const deadline = this.#timers.now() + ms;
    const wait = (gap: number): void => {
      const left = deadline - this.#timers.now();
      if (gap >= left) {
        this.after(left, giveUp);
        return;
      }
      this.after(gap, () => {
        wait(next(gap));
        resend();
      });
    };
    wait(T1);
  }

  clear(): void {
    if (this.#action) this.#timers.remove(this, this.#due);
    this.#action = undefined;
  }

  fire(): void {
    const action = this.#action;
    this.clear();
    action?.();
  }
}
