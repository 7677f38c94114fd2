import type { Call } from './call/call.ts';
import { type CallState, ringsHere } from './call/call-state.ts';
import type { Calls } from './call/calls.ts';

/** A blocked call leaves no trace. One that is only kept quiet becomes a missed call. */
export type Silence = 'blocked' | 'quiet';

/**
 * Decides which incoming calls the person hears. The others have said 180 like any call, and are then left alone
 * until the caller or the home gives up, so on the wire they are calls that nobody answered.
 */
export class IncomingCallFilter {
  silenceOf: (call: Pick<CallState, 'peer'>) => Silence | undefined = () => undefined;
  /** For a call that was never heard. Without a silence, there was no room for it. */
  onEnded: (call: Call, silence: Silence | undefined) => void = () => {};
  readonly #calls: Pick<Calls, 'live' | 'canRing' | 'add'>;
  readonly #unheard = new Map<Call, Silence | undefined>();

  constructor(calls: Pick<Calls, 'live' | 'canRing' | 'add'>) {
    this.#calls = calls;
  }

  /** The calls that ring unheard. */
  get unheard(): Call[] {
    return [...this.#unheard.keys()];
  }

  /** For a line's call. The person is in no call, and none rings but those that any stranger could make. */
  get isFree(): boolean {
    return [...this.#calls.live, ...this.unheard].every(
      ({ state }) => ringsHere(state) && !state.peer.link?.line,
    );
  }

  admit(call: Call): void {
    this.#unheard.set(call, undefined);
    call.ended.addEventListener('abort', () => {
      const silence = this.#unheard.get(call);
      // The call's state says how it ended only after its signal has.
      if (this.#unheard.delete(call)) queueMicrotask(() => this.onEnded(call, silence));
    });
    this.reconsider();
  }

  /** Lets in the call that has waited longest, if there is room for it by now. */
  reconsider(): void {
    for (const call of this.#unheard.keys()) {
      const silence = this.silenceOf(call.state);
      this.#unheard.set(call, silence);
      if (silence || !this.#calls.canRing) continue;
      this.#unheard.delete(call);
      this.#calls.add(call);
    }
  }
}
