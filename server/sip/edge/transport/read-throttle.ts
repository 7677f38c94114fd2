import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { networkOf } from '../../../base/network/sources.ts';
import { Timer, type Timers } from '../base/timers.ts';
import type { OverloadGuard } from '../load/overload-guard.ts';
import type { Connection } from './connections.ts';
import type { Environment } from './environment.ts';

interface Pausable {
  pause(): unknown;
  resume(): unknown;
}

/**
 * Stops reading a connection while its source is ahead of its rate. Even a refusal costs a parse, and this costs
 * nothing and loses nothing: TCP holds the sender back.
 */
export class ReadThrottle {
  readonly #guard: OverloadGuard;
  readonly #flow: Connection;
  readonly #socket: Pausable;
  readonly #source: string;
  readonly #timer: Timer;
  /** Messages of this pause that came when the source could borrow no more. */
  #excess = 0;

  /** Nothing for a connection that is never slowed down. */
  static of({ guard, timers }: Environment, flow: Connection, socket: Pausable): ReadThrottle | undefined {
    return guard && !guard.isExempt(flow.address) ? new ReadThrottle(guard, timers, flow, socket) : undefined;
  }

  private constructor(guard: OverloadGuard, timers: Timers, flow: Connection, socket: Pausable) {
    this.#guard = guard;
    this.#flow = flow;
    this.#socket = socket;
    this.#source = networkOf(flow.address);
    this.#timer = new Timer(timers);
  }

  /** Counts a message or keep-alive. False for the rest of a read that has cost the peer its connection. */
  takes(): boolean {
    if (this.#excess > EDGE_LIMITS.messagesInPause) return false;
    const { known, dialled } = this.#flow;
    const early = this.#guard.countMessage(this.#source, known || dialled);
    if (early === 0) return true;
    // One read can hold thousands, so pauses alone would not tame a source of many connections.
    if (early > EDGE_LIMITS.pauseMs && ++this.#excess > EDGE_LIMITS.messagesInPause) {
      this.close();
      this.#flow.destroy();
      return false;
    }
    this.#socket.pause();
    this.#timer.after(Math.min(early, EDGE_LIMITS.pauseMs), () => {
      this.#excess = 0;
      this.#socket.resume();
    });
    return true;
  }

  close(): void {
    this.#timer.clear();
  }
}
