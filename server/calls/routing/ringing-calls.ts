/**
 * Bounds the calls that wait for an answer. Anyone can make one last for the whole ringing time, by calling a name
 * that nobody has. A sender is a device of this domain, or else a network.
 */

import { CALL_LIMITS } from '../../../shared/base/limits.ts';

export interface RingingCall {
  sender: string;
  callee: string;
  stopDevices(): void;
}

export class RingingCalls {
  readonly #bySender = new Map<string, number>();
  /** Those that ring a user's devices, the oldest first. */
  readonly #byCallee = new Map<string, Set<RingingCall>>();
  #free: number;

  constructor(capacity = CALL_LIMITS.ringing) {
    this.#free = capacity;
  }

  /** A sender never holds more than is still free, so some room is always left for one who holds nothing. */
  hasRoomFor(sender: string): boolean {
    return (this.#bySender.get(sender) ?? 0) < this.#free;
  }

  /** Gives the function that takes the call out again, which must be called once. */
  add(call: RingingCall): () => void {
    const { sender, callee } = call;
    this.#count(sender, 1);
    const calls = this.#byCallee.get(callee) ?? new Set();
    this.#byCallee.set(callee, calls.add(call));
    if (calls.size > CALL_LIMITS.ringingPerUser) {
      // A refusal would show that this callee has many calls, so one of them goes on without ringing anything.
      const surplus = oldestOfBusiestSender([...calls]);
      calls.delete(surplus);
      surplus.stopDevices();
    }
    return () => {
      this.#count(sender, -1);
      if (calls.delete(call) && calls.size === 0) this.#byCallee.delete(callee);
    };
  }

  #count(sender: string, change: number): void {
    const count = (this.#bySender.get(sender) ?? 0) + change;
    if (count > 0) this.#bySender.set(sender, count);
    else this.#bySender.delete(sender);
    this.#free -= change;
  }
}

function oldestOfBusiestSender(calls: RingingCall[]): RingingCall {
  const counts = new Map<string, number>();
  for (const { sender } of calls) counts.set(sender, (counts.get(sender) ?? 0) + 1);
  const most = Math.max(...counts.values());
  return calls.find(({ sender }) => counts.get(sender) === most) as RingingCall;
}
