import { CALL_LIMITS } from '../../../shared/base/limits.ts';

export type HuntAction =
  /** To the caller. */
  | { type: 'ring' }
  | { type: 'wait'; ahead: number }
  | { type: 'refuse'; status: number }
  /** To all the devices of one member. */
  | { type: 'offer' | 'connect' | 'withdraw' | 'hangUp'; member: string };

/** The line as it is now. */
export interface Look {
  /** Those on duty who can be rung. */
  members: string[];
  /** For each caller who is served earlier, the members whom they have passed. */
  ahead: string[][];
}

/** RFC 3261 section 13.3.1.1: a request that waits needs a provisional response every minute. */
const REMINDER_MS = 50_000;

const TIMEOUT = 408;
export const UNAVAILABLE = 480;
export const BUSY_HERE = 486;
export const BUSY_EVERYWHERE = 600;
const DECLINE = 603;

/** How long a member is left alone after each answer. */
const RESTS_MS: Record<number, number> = { [BUSY_EVERYWHERE]: 2000, [TIMEOUT]: 60_000, [DECLINE]: Infinity };
const OTHER_REST_MS = 10_000;
const SECOND_TRY_MS = 1000;
/** Stands for the members whom the callers ahead still wait for. */
const UNKNOWN_MEMBER = '';

type Attempt =
  | { state: 'offered' | 'ringing' | 'withdrawn' }
  /** A `failed` one neither rang nor was busy. Its page may just have closed, so it is tried once more. */
  | { state: 'busy' | 'failed' | 'passed'; until: number };

/**
 * One call to a shared line, as a pure state machine. It is offered to each member whom all the callers ahead have
 * passed, because that member declined them or did not answer. It waits for as long as any other member is on duty. A
 * member in a call is asked again and again, so no node needs to know of the calls on another. The caller gets one
 * outcome, and never learns who or how many refused.
 */
export class Hunt {
  readonly #attempts = new Map<string, Attempt>();
  readonly #passed = new Set<string>();
  readonly #failedOnce = new Set<string>();
  /** When each member could last be rung. */
  readonly #seen = new Map<string, number>();
  readonly #deadline: number;
  #ahead = 0;
  #told: { news: string; at: number } | undefined;
  #rang = false;
  #settled = false;

  constructor(now: number) {
    this.#deadline = now + CALL_LIMITS.queueWaitMs;
  }

  /** Nobody is taken off this list, or two callers would take a member from each other in turn. */
  get passed(): string[] {
    return [...this.#passed];
  }

  look({ members, ahead }: Look, now: number): HuntAction[] {
    if (this.#settled) return [];
    if (now >= this.#deadline) return this.refuse(TIMEOUT);
    this.#ahead = ahead.length;
    for (const member of members) this.#seen.set(member, now);
    if (this.#seen.size === 0 && ahead.length > 0) this.#seen.set(UNKNOWN_MEMBER, now);
    for (const member of this.#failedOnce) if (!members.includes(member)) this.#failedOnce.delete(member);

    const wanted = members.filter((member) => ahead.every((passed) => passed.includes(member)));
    const actions = this.#withdraw((member) => !wanted.includes(member));
    for (const member of wanted) {
      const last = this.#attempts.get(member);
      if (last && !('until' in last && last.until <= now)) continue;
      this.#attempts.set(member, { state: 'offered' });
      actions.push({ type: 'offer', member });
    }
    return [...actions, ...this.#review(now)];
  }

  refuse(status: number): HuntAction[] {
    return this.#settled ? [] : this.#settle({ type: 'refuse', status });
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
    if (status === BUSY_EVERYWHERE) {
      this.#failedOnce.delete(member);
      this.#attempts.set(member, { state: 'busy', until });
    } else if (status in RESTS_MS || this.#failedOnce.has(member)) {
      this.#passed.add(member);
      this.#attempts.set(member, { state: 'passed', until });
    } else {
      this.#failedOnce.add(member);
      this.#attempts.set(member, { state: 'failed', until: now + SECOND_TRY_MS });
    }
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
    const mayAnswer = [...this.#seen].some(
      ([member, at]) => now < at + CALL_LIMITS.absenceMs && this.#attempts.get(member)?.state !== 'passed',
    );
    if (mayAnswer) return this.#tell({ type: 'wait', ahead: this.#ahead }, now);
    return this.refuse(this.#rang ? TIMEOUT : UNAVAILABLE);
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
