/** Seeded models of a network path, for the tests on a fake clock and for the benchmark in real time. */

/** Gives the delay of each copy of a packet that enters at `time`: none if it is lost. */
export type Path = (time: number) => number[];

export interface Impairments {
  delayMs: number;
  /** Each packet is up to this much later. */
  jitterMs?: number;
  /** About every `everyMs`, jitter is this high for `forMs`. */
  bursts?: { everyMs: number; forMs: number; jitterMs: number };
  /** Nothing moves during the last `forMs` of each `everyMs`; then all that waited arrives at once. */
  stalls?: { everyMs: number; forMs: number };
  /** The route changes for good. */
  shift?: { atMs: number; byMs: number };
  loss?: number;
  duplication?: number;
  /** Otherwise a packet waits for the one before it, as in a queue. */
  reorders?: boolean;
}

/** A number in [0, 1) that depends only on its arguments, by multiplicative hashing. Not for secrets. */
function noise(...numbers: number[]): number {
  let hash = 0x811c9dc5;
  for (const number of [...numbers, 0]) {
    hash = Math.imul(hash ^ number, 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return (hash >>> 0) / 2 ** 32;
}

export function seededRandom(seed: number): () => number {
  let draws = 0;
  return () => noise(seed, draws++);
}

/** With one seed, the nth packet has the same luck on every such path, and bursts come at the same times. */
export function impairedPath(impairments: Impairments, seed: number): Path {
  const { delayMs, jitterMs = 0, bursts, stalls, shift, loss = 0, duplication = 0, reorders } = impairments;
  let packets = 0;
  let lastArrival = 0;
  return (time) => {
    const packet = packets++;
    const draw = (purpose: number) => noise(seed, packet, purpose);
    if (draw(0) < loss) return [];
    const isBurst = bursts && noise(seed, Math.floor(time / bursts.forMs)) < bursts.forMs / bursts.everyMs;
    const left = stalls ? stalls.everyMs - (time % stalls.everyMs) : 0;
    const stall = stalls && left <= stalls.forMs ? left : 0;
    const fixed = delayMs + stall + (shift && time >= shift.atMs ? shift.byMs : 0);
    return (draw(1) < duplication ? [2, 3] : [2]).map((copy) => {
      const arrival = time + fixed + draw(copy) * (isBurst ? bursts.jitterMs : jitterMs);
      lastArrival = reorders ? arrival : Math.max(arrival, lastArrival);
      return lastArrival - time;
    });
  };
}
