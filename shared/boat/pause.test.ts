import { expect, test } from 'vitest';
import { CLIENT_LIMITS } from '../base/limits.ts';
import { LOST_MS } from './endpoint.ts';
import { Simulation } from './testing/simulation.ts';

/** Neither side sends, which is the hardest case and the quickest to run. */
function silence(call: Simulation, silent: boolean, told = true) {
  for (const side of call.sides) {
    side.hasMicrophone = !silent;
    if (told) side.endpoint.pause(side.clock(call.time), silent);
  }
}
const statesOf = (call: Simulation) => call.sides.map(({ endpoint }) => endpoint.status.state);

// Each start catches the handshakes at another point.
test.each([3000, 3130, 3260, 3390, 3520, 3650])(
  'a call that is paused at %i ms goes on minutes later, under new keys',
  async (start) => {
    const call = await new Simulation().runUntil(start);
    silence(call, true);
    const end = start + CLIENT_LIMITS.pauseMs - 1000;
    await call.runUntil(end);
    silence(call, false);
    await call.runUntil(end + 5000);
    expect(statesOf(call)).toEqual(['flowing', 'flowing']);
    for (const side of call.sides) {
      expect(side.playedShare(end + 3000)).toBe(1);
      expect(side.sent.at(-1).epoch).toBeGreaterThan(side.between(end)[0].epoch + 1);
    }
  },
);

test.each([
  ['without a pause', false, LOST_MS],
  ['in a pause', true, CLIENT_LIMITS.pauseMs],
])('%s, a silent call is lost in time', async (_, told, limit) => {
  const call = await new Simulation().runUntil(3000);
  silence(call, true, told);
  expect(statesOf(await call.runUntil(limit))).toEqual(['reconnecting', 'reconnecting']);
  expect(statesOf(await call.runUntil(limit + 4000))).toEqual(['lost', 'lost']);
});
