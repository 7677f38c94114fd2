/** When a call needs a new path, and what to do then: a pure state machine, with no socket, media or clock. */
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { RATES } from '../../../shared/boat/index.ts';

/** Protected frames come many times a second, also in silence, mute and hold. One sample without any is a gap. */
export const SAMPLE_MS = 200;
/** During a gap, so that its end is noticed before an offer leaves. */
const GAP_SAMPLE_MS = 100;
const CHECK_AGAIN_MS = 1500;
/** The earliest offer, on a path that has been tried as far as the exit. */
const EARLY_MS = 350;
/** A gap is ten lost frames. Where frames are longer than usual, the early steps wait for that much longer. */
const GAP_FRAMES = 10;
const USUAL_FRAME_MS = RATES[0].frameMs;
/** Any other path waits until the relays have routed around a dead one, and the home knows of it. */
export const RESTART_MS = 1500;
/** For a new path to come up. It grows by half each time, or a slow network would never finish. */
const SETTLE_MS = 3000;
/** After an offer that was refused or could not be made. A device gets credentials for one in two seconds. */
const RETRY_MS = 2000;
/** Without a dialog there can be no new path, and the relays mend an old one within 3 s or not at all. */
const GIVE_UP_MS = 5000;

/**
 * Between two phones that restart ICE, the caller `leads` and the callee `follows`, whichever has moved: offers
 * never cross, and no server on the way learns who it was. With any other phone this one is `alone`, and offers
 * only when it has moved or lost its relay, because an offer may end a call that would have come back.
 */
export type Role = 'leads' | 'follows' | 'alone';

export type Step =
  /** Find out whether the socket has died too. */
  | 'check'
  /** Get a path ready without the home, in case the silence lasts. */
  | 'probe'
  | 'interrupted'
  /** The sound is back, after either of those two. */
  | 'resumed'
  /** Get a path ready, if there has been no probe, for the offer that is about to come. */
  | 'prepare'
  /** Find out whether another access relay answers clearly sooner than the call's own. */
  | 'search'
  | 'offer'
  /** Ask the side that leads for an offer. */
  | 'ask'
  | 'give_up';

export interface Sample {
  now: number;
  /** Audio packets received so far. */
  packets: number;
  frameMs?: number | undefined;
  /** ICE's own checks fail, as they do when only this side's packets are lost. */
  cutOff: boolean;
  /** One side is known to send no sound for now, so silence says nothing about the path. */
  paused?: boolean;
  role: Role;
}

/** A step that waits for its turn. The network or the other side can ask for it as often as they like. */
class Paced {
  isDue = false;
  #notBefore = 0;

  take(now: number): boolean {
    if (!this.isDue || now < this.#notBefore) return false;
    this.isDue = false;
    this.#notBefore = now + CLIENT_LIMITS.handOffMs;
    return true;
  }
}

export class MediaWatchdog {
  readonly #steady: boolean;
  readonly #probe = new Paced();
  readonly #search = new Paced();
  readonly #handOff = new Paced();
  /** A desk phone has been silent while the relay was well. */
  #isTaciturn = false;
  #packets = 0;
  #heardAt = Infinity;
  #checkAt = 0;
  #probed = false;
  #interrupted = false;
  /** ICE has been restarted during this silence. */
  #restarted = false;
  #isGap = false;
  #moved = false;
  #orphaned = false;
  #offering = false;
  #offerAt = 0;
  #settleMs = SETTLE_MS;

  /** Only a `steady` sender's silence means anything: a desk phone may send nothing while nobody speaks. */
  constructor(steady: boolean) {
    this.#steady = steady;
  }

  /** When the next sample is due. */
  get sampleMs(): number {
    return this.#isGap ? GAP_SAMPLE_MS : SAMPLE_MS;
  }

  /** The dialog has moved to a new socket. */
  moved(): void {
    this.#moved = true;
    this.#offerAt = 0;
    this.networkChanged();
  }

  /** The device may be on another network, whether or not the old one still works. */
  networkChanged(): void {
    if (this.#steady) this.#search.isDue = true;
  }

  /** This side's search has found a better relay, or the other side has asked for an offer. */
  wantNewPath(): void {
    this.#handOff.isDue = true;
    this.#isTaciturn = false;
  }

  /** The dialog is gone. */
  orphaned(): void {
    this.#orphaned = true;
  }

  /** The other side's offer restarts ICE. */
  restarted(): void {
    this.#restarted = true;
  }

  /** The last `offer` step is over, whatever came of it. */
  offered(now: number, answered: boolean): void {
    this.#offering = false;
    this.#offerAt = now + (answered ? this.#settleMs : RETRY_MS);
    if (!answered) return;
    this.#restarted = true;
    this.#settleMs *= 1.5;
    this.#handOff.isDue = false;
  }

  sample({ now, packets, frameMs = USUAL_FRAME_MS, cutOff, paused, role }: Sample): Step[] {
    // Without the end-to-end session, nothing but a BYE could end the call.
    if (this.#orphaned && !this.#steady) return ['give_up'];
    const heard = (packets !== this.#packets || paused) && !cutOff;
    this.#packets = packets;
    const silentMs = heard ? 0 : now - this.#heardAt;
    this.#isGap = this.#steady && silentMs > 0 && silentMs < RESTART_MS;
    if (heard) return this.#hear(now, role);
    const steps: Step[] = [];
    const gapMs = silentMs - GAP_FRAMES * (frameMs - USUAL_FRAME_MS);
    if (gapMs > 0 && now >= this.#checkAt && !this.#orphaned) {
      this.#checkAt = now + CHECK_AGAIN_MS;
      steps.push('check');
    }
    if (silentMs < RESTART_MS) {
      this.#probe.isDue = this.#isGap && gapMs > 0 && !this.#orphaned && !this.#probed;
      if (this.#probe.take(now)) {
        this.#probed = true;
        steps.push('probe');
      }
      const isDue = this.#probed && gapMs >= EARLY_MS && role === 'leads';
      return isDue && this.#mayOffer(now) ? [...steps, this.#offer()] : steps;
    }
    if (this.#orphaned && silentMs >= GIVE_UP_MS) return ['give_up'];
    if (!this.#interrupted && this.#steady) {
      this.#interrupted = true;
      steps.push('interrupted');
      if (!this.#orphaned && !this.#probed) steps.push('prepare');
      // If only one direction has failed, the side that leads still hears this one, and would not know.
      if (!this.#orphaned && role === 'follows' && !this.#restarted) steps.push('ask');
    }
    if (role === 'follows' || !this.#mayOffer(now)) return steps;
    if (role === 'leads' || this.#moved || this.#handOff.take(now)) return [...steps, this.#offer()];
    // A desk phone's first silence may be a dead relay. If it was not, only ICE's checks count from then on.
    this.#search.isDue = cutOff || !this.#isTaciturn;
    if (!this.#search.take(now)) return steps;
    this.#isTaciturn = true;
    return [...steps, 'search'];
  }

  #mayOffer(now: number): boolean {
    return !this.#offering && !this.#orphaned && now >= this.#offerAt;
  }

  #offer(): Step {
    this.#offering = true;
    return 'offer';
  }

  #hear(now: number, role: Role): Step[] {
    const steps: Step[] = this.#probed || this.#interrupted ? ['resumed'] : [];
    // After an interruption both sides have just chosen their relays. A desk phone that is heard is left alone.
    const haveChosen = this.#interrupted || (this.#probed && this.#restarted);
    if (haveChosen || role === 'alone') this.#search.isDue = this.#handOff.isDue = false;
    this.#heardAt = now;
    this.#offerAt = 0;
    this.#settleMs = SETTLE_MS;
    this.#probed = this.#interrupted = this.#restarted = this.#moved = false;
    if (this.#offering || this.#orphaned) return steps;
    if (this.#handOff.take(now)) steps.push(role === 'leads' ? this.#offer() : 'ask');
    else if (this.#search.take(now)) steps.push('search');
    return steps;
  }
}
