import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { newCall } from './call-state.ts';
import { CROSSING_MS, settleCrossing } from './crossing.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function dialling() {
  const listeners = new Set<() => void>();
  const own = {
    state: newCall('outgoing', { domain: 'miniluv.org', verified: true }, 'privasip2-ecies'),
    offer: undefined,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    change(fields) {
      Object.assign(own, fields);
      for (const listener of listeners) listener();
    },
  };
  return own;
}

test('of two calls that cross, exactly one rings, whatever the delays', async () => {
  const ms = fc.integer({ min: 0, max: 1200 });
  const side = fc.record({ prepare: ms, there: ms, back: ms });
  await fc.assert(
    fc.asyncProperty(side, side, fc.boolean(), async (a, b, swapped) => {
      const phones = [dialling(), dialling()];
      let rings = 0;
      for (const [i, { prepare, there, back }] of [a, b].entries()) {
        const [own, other, sdp] = [phones[i], phones[1 - i], String(i ^ Number(swapped))];
        setTimeout(() => own.change({ offer: { sdp, at: performance.now() } }), prepare);
        setTimeout(async () => {
          if (other.state.phase === 'ended' || !(await settleCrossing(other, sdp))) rings++;
          else setTimeout(() => own.change({ state: { ...own.state, phase: 'ended' } }), back);
        }, prepare + there);
      }
      await vi.runAllTimersAsync();
      expect(rings).toBe(1);
    }),
    { seed: 6 },
  );
});

test('a third caller hears busy: soon, or at once if the call is no longer new', async () => {
  const own = dialling();
  own.change({ offer: { sdp: 'b', at: performance.now() } });
  const early = settleCrossing(own, 'a');
  await vi.advanceTimersByTimeAsync(CROSSING_MS + 1);
  expect([await early, await settleCrossing({ ...own }, 'c')]).toEqual([486, 486]);
});

test('an offer is compared once, so that no caller can read it by bisection', async () => {
  const own = dialling();
  own.change({ offer: { sdp: 'm', at: performance.now() } });
  const statuses = Promise.all(['z', 'n', 'l'].map((guess) => settleCrossing(own, guess)));
  await vi.runAllTimersAsync();
  expect(await statuses).toEqual([600, 486, 486]);
});
