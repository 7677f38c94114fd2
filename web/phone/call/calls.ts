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
 * One call in front, and at most one behind it that rings or is on hold. Further calls can be joined to one of the two,
 * and are then muted and held with it. It knows no line and no account. Each call's `onChange` must be this `changed`.
 */
export class Calls {
  readonly #onChange: (state: CallsState) => void;
  readonly #onEnded = new Set<(call: Call) => void>();
  readonly #live = new Set<Call>();
  #front: Call | undefined;
  #behind: Call | undefined;
  #left: Call | undefined;
  /** Calls that were joined. The first is in front or behind, and the others follow it. */
  #together: Call[] = [];

  constructor(onChange: (state: CallsState) => void) {
    this.#onChange = onChange;
  }

  get front(): Call | undefined {
    return this.#front;
  }

  get behind(): Call | undefined {
    return this.#behind;
  }

  /** The calls that follow the one in front or the one behind. */
  get joined(): Call[] {
    return this.#together.slice(1);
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
    return !this.#behind && this.#front !== undefined && isUp(this.#front.state);
  }

  /** Whether an incoming call may be heard. It is while the person dials too, since the two calls may have crossed. */
  get canRing(): boolean {
    const [call, other] = this.live;
    return (
      !call || this.hasRoom || (!other && call.state.direction === 'outgoing' && isUnanswered(call.state))
    );
  }

  find(id: string | undefined): Call | undefined {
    return [this.#front, this.#left, ...this.#live].find((call) => call && call.id === id);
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

  /**
   * Joins `call`, which is in front or behind, to the other. A person who was muted in front, or towards the other,
   * stays muted. A hold stays only if the other call was held in front.
   */
  join(call: Call): void {
    const [front, first] = [this.#front, call === this.#front ? this.#behind : this.#front];
    if (!front || !first) return;
    const muted = front.state.muted || first.state.muted;
    const held = first === front && first.state.inCall.held;
    [this.#front, this.#behind] = [first, undefined];
    this.#together = [first, ...this.joined, call];
    first.mute(muted);
    first.hold(held);
  }

  /** Ends the call in front, and those that are joined to it. */
  hangUp(): void {
    if (this.#together[0] === this.#front) for (const call of this.joined) call.end('here');
    this.#front?.end('here');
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
      if (this.#leaveGroup(call) || !this.#behind) continue;
      // A call on hold comes to the front still on hold: nobody is heard who does not expect it.
      const [next, wasInFront] = [this.#behind, call === this.#front];
      if (wasInFront) this.#front = next;
      this.#behind = undefined;
      this.#left = call;
      if (wasInFront && isUp(next.state)) carryMute(call, next);
    }
    if (this.isIdle) this.#left = undefined;
    this.#followFirst();
    const [call, other, left] = [this.#front?.state, this.#behind?.state, this.#left?.state];
    this.#onChange({ call, other, left, remote: this.#front?.remote });
    for (const call of ended) for (const listener of this.#onEnded) listener(call);
  };

  /** False if the call was not joined. If the others followed it, the next of them takes its place. */
  #leaveGroup(call: Call): boolean {
    if (!this.#together.includes(call)) return false;
    const rest = this.#together.filter((other) => other !== call);
    if (call === this.#front) this.#front = rest[0];
    if (call === this.#behind) this.#behind = rest[0];
    this.#together = rest.length > 1 ? rest : [];
    this.#left = call;
    return true;
  }

  #followFirst(): void {
    const [first, ...joined] = this.#together;
    if (!first) return;
    for (const call of joined) {
      if (call.state.muted !== first.state.muted) call.mute(first.state.muted);
      if (call.state.inCall.held !== first.state.inCall.held) call.hold(first.state.inCall.held);
    }
  }
}
