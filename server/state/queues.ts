/** Callers of one line who have no answer yet, the one whose call rings among them. */
export const MAX_QUEUE = 10;
/** A place that is not held again within this time is lost, so a node that dies blocks no line. */
export const PLACE_MS = 10_000;

/** The order in which a shared line's callers came. It is never written to disk, where it would date their calls. */
export interface Queues {
  /** Takes the last place, or keeps the caller's own. Gives how many are ahead, or nothing if there is no room. */
  hold(line: string, caller: string): Promise<number | undefined>;
  leave(line: string, caller: string): Promise<void>;
}

export function createQueues(placeMs = PLACE_MS): Queues {
  /** By line and, in the order of arrival, by caller: when the place is lost. */
  const queues = new Map<string, Map<string, number>>();
  return {
    async hold(line, caller) {
      const queue = queues.get(line) ?? new Map<string, number>();
      queues.set(line, queue);
      for (const [other, until] of queue) if (until <= performance.now()) queue.delete(other);
      if (!queue.has(caller) && queue.size >= MAX_QUEUE) return undefined;
      queue.set(caller, performance.now() + placeMs);
      return [...queue.keys()].indexOf(caller);
    },
    async leave(line, caller) {
      const queue = queues.get(line);
      queue?.delete(caller);
      if (queue?.size === 0) queues.delete(line);
    },
  };
}
