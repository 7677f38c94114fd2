export type ForkAction =
  /** To the caller. */
  | { type: 'ring' }
  | { type: 'refuse'; status: number }
  /** To one branch. */
  | { type: 'connect' | 'cancel' | 'hangUp'; branch: number };

export const TIMEOUT = 408;
const UNAVAILABLE = 480;

/**
 * Ringing several devices at once (RFC 3261 section 16.7), as a pure state machine. The caller gets one
 * outcome, and every branch but the one that is connected is ended.
 */
export class Fork {
  readonly #pending: Set<number>;
  #settled = false;
  #rang = false;
  #bestFailure = UNAVAILABLE;

  constructor(branches: number) {
    this.#pending = new Set(Array.from({ length: branches }, (_, branch) => branch));
  }

  get rang(): boolean {
    return this.#rang;
  }

  /** The caller is told only once. Otherwise they could count the callee's devices. */
  ringing(): ForkAction[] {
    if (this.#settled || this.#rang) return [];
    this.#rang = true;
    return [{ type: 'ring' }];
  }

  answered(branch: number): ForkAction[] {
    this.#pending.delete(branch);
    return this.#settled ? [{ type: 'hangUp', branch }] : this.#settle({ type: 'connect', branch });
  }

  /** A 6xx is the person's answer, and ends the call. Any other status ends only that branch. */
  failed(branch: number, status: number): ForkAction[] {
    this.#pending.delete(branch);
    if (status >= 600) return this.#settle({ type: 'refuse', status });
    if (this.#bestFailure === UNAVAILABLE) this.#bestFailure = status;
    return this.#pending.size === 0 ? this.#settle({ type: 'refuse', status: this.#bestFailure }) : [];
  }

  timedOut(): ForkAction[] {
    return this.#settle({ type: 'refuse', status: TIMEOUT });
  }

  /** The engine has already answered the caller. */
  cancelled(): ForkAction[] {
    return this.#settle();
  }

  #settle(...outcome: ForkAction[]): ForkAction[] {
    if (this.#settled) return [];
    this.#settled = true;
    return [...outcome, ...[...this.#pending].map((branch) => ({ type: 'cancel' as const, branch }))];
  }
}
