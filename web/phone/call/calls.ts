import type { Call } from './call.ts';
import { type CallState, isUnanswered, isUp } from './call-state.ts';

export interface CallsState {
  /** The call in front, or the last one until it is dismissed. */
  call?: CallState;
  /** A second call, which rings or is on hold. */
  other?: CallState;
  /** A call that ended while another went on, until it is dismissed. */
  left?: CallState;
  /** What is to be played. */
  remote?: MediaStream;
}

/** A person who was not heard stays muted in the call that comes to the front, until they press the button. */
function carryMute(from: Call, to: Call): void {
  if (from.state.muted) to.mute(true);
}

/**
 * At most two calls: one in front, and one behind it that rings or is on hold. It knows no line and no
 * account. Each call's `onChange` must be this `changed`.
 */
export class Calls {
  readonly #onChange: (state: CallsState) => void;
  readonly #onEnded = new Set<(call: Call) => void>();
  readonly #live = new Set<Call>();
  #front: Call | undefined;
  #behind: Call | undefined;
  #left: Call | undefined;

  constructor(onChange: (state: CallsState) => void) {
    this.#onChange = onChange;
  }

  get front(): Call | undefined {
    return this.#front;
  }

  get behind(): Call | undefined {
    return this.#behind;
  }

  /** Those that have not ended. */
  get live(): Call[] {
    return [...this.#live];
  }

  get isIdle(): boolean {
    return this.#live.size === 0;
  }

  /** Whether a second call may begin. */
  get hasRoom(): boolean {
    return this.#live.size === 1 && this.live.every(({ state }) => isUp(state));
  }

  /** Whether an incoming call may be heard. It is while the person dials too, since the two calls may have crossed. */
  get canRing(): boolean {
    const [call, other] = this.live;
    return (
      !call || this.hasRoom || (!other && call.state.direction === 'outgoing' && isUnanswered(call.state))
    );
  }

  find(id: string | undefined): Call | undefined {
    return [this.#front, this.#behind, this.#left].find((call) => call && call.id === id);
  }

  /** Calls back once for each call that ends, in front or behind. */
  onEnded(listener: (call: Call) => void): () => void {
    this.#onEnded.add(listener);
    return () => this.#onEnded.delete(listener);
  }

  /** A second call goes behind the first. */
  add(call: Call): void {
    if (!this.canRing) throw new RangeError('There is no room for another call');
    if (this.isIdle) this.#front = call;
    else this.#behind = call;
    this.#left = undefined;
    this.#live.add(call);
    this.changed();
  }

  /** Holds the call in front, and turns to the other. */
  swap(): void {
    const [front, behind] = [this.#front, this.#behind];
    if (!front || !behind || !isUp(front.state)) return;
    [this.#front, this.#behind] = [behind, front];
    carryMute(front, behind);
    front.hold(true);
    behind.hold(false);
    this.changed();
  }

  /** Turns to a second call that rings. A call in front is held, or given up if nobody has answered it yet. */
  turnToWaiting(): void {
    if (this.#behind?.state.phase !== 'ringing') return;
    if (this.#front && isUnanswered(this.#front.state)) this.#front.end('here');
    else this.swap();
  }

  /** Forgets the calls that have ended. */
  dismiss(): void {
    if (this.isIdle) this.#front = undefined;
    this.#left = undefined;
    this.changed();
  }

  readonly changed = (): void => {
    const ended = this.live.filter(({ state }) => state.phase === 'ended');
    for (const call of ended) {
      this.#live.delete(call);
      if (!this.#behind) continue;
      // A call on hold comes to the front still on hold: nobody is heard who does not expect it.
      const [next, wasInFront] = [this.#behind, call === this.#front];
      if (wasInFront) this.#front = next;
      this.#behind = undefined;
      this.#left = call;
      if (wasInFront && isUp(next.state)) carryMute(call, next);
    }
    if (this.isIdle) this.#left = undefined;
    const [call, other, left] = [this.#front?.state, this.#behind?.state, this.#left?.state];
    this.#onChange({ call, other, left, remote: this.#front?.remote });
    for (const call of ended) for (const listener of this.#onEnded) listener(call);
  };
}
