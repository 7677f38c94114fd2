/** What must hold on any path, and the paths on which it is tried. */
import fc from 'fast-check';
import { expect } from 'vitest';
import { impairedPath } from '../../../loadtest/media/impaired-path.ts';
import { equalBytes } from '../../base/bytes.ts';
import { RATES } from '../ladder.ts';
import { OPUS_SILENCE } from '../opus.ts';
import { frameLength } from '../payload.ts';
import { PLAYOUT_POLICIES } from '../playout.ts';
import { type Conditions, type Side, Simulation } from './simulation.ts';

const between = (min: number, max: number) => fc.noBias(fc.integer({ min, max }));
const percent = (max: number) => fc.oneof(fc.constant(max), between(0, max)).map((value) => value / 100);
const perhaps = <T>(arbitrary: fc.Arbitrary<T>) => fc.option(arbitrary, { nil: undefined, freq: 3 });

export const badConditions = fc.record({
  seed: fc.noBias(fc.nat()),
  policy: fc.constantFrom(...PLAYOUT_POLICIES),
  lowData: fc.constantFrom(undefined, undefined, 'caller', 'callee'),
  driftPpm: between(-2000, 2000),
  calleeStartsAt: between(0, 3000),
  path: fc.record({
    delayMs: between(1, 200),
    jitterMs: between(0, 120),
    loss: percent(30),
    duplication: percent(20),
    reorders: fc.boolean(),
    stalls: perhaps(fc.record({ everyMs: between(6000, 9000), forMs: between(200, 3000) })),
    shift: perhaps(fc.record({ atMs: between(3000, 8000), byMs: between(50, 700) })),
  }),
});

/** Whatever is played was sent, once; no nonce repeats; no key lasts over a second; lengths are the ladder's. */
export function expectSafety({ sent, clock }: Side): void {
  const wrong = sent.filter(
    ({ audio, played }) =>
      played.length > 1 || played.some((out) => !equalBytes(out, audio) && !equalBytes(out, OPUS_SILENCE)),
  );
  expect(wrong).toEqual([]);
  expect(new Set(sent.map(({ counter }) => counter)).size).toBe(sent.length);

  const firstUse = new Map(sent.toReversed().map(({ kid, time }) => [kid, clock(time)]));
  const ages = sent.map(({ kid, time }) => clock(time) - (firstUse.get(kid) ?? 0));
  expect(ages.reduce((a, b) => Math.max(a, b))).toBeLessThanOrEqual(1000);

  // For a moment after a step, a frame keeps the room of the rate before.
  const lengths = RATES.flatMap((rate) => RATES.map(({ capacity }) => frameLength({ ...rate, capacity })));
  expect(lengths).toEqual(expect.arrayContaining([...new Set(sent.map(({ frame }) => frame.length))]));
}

/** Runs a call on a bad path, which then calms down at its new delay. */
export async function expectToSurvive(
  conditions: Conditions & { path: object },
  badMs: number,
): Promise<void> {
  const call = await new Simulation(conditions).runUntil(badMs);
  const delayMs = conditions.path.delayMs + (conditions.path.shift?.byMs ?? 0);
  // Three handshakes, of two round trips each.
  const settled = badMs + 2000 + 12 * delayMs;
  for (const side of call.sides) {
    expect(side.sent.at(-1)?.epoch, 'handshakes on the bad path').toBeGreaterThanOrEqual(badMs / 10_000);
    side.path = impairedPath({ delayMs }, 0);
    side.endpoint.hear(true);
  }
  await call.runUntil(settled + 2000);
  for (const side of call.sides) {
    expectSafety(side);
    expect(side.endpoint.status.state).toBe('flowing');
    // The chains hash every handshake so far, so one disagreement would leave nothing playable.
    expect(side.playedShare(settled)).toBe(1);
    expect(side.between(settled).some(({ played: [out], audio }) => out && equalBytes(out, audio))).toBe(
      true,
    );
  }
}
