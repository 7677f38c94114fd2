import { afterEach, expect, test, vi } from 'vitest';
import { Epoch } from './epoch.ts';
import { Simulation } from './testing/simulation.ts';
import { openWithStolenState, steal } from './testing/stolen-state.ts';

vi.setConfig({ testTimeout: 120_000 });
afterEach(() => vi.restoreAllMocks());

const LOSSY = { delayMs: 150, jitterMs: 30, loss: 0.15 };

/** Robs the caller now, lets the call go on, and tries the loot on all that was ever sent. */
async function rob(call: Simulation, goOnMs = 3500) {
  const at = call.time;
  const stolen = steal(call.caller.endpoint);
  // A handshake has begun with its probe, and each direction has at most one under way.
  const lastBegun = call.sides.map(
    ({ endpoint: { sender } }) => sender.epoch.number + (sender.handshake.request ? 1 : 0),
  );
  await call.runUntil(at + goOnMs);
  const opened = await openWithStolenState(
    stolen,
    call.sides.map(({ sent }) => sent),
  );
  return call.sides.map((side, index) => {
    const open = side.sent.filter((sent) => opened.has(sent));
    return {
      opensCurrent: side.between(at - 20, at + 21).some((sent) => opened.has(sent)),
      oldestMs: at - open[0]?.time,
      epochsAhead: open.at(-1)?.epoch - lastBegun[index],
      healed: side.sent.filter(({ epoch }) => epoch > lastBegun[index]).length,
    };
  });
}

test.each([3100, 3450])(
  'state stolen at %i ms opens the present, and neither past nor future',
  async (at) => {
    for (const direction of await rob(await new Simulation({ path: LOSSY, seed: at }).runUntil(at))) {
      expect(direction.opensCurrent).toBe(true);
      expect(direction.oldestMs).toBeLessThan(2000);
      expect(direction.healed).toBeGreaterThan(0);
      expect(direction.epochsAhead).toBeLessThanOrEqual(0);
    }
  },
);

test('a private share stolen in mid-handshake opens that epoch, and not the next', async () => {
  const call = await new Simulation().runUntil(2000);
  while (steal(call.caller.endpoint).shares.length === 0) await call.runUntil(call.time + 10);
  const [outgoing] = await rob(call, 2000);
  expect(outgoing).toMatchObject({ epochsAhead: 0 });
  expect(outgoing.healed).toBeGreaterThan(0);
});

test('cutting the path before the theft preserves no old key', async () => {
  const call = await new Simulation().runUntil(1500);
  // The caller has acknowledged an epoch, and never learns that the callee has begun to use it.
  while (!call.caller.endpoint.receiver.ack) await call.runUntil(call.time + 10);
  call.callee.path = () => [];
  await call.runUntil(call.time + 6000);
  for (const direction of await rob(call, 0)) {
    expect(direction.opensCurrent).toBe(true);
    expect(direction.oldestMs).toBeLessThan(2000);
  }
});

test('without erasure, the same thief reads the call from its start', async () => {
  vi.spyOn(Epoch.prototype, 'eraseBefore').mockReturnValue();
  const call = await new Simulation().runUntil(0);
  call.callee.path = () => [];
  for (const { oldestMs } of await rob(await call.runUntil(4000), 0)) expect(oldestMs).toBeGreaterThan(3900);
});

test('a lost call leaves nothing to steal', async () => {
  const call = await new Simulation().runUntil(1500);
  call.caller.endpoint.tick(call.caller.clock(60_000));
  expect(
    await openWithStolenState(
      steal(call.caller.endpoint),
      call.sides.map(({ sent }) => sent),
    ),
  ).toEqual(new Set());
});
