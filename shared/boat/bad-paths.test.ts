import fc from 'fast-check';
import { test } from 'vitest';
import { badConditions, expectToSurvive } from './testing/invariants.ts';

test('keys agree, never repeat a nonce or outlast a second, and playout recovers', {
  timeout: 120_000,
}, async () => {
  const property = fc.asyncProperty(badConditions, (conditions) => expectToSurvive(conditions, 12_000));
  await fc.assert(property, { seed: 2003, numRuns: 12, endOnFailure: true });
});
