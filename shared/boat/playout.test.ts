import { describe, expect, test } from 'vitest';
import { Playout } from './playout.ts';
import { Simulation } from './testing/simulation.ts';

const STALLING = { delayMs: 40, stalls: { everyMs: 5000, forMs: 700 } };

describe('boat', () => {
  test('the window is a high percentile of the jitter, and loses no frame to it', async () => {
    const path = { delayMs: 40, jitterMs: 150, reorders: true };
    const { caller, callee } = await new Simulation({ path }).runUntil(8000);
    expect(callee.endpoint.status.windowMs).toBeGreaterThan(130);
    expect(callee.endpoint.status.windowMs).toBeLessThanOrEqual(150);
    expect(caller.playedShare(0)).toBe(1);
  });

  test('a first burst of jitter is played, although the window has not met one', () => {
    const playout = new Playout('boat');
    const admit = (transits) => transits.map((transit) => playout.admit(0, transit));
    admit([40, 45, 50]);
    playout.install(0, 40, 80);
    expect(admit([40, 190, 170, 240, 40])).not.toContain(false);
    // After a stall, frames are as late, but they would only fill the browser's buffer.
    expect(admit([900, 240, 190, 120, 100, 190])).toEqual([false, false, false, false, true, true]);
  });

  test('what waited in a stall is dropped, and what follows is played', async () => {
    const { caller } = await new Simulation({ path: STALLING }).runUntil(7000);
    expect(caller.playedShare(4320, 4900)).toBe(0);
    expect(caller.playedShare(5000)).toBe(1);
  });

  test.each([80, 300, 700])(
    'a lasting rise of %i ms is followed, and does not count as jitter',
    async (byMs) => {
      const path = { delayMs: 40, jitterMs: 10, shift: { atMs: 3000, byMs } };
      const { caller, callee } = await new Simulation({ path }).runUntil(9000);
      expect(caller.playedShare(3700)).toBe(1);
      expect(callee.endpoint.status.windowMs).toBeLessThanOrEqual(12);
    },
  );

  test('a fall in delay loses nothing', async () => {
    const path = { delayMs: 500, shift: { atMs: 4000, byMs: -450 } };
    expect((await new Simulation({ path }).runUntil(8000)).caller.playedShare(0)).toBe(1);
  });

  test.each([-5000, 5000])('a drift of %i ppm loses nothing', async (driftPpm) => {
    const call = await new Simulation({ driftPpm }).runUntil(30_000);
    for (const side of call.sides) expect(side.playedShare(0)).toBe(1);
  });
});

describe('classic', () => {
  test('frames more than a round trip from the probe are too late or too early', () => {
    const playout = new Playout('classic');
    playout.install(0, 500, 80);
    expect([419, 420, 580, 581].map((transit) => playout.admit(0, transit))).toEqual([
      false,
      true,
      true,
      false,
    ]);
  });

  test('a new window waits for silence, while keys change regardless', async () => {
    const path = { delayMs: 40, shift: { atMs: 2000, byMs: 300 } };
    const call = await new Simulation({ path, policy: 'classic' }).runUntil(7000);
    const { caller, callee } = call;
    expect(callee.endpoint.status.windowMs).toBeGreaterThanOrEqual(80);
    expect(callee.endpoint.status.windowMs).toBeLessThan(160);
    expect(caller.playedShare(2000)).toBe(0);
    expect(caller.sent.at(-1).epoch).toBeGreaterThan(caller.between(3000)[0].epoch + 1);

    callee.endpoint.hear(true);
    await call.runUntil(8000);
    expect(callee.endpoint.status.windowMs).toBeGreaterThanOrEqual(680);
    expect(caller.playedShare(7000)).toBe(1);
  });
});

test('browser sets no window, and plays what waited in a stall', async () => {
  const { caller, callee } = await new Simulation({ path: STALLING, policy: 'browser' }).runUntil(7000);
  expect(callee.endpoint.status).toMatchObject({ windowMs: undefined, dropped: 0 });
  expect(caller.playedShare(0)).toBe(1);
});
