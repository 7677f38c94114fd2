import type { Call } from './call.ts';
import { type CallState, isUp } from './call-state.ts';
import type { Calls } from './calls.ts';

/** A blocked call leaves no trace. One that is only kept quiet becomes a missed call. */
export type Silence = 'blocked' | 'quiet';

/** Of calls that ring at once, heard or not. */
const MAX_RINGING = 64;

const rings = ({ direction, phase }: CallState): boolean => direction === 'incoming' && phase === 'ringing';

/**
 * Decides which incoming calls the person hears. The others have said 180 like any call, and are then left alone
 * until the caller or the home gives up, so on the wire they are calls that nobody answered.
 */
export class Door {
  silenceOf: (call: CallState) => Silence | undefined = () => undefined;
  /** For a call that was never heard. Without a silence, another call was ringing. */
  onEnded: (call: Call, silence: Silence | undefined) => void = () => {};
  readonly #calls: Pick<Calls, 'live' | 'isIdle' | 'hasRoom' | 'add'>;
  readonly #outside = new Map<Call, Silence | undefined>();

  constructor(calls: Pick<Calls, 'live' | 'isIdle' | 'hasRoom' | 'add'>) {
    this.#calls = calls;
  }

  /** The calls that ring unheard. */
  get outside(): Call[] {
    return [...this.#outside.keys()];
  }

  /**
   * Only calls that the person placed or took make the phone busy. If one that rings did, a second call
   * would show whether the first was being heard.
   */
  get isBusy(): boolean {
    const states = this.#calls.live.map(({ state }) => state);
    const taken = states.filter((state) => !rings(state));
    const ringing = states.length - taken.length + this.#outside.size;
    return taken.length > 1 || !taken.every(isUp) || ringing >= MAX_RINGING;
  }

  /** The person is in no call, though some may ring. */
  get isFree(): boolean {
    return this.#calls.live.every(({ state }) => rings(state));
  }

  admit(call: Call): void {
    this.#outside.set(call, undefined);
    call.ended.addEventListener('abort', () => {
      const silence = this.#outside.get(call);
      // The call's state says how it ended only after its signal has.
      if (this.#outside.delete(call)) queueMicrotask(() => this.onEnded(call, silence));
    });
    this.reconsider();
  }

  /** Lets in the call that has waited longest, if there is room for it by now. */
  reconsider(): void {
    for (const call of this.#outside.keys()) {
      const silence = this.silenceOf(call.state);
      this.#outside.set(call, silence);
      if (silence || !(this.#calls.isIdle || this.#calls.hasRoom)) continue;
      this.#outside.delete(call);
      this.#calls.add(call);
    }
  }
}
