/** The paper's two tables: what the route header adds to a round trip, and takes from throughput. */
import { setImmediate } from 'node:timers/promises';
import type { ScenarioOptions } from '../scenario.ts';
import { type Estimate, estimate, interleave, ratio, summarize } from '../statistics.ts';
import type { RoundTripRow, ThroughputRow } from './result.ts';
import { openTestbed, type TestbedMode } from './testbed.ts';

/** Chu, Gao and Rao, sections 4.2 and 4.3: bytes, and the percentages that they measured. */
const PAPER_ROUND_TRIP = [
  [350, 9.77],
  [700, 8.29],
  [1400, 6.12],
] as const;
const PAPER_THROUGHPUT = [
  [600, { sealing: 1.07, opening: 3.01 }],
  [1440, { sealing: 7.1, opening: 10.23 }],
] as const;
const MODES: TestbedMode[] = ['plain', 'sealing', 'opening'];

const percentAbove = ({ value, low, high }: Estimate): Estimate => ({
  value: 100 * (value - 1),
  low: 100 * (low - 1),
  high: 100 * (high - 1),
});
const negated = ({ value, low, high }: Estimate): Estimate => ({ value: -value, low: -high, high: -low });

export async function measureOption({ quick, progress, signal }: ScenarioOptions) {
  const [rounds, pings, packets] = quick ? [4, 250, 4000] : [40, 500, 4000];
  const [roundTrip, throughput]: [RoundTripRow[], ThroughputRow[]] = [[], []];
  const testbed = openTestbed();
  if (!testbed) return { roundTrip, throughput };
  /** The testbed blocks, so an abort gets its chance between measurements. */
  const breathe = () => setImmediate(undefined, { signal });
  try {
    for (const [bytes, paperPercent] of PAPER_ROUND_TRIP) {
      progress(`Round trips of ${bytes} bytes`);
      const [without, withOption]: [number[], number[]] = [[], []];
      for (let round = 0; round < rounds; round++) {
        await breathe();
        // Medians: one wait for the scheduler outweighs the option's cost in a thousand round trips.
        const [plain, sealed] = testbed.roundTrips(bytes, pings);
        without.push(summarize(plain).p50);
        withOption.push(summarize(sealed).p50);
      }
      const increasePercent = percentAbove(ratio(withOption, without));
      roundTrip.push({
        bytes,
        without: estimate(without),
        with: estimate(withOption),
        increasePercent,
        paperPercent,
      });
    }
    for (const [bytes, paper] of PAPER_THROUGHPUT) {
      progress(`Throughput with ${bytes} bytes`);
      const rates = await interleave(MODES, rounds, async (mode) => {
        await breathe();
        return (8 * bytes * packets) / testbed.transfer(bytes, packets, mode);
      });
      for (const option of ['sealing', 'opening'] as const) {
        const [without, withOption] = [rates.get('plain') ?? [], rates.get(option) ?? []];
        const dropPercent = negated(percentAbove(ratio(withOption, without)));
        const measured = { without: estimate(without), with: estimate(withOption), dropPercent };
        throughput.push({ bytes, option, ...measured, paperPercent: paper[option] });
      }
    }
    return { roundTrip, throughput };
  } finally {
    testbed.close();
  }
}
