import { randomInt } from 'node:crypto';
import { expect, test } from 'vitest';
import { fuzz } from '../../testing/fuzz/harness.ts';
import { TARGETS } from '../../testing/fuzz/targets.ts';

const INPUTS = Number(process.env.FUZZ_INPUTS ?? 1_000_000);
const seed = Number(process.env.FUZZ_SEED ?? randomInt(2 ** 31));
const MAX_RSS_KIB = 1024 * 1024;

// Most inputs end in an error, and its stack would cost more than the parser.
Error.stackTraceLimit = 3;

test.each(TARGETS)(
  '%s',
  async (name, target) => {
    const inputs = Math.ceil(INPUTS / (target.oneIn ?? 1));
    const { accepted, cpuMs } = await fuzz(target, { inputs, seed, slowMs: 50 });
    const [percent, each] = [(100 * accepted) / inputs, (1000 * cpuMs) / inputs];
    console.log(`${name}: ${inputs} inputs, ${percent.toFixed(1)}% accepted, ${each.toFixed(0)} µs each`);
    expect(process.resourceUsage().maxRSS).toBeLessThan(MAX_RSS_KIB);
  },
  3_600_000,
);

test('the harness reports a pattern that backtracks', async () => {
  const target = { samples: ['a b'], read: (input) => /\s*$/.exec(`${input}.`) };
  await expect(fuzz(target, { inputs: 100_000, seed: 1, slowMs: 50 })).rejects.toThrow('is slow');
});
