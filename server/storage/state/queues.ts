import { CALL_LIMITS } from '../../../shared/base/limits.ts';

/** A place that is not held again within this time is lost, so a node that dies blocks no line. */
export const PLACE_MS = 10_000;

/** `source` is what the caller shares with others, such as an address. */
export interface Waiter {
  id: string;
  source: string;
}

/** The order in which a shared line's callers came. It is never written to disk, where it would date their calls. */
export interface Queues {
  /**
   * Takes the last place, or keeps the caller's own. Gives how many are ahead, or nothing if there is no room. A source
   * gets no more places than are still free, so that it cannot fill the queue.
   */
  hold(line: string, caller: Waiter): Promise<number | undefined>;
  leave(line: string, caller: Waiter): Promise<void>;
}

export function createQueues(placeMs = PLACE_MS): Queues {
  /** By line and, in the order of arrival, by caller. A place is lost at `until`. */
  const queues = new Map<string, Map<string, { source: string; until: number }>>();
  return {
    async hold(line, { id, source }) {
      const queue = queues.get(line) ?? new Map();
      queues.set(line, queue);
      for (const [other, { until }] of queue) if (until <= performance.now()) queue.delete(other);
      const held = [...queue.values()].filter((place) => place.source === source).length;
      if (!queue.has(id) && held >= CALL_LIMITS.queue - queue.size) return undefined;
      queue.set(id, { source, until: performance.now() + placeMs });
      return [...queue.keys()].indexOf(id);
    },
    async leave(line, { id }) {
      const queue = queues.get(line);
      queue?.delete(id);
      if (queue?.size === 0) queues.delete(line);
    },
  };
}
