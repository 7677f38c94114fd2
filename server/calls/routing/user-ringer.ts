/**
 * Rings a user of this domain without showing their presence. The caller gets 180 at once, and then the person's
 * answer, the person's 603, or 408 when the time is up. So a name that nobody has, and a user who is disabled,
 * offline, busy or asleep, all look like a phone that nobody answers.
 */
import type { Dialog, Engine, Reply } from '../../sip/protocol/engine.ts';
import { Refusal, UNAVAILABLE } from '../../sip/protocol/refusal.ts';
import { DECLINE } from '../../sip/protocol/statuses.ts';
import type { Branch } from '../b2bua/branch.ts';
import { TIMEOUT } from '../b2bua/fork.ts';
import { hangUp } from '../b2bua/leg.ts';
import { type Ringer, ring } from '../b2bua/ringer.ts';

/** The devices stop this long before the caller's 408, so that the work of stopping them cannot delay it. */
const STOP_EARLY_MS = 50;
const LOOK_MS = 1000;

export interface UserCall {
  engine: Engine;
  reply: Reply;
  offer: string;
  seconds: number;
  /** The only step that depends on who the user is. It begins when the 180 has left. */
  findDevices(): Promise<Branch[]>;
  /** For a guest's call, which ends as soon as its link is paused or revoked. */
  isWanted?: (() => Promise<boolean>) | undefined;
}

export class UserRinger implements Ringer {
  readonly outcome: Ringer['outcome'];
  #resolve!: (outcome?: Dialog | Refusal) => void;
  #devices: Ringer | undefined;
  #stopped = false;

  constructor(call: UserCall) {
    const ms = call.seconds * 1000;
    const timers = [
      setTimeout(() => this.stopDevices(), ms - STOP_EARLY_MS),
      setTimeout(() => this.#resolve(new Refusal(TIMEOUT)), ms),
    ];
    if (call.isWanted) timers.push(setInterval(() => this.#endUnless(call), LOOK_MS));
    this.outcome = new Promise<Dialog | Refusal | undefined>((resolve, reject) => {
      this.#resolve = resolve;
      call.reply.send(180, {}, () => this.#ring(call).catch(reject));
    }).finally(() => timers.forEach(clearTimeout));
  }

  /** The caller notices nothing, and waits for the 408. */
  stopDevices(): void {
    this.#stopped = true;
    this.#devices?.cancel();
  }

  cancel(): void {
    this.stopDevices();
    this.#resolve();
  }

  async #endUnless({ isWanted }: UserCall): Promise<void> {
    // While the store is away, the call rings on.
    if (await isWanted?.().catch(() => true)) return;
    this.stopDevices();
    this.#resolve(UNAVAILABLE);
  }

  async #ring({ engine, offer, seconds, findDevices }: UserCall): Promise<void> {
    const branches = await findDevices();
    if (this.#stopped || branches.length === 0) return;
    this.#devices = ring(engine, branches.map(withOnlyDecline), { offer, seconds, onRinging() {} });
    const outcome = await this.#devices.outcome;
    if (outcome instanceof Refusal) {
      if (outcome.status === DECLINE) this.#resolve(outcome);
    } else if (outcome) {
      if (this.#stopped) hangUp(outcome);
      else this.#resolve(outcome);
    }
  }
}

/** A device that refuses before it has rung does so by itself, and speaks neither for its user nor to the caller. */
const withOnlyDecline = (branch: Branch): Branch => ({
  ...branch,
  failed: (status, rang) => (branch.failed(status, rang) === DECLINE && rang ? DECLINE : UNAVAILABLE.status),
});
