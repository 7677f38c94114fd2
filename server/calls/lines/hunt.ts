import { CALL_LIMITS } from '../../../shared/base/limits.ts';

export type HuntAction =
  /** To the caller. */
  | { type: 'ring' }
  | { type: 'wait'; ahead: number }
  | { type: 'refuse'; status: number }
  /** To all the devices of one member. */
  | { type: 'offer' | 'connect' | 'withdraw' | 'hangUp'; member: string };

/** The line as it is now. A link that no longer works has nobody on duty. */
export interface LineStatus {
  onDuty: string[];
  /** The callers who came earlier and have no answer yet. Missing when the queue has no room. */
  ahead: number | undefined;
}

/** RFC 3261 section 13.3.1.1: a request that waits needs a provisional response every minute. */
const REMINDER_MS = 50_000;

const TIMEOUT = 408;
const UNAVAILABLE = 480;
export const BUSY_HERE = 486;
export const BUSY_EVERYWHERE = 600;
const DECLINE = 603;

/** How long a member is left alone after each answer. */
const RESTS_MS: Record<number, number> = { [BUSY_EVERYWHERE]: 2000, [TIMEOUT]: 60_000, [DECLINE]: Infinity };
const OTHER_REST_MS = 10_000;

type Attempt = { state: 'offered' | 'ringing' | 'withdrawn' } | { state: 'busy' | 'passed'; until: number };

/**
 * One call to a shared line, as a pure state machine. Only the first caller in the queue is offered to
 * anyone. They wait for as long as a member is in a call, who is asked again and again, so no node needs
 * to know of the calls on another. The caller gets one outcome, and never learns who or how many refused.
 */
export class Hunt {
  readonly #attempts = new Map<string, Attempt>();
  readonly #deadline: number;
  #told: { news: string; at: number } | undefined;
  #rang = false;
  #settled = false;

  constructor(now: number) {
    this.#deadline = now + CALL_LIMITS.queueWaitMs;
  }

  look({ onDuty, ahead }: LineStatus, now: number): HuntAction[] {
    if (this.#settled) return [];
    if (onDuty.length === 0) return this.#settle({ type: 'refuse', status: UNAVAILABLE });
    if (ahead === undefined) return this.#settle({ type: 'refuse', status: BUSY_HERE });
    if (now >= this.#deadline) return this.#settle({ type: 'refuse', status: TIMEOUT });

    const wanted = ahead === 0 ? onDuty : [];
    const actions = this.#withdraw((member) => !wanted.includes(member));
    if (ahead > 0) return [...actions, ...this.#tell({ type: 'wait', ahead }, now)];
    for (const member of wanted) {
      const last = this.#attempts.get(member);
      if (last && !('until' in last && last.until <= now)) continue;
      this.#attempts.set(member, { state: 'offered' });
      actions.push({ type: 'offer', member });
    }
    return [...actions, ...this.#review(now)];
  }

  ringing(member: string, now: number): HuntAction[] {
    if (this.#settled || this.#attempts.get(member)?.state !== 'offered') return [];
    this.#attempts.set(member, { state: 'ringing' });
    this.#rang = true;
    return this.#review(now);
  }

  /** Every offer ends in this or in `answered`, also one that was withdrawn. */
  failed(member: string, status: number, now: number): HuntAction[] {
    if (this.#settled || this.#forgetWithdrawn(member)) return [];
    const until = now + (RESTS_MS[status] ?? OTHER_REST_MS);
    this.#attempts.set(member, { state: status === BUSY_EVERYWHERE ? 'busy' : 'passed', until });
    return this.#review(now);
  }

  answered(member: string): HuntAction[] {
    if (this.#settled || this.#forgetWithdrawn(member)) return [{ type: 'hangUp', member }];
    this.#attempts.delete(member);
    return this.#settle({ type: 'connect', member });
  }

  /** The engine has already answered the caller. */
  cancelled(): HuntAction[] {
    return this.#settled ? [] : this.#settle();
  }

  #review(now: number): HuntAction[] {
    const states = new Set([...this.#attempts.values()].map(({ state }) => state));
    if (states.has('ringing')) return this.#tell({ type: 'ring' }, now);
    // Until all have replied, it is not known whether the caller must wait.
    if (states.has('offered') && !this.#told) return [];
    if (states.has('offered') || states.has('busy')) return this.#tell({ type: 'wait', ahead: 0 }, now);
    return this.#settle({ type: 'refuse', status: this.#rang ? TIMEOUT : UNAVAILABLE });
  }

  #tell(action: HuntAction, now: number): HuntAction[] {
    const news = JSON.stringify(action);
    if (this.#told?.news === news && now < this.#told.at + REMINDER_MS) return [];
    this.#told = { news, at: now };
    return [action];
  }

  #withdraw(unwanted: (member: string) => boolean): HuntAction[] {
    const actions: HuntAction[] = [];
    for (const [member, { state }] of this.#attempts) {
      if (!unwanted(member)) continue;
      if (state === 'busy') this.#attempts.delete(member);
      if (state !== 'offered' && state !== 'ringing') continue;
      this.#attempts.set(member, { state: 'withdrawn' });
      actions.push({ type: 'withdraw', member });
    }
    return actions;
  }

  #forgetWithdrawn(member: string): boolean {
    return this.#attempts.get(member)?.state === 'withdrawn' && this.#attempts.delete(member);
  }

  #settle(...outcome: HuntAction[]): HuntAction[] {
    this.#settled = true;
    return [...outcome, ...this.#withdraw(() => true)];
  }
}
