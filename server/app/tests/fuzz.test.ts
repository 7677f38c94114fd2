import { expect, test } from 'vitest';
import { fuzz } from '../../testing/fuzz/harness.ts';
import { TARGETS } from '../../testing/fuzz/targets.ts';

test.each(TARGETS)('%s', async (_, target) => {
  const inputs = Math.max(20, 500 / (target.oneIn ?? 1));
  const { accepted } = await fuzz(target, { inputs, seed: 1984 });
  expect(accepted).toBeLessThan(inputs);
});

test.each([
  ['fails', (input) => input.readUInt32BE()],
  ['makes too much', (input) => 'x'.repeat(10_000 * Math.abs(input.length - 4))],
])('the harness reports an input that %s, with its seed', async (what, read) => {
  const run = fuzz({ samples: ['four'], read, refusal: SyntaxError }, { inputs: 100, seed: 7 });
  await expect(run).rejects.toThrow(`With seed 7, this input ${what}: "`);
});
