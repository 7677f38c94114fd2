import { CALL_LIMITS } from '../../../shared/base/limits.ts';

/** A place that is not held again within this time is lost, so a node that dies blocks no line. */
export const PLACE_MS = 10_000;

export interface Waiter {
  id: string;
  /** What the caller shares with others, such as an address. */
  source: string;
  isBarred: boolean;
  /** The members whom this caller leaves to those behind. */
  passed: string[];
}

export interface Place extends Omit<Waiter, 'source'> {
  waitedMs: number;
}

/** The callers of each shared line who have no answer yet. It is never written to disk, where it would date their calls. */
export interface Queues {
  /**
   * Takes a place, or renews the caller's own. False if there is no room. A source gets no more places than are still
   * free, so that it cannot fill the queue, and barred callers take no room from the others.
   */
  hold(line: string, caller: Waiter): Promise<boolean>;
  leave(line: string, caller: Pick<Waiter, 'id' | 'source'>): Promise<void>;
  /** In the order in which they are served. */
  of(line: string): Promise<Place[]>;
}

export const inOrder = (places: Place[]): Place[] =>
  places.sort((a, b) => Number(a.isBarred) - Number(b.isBarred) || b.waitedMs - a.waitedMs);

export function createQueues(placeMs = PLACE_MS): Queues {
  /** By line and caller. A place is lost at `until`. */
  const queues = new Map<string, Map<string, Waiter & { since: number; until: number }>>();
  const heldIn = (line: string) =>
    [...(queues.get(line)?.values() ?? [])].filter(({ until }) => until > performance.now());
  return {
    async hold(line, caller) {
      const queue = new Map(heldIn(line).map((place) => [place.id, place]));
      const rivals = [...queue.values()].filter(({ isBarred }) => caller.isBarred || !isBarred);
      const own = rivals.filter(({ source }) => source === caller.source);
      if (!queue.has(caller.id) && own.length >= CALL_LIMITS.queue - rivals.length) return false;
      const now = performance.now();
      const since = queue.get(caller.id)?.since ?? now;
      queues.set(line, queue.set(caller.id, { ...caller, since, until: now + placeMs }));
      return true;
    },
    async leave(line, { id }) {
      const queue = queues.get(line);
      queue?.delete(id);
      if (queue?.size === 0) queues.delete(line);
    },
    async of(line) {
      const now = performance.now();
      return inOrder(
        heldIn(line).map(({ id, isBarred, passed, since }) => ({
          id,
          isBarred,
          passed,
          waitedMs: now - since,
        })),
      );
    },
  };
}
