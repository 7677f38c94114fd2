import fc from 'fast-check';
import { expect, test } from 'vitest';
import { badConditions, expectSafety, expectToSurvive } from './testing/invariants.ts';
import { Simulation } from './testing/simulation.ts';

test('the promises hold on 150 bad paths', async () => {
  const property = fc.asyncProperty(badConditions, (conditions) => expectToSurvive(conditions, 30_000));
  await fc.assert(property, { seed: 1984, numRuns: 150, endOnFailure: true });
});

test('ten minutes with 30% loss and clocks that drift apart by over a second', async () => {
  const path = { delayMs: 40, jitterMs: 30, loss: 0.3, duplication: 0.1, reorders: true };
  const call = await new Simulation({ path, driftPpm: 2000 }).runUntil(600_000);
  for (const side of call.sides) {
    expectSafety(side);
    expect(side.endpoint.status.keys).toBeGreaterThan(600);
    expect(side.playedShare(0)).toBeGreaterThan(0.999);
  }
});
