/** When to do what about a call that has fallen silent: a pure state machine, with no socket, media or clock. */

/** Protected frames come fifty times a second, also in silence, mute and hold. */
export const SAMPLE_MS = 250;
const CHECK_MS = 500;
const CHECK_AGAIN_MS = 1500;
/** Longer than the relays usually need to route around a dead one. */
const RESTART_MS = 1500;
/** For a new path to come up. It grows by half each time, or a slow network would never finish. */
const SETTLE_MS = 3000;
/** After an offer that was refused or could not be made. A device gets credentials for one in two seconds. */
const RETRY_MS = 2000;
/** Without a dialog there can be no new path, and the relays mend an old one within 3 s or not at all. */
const GIVE_UP_MS = 5000;

/**
 * Between two phones that restart ICE, the caller `leads` and the callee `follows`, whichever has moved: offers
 * never cross, and no server on the way learns who it was. With any other phone this one is `alone`, and offers
 * only when it has moved itself, because an offer may end a call that would have come back.
 */
export type Role = 'leads' | 'follows' | 'alone';

export type Step =
  /** Find out whether the socket has died too. */
  | 'check'
  | 'interrupted'
  | 'resumed'
  /** Choose a relay, for the offer that is about to come. */
  | 'prepare'
  | 'offer'
  | 'give_up';

export interface Sample {
  now: number;
  /** Audio packets received so far. */
  packets: number;
  /** ICE's own checks fail, as they do when only this side's packets are lost. */
  cutOff: boolean;
  /** One side is known to send no sound for now, so silence says nothing about the path. */
  paused?: boolean;
  role: Role;
}

export class MediaWatchdog {
  readonly #steady: boolean;
  #packets = 0;
  #heardAt = Infinity;
  #checkAt = 0;
  #interrupted = false;
  #moved = false;
  #orphaned = false;
  #offering = false;
  #offerAt = 0;
  #settleMs = SETTLE_MS;

  /** Only a `steady` sender's silence means anything: a desk phone may send nothing while nobody speaks. */
  constructor(steady: boolean) {
    this.#steady = steady;
  }

  /** The dialog has moved to a new socket. */
  moved(): void {
    this.#moved = true;
    this.#offerAt = 0;
  }

  /** The dialog is gone. */
  orphaned(): void {
    this.#orphaned = true;
  }

  /** The last `offer` step is over, whatever came of it. */
  offered(now: number, answered: boolean): void {
    this.#offering = false;
    this.#offerAt = now + (answered ? this.#settleMs : RETRY_MS);
    if (answered) this.#settleMs *= 1.5;
  }

  sample({ now, packets, cutOff, paused, role }: Sample): Step[] {
    // Without the end-to-end session, nothing but a BYE could end the call.
    if (this.#orphaned && !this.#steady) return ['give_up'];
    const heard = (packets !== this.#packets || paused) && !cutOff;
    this.#packets = packets;
    if (heard) return this.#hear(now);
    const silentMs = now - this.#heardAt;
    const steps: Step[] = [];
    if (silentMs >= CHECK_MS && now >= this.#checkAt && !this.#orphaned) {
      this.#checkAt = now + CHECK_AGAIN_MS;
      steps.push('check');
    }
    if (silentMs < RESTART_MS) return steps;
    if (this.#orphaned && silentMs >= GIVE_UP_MS) return ['give_up'];
    if (!this.#interrupted && this.#steady) {
      this.#interrupted = true;
      steps.push('interrupted');
      if (role === 'follows' && !this.#orphaned) steps.push('prepare');
    }
    const mayOffer = role === 'leads' || (role === 'alone' && this.#moved);
    if (mayOffer && !this.#offering && !this.#orphaned && now >= this.#offerAt) {
      this.#offering = true;
      steps.push('offer');
    }
    return steps;
  }

  #hear(now: number): Step[] {
    const steps: Step[] = this.#interrupted ? ['resumed'] : [];
    this.#heardAt = now;
    this.#checkAt = this.#offerAt = 0;
    this.#settleMs = SETTLE_MS;
    this.#interrupted = this.#moved = false;
    return steps;
  }
}
