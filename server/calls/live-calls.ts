/** The calls of one node: who is in them, how they came out, and when the last has ended. */

import { EventEmitter, once } from 'node:events';
import { MODES, type Mode } from '../../shared/sealed-id/modes.ts';
import { monotonic, now } from '../base/clock.ts';
import type { PastCall } from '../home/records/recorder.ts';
import type { Admitted } from './admission/admission.ts';
import type { Branch } from './b2bua/branch.ts';
import type { Call } from './b2bua/call.ts';

export const ANSWERED = 200;

/** What is known of a call so far. It is in memory only, and goes with the call. */
export interface Progress {
  started: number;
  admitted?: Admitted;
  branches?: Branch[];
  /** On the monotonic clock. */
  connected?: number;
  /** The operator ended it, so a caller who is still waiting needs an answer. */
  cutOff?: true;
}

export class LiveCalls {
  /** Admitted calls since the start. */
  readonly totals = Object.fromEntries(MODES.map((mode) => [mode, { answered: 0, unanswered: 0 }])) as Record<
    Mode,
    { answered: number; unanswered: number }
  >;
  readonly #calls = new Map<Call, Progress>();
  readonly #events = new EventEmitter();
  readonly #onPast: ((call: PastCall) => void) | undefined;

  constructor(onPast?: (call: PastCall) => void) {
    this.#onPast = onPast;
  }

  get size(): number {
    return this.#calls.size;
  }

  add(call: Call): Progress {
    const progress = { started: now() };
    this.#calls.set(call, progress);
    return progress;
  }

  has(call: Call): boolean {
    return this.#calls.has(call);
  }

  /** Its INVITE has its final answer. */
  settle(call: Call, progress: Progress, status: number): void {
    if (!progress.admitted) return;
    this.totals[progress.admitted.mode][status === ANSWERED ? 'answered' : 'unanswered']++;
    if (status === ANSWERED) progress.connected = monotonic();
    else this.#report(call, progress, status);
  }

  delete(call: Call): void {
    const progress = this.#calls.get(call);
    this.#calls.delete(call);
    if (progress?.connected) this.#report(call, progress, ANSWERED);
    if (this.#calls.size === 0) this.#events.emit('idle');
  }

  async idle(): Promise<void> {
    if (this.#calls.size > 0) await once(this.#events, 'idle');
  }

  /** For when the engine goes, which then answers the callers who are still waiting. */
  endAll(): void {
    for (const call of this.#calls.keys()) call.end(true);
  }

  /** Ends the calls that one of `devices` made or answered, and stops the ringing of those that ring no other. */
  endThoseOf(devices: Set<string>): void {
    const among = ({ device = '' }: { device?: string } = {}) => devices.has(device);
    for (const [call, progress] of this.#calls) {
      if (among(progress.admitted?.caller) || among(call.answeredBy)) {
        progress.cutOff = true;
        call.end();
      } else if (progress.branches?.every(among)) call.stopDevices();
    }
  }

  #report(call: Call, progress: Progress, status: number): void {
    const { admitted, started, connected } = progress;
    if (!this.#onPast || !admitted) return;
    const [callee, another] = new Set(calleesOf(call, progress)?.map(({ user }) => user));
    const seconds = connected && Math.round(monotonic() - connected);
    const { from, to, mode, provenance, caller } = admitted;
    const users = { caller: caller?.user, callee: another ? undefined : callee };
    this.#onPast({ from, to, mode, provenance, ...users, started, seconds, status });
  }
}

const calleesOf = ({ answeredBy }: Call, { branches }: Progress) => (answeredBy ? [answeredBy] : branches);
