/** The paper's two tables: what the route header adds to a round trip, and takes from throughput. */
import { setImmediate } from 'node:timers/promises';
import type { ScenarioOptions } from '../scenario.ts';
import { type Estimate, estimate, interleave, ratio, summarize } from '../statistics.ts';
import type { RoundTripRow, ThroughputRow } from './result.ts';
import { openTestbed, type Testbed, type TestbedMode } from './testbed.ts';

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

type Rounds = Record<TestbedMode, number[]>;

/** The medians of one round: a single wait for the scheduler outweighs the option's cost in a thousand round trips. */
const mediansOf = (testbed: Testbed, bytes: number, pings: number) =>
  testbed.roundTrips(bytes, pings).map((times) => summarize(times).p50) as [number, number];

function roundTripOf(medians: [number, number][] = []) {
  const [without, withOption] = [medians.map(([plain]) => plain), medians.map(([, sealed]) => sealed)];
  const increasePercent = percentAbove(ratio(withOption, without));
  return { without: estimate(without), with: estimate(withOption), increasePercent };
}

function throughputOf(rates: Rounds, option: TestbedMode) {
  const dropPercent = negated(percentAbove(ratio(rates[option], rates.plain)));
  return { without: estimate(rates.plain), with: estimate(rates[option]), dropPercent };
}

export async function measureOption({ quick, baseline, progress, signal }: ScenarioOptions) {
  const [rounds, pings, transfers, packets] = quick ? [4, 250, 4, 4000] : [40, 500, 100, 4000];
  const [roundTrip, throughput]: [RoundTripRow[], ThroughputRow[]] = [[], []];
  const own = openTestbed();
  if (!own) return { roundTrip, throughput };
  const other = baseline ? openTestbed(baseline) : undefined;
  const testbeds = other ? [own, other] : [own];
  /** A testbed blocks, so an abort gets its chance between measurements. */
  const breathe = () => setImmediate(undefined, { signal });
  try {
    for (const [bytes, paperPercent] of PAPER_ROUND_TRIP) {
      progress(`Round trips of ${bytes} bytes`);
      const medians = await interleave(testbeds, rounds, async (testbed) => {
        await breathe();
        return mediansOf(testbed, bytes, pings);
      });
      const baselinePercent = other && roundTripOf(medians.get(other)).increasePercent;
      roundTrip.push({ bytes, ...roundTripOf(medians.get(own)), baselinePercent, paperPercent });
    }
    for (const [bytes, paper] of PAPER_THROUGHPUT) {
      progress(`Throughput with ${bytes} bytes`);
      const rates = testbeds.map((): Rounds => ({ plain: [], sealing: [], opening: [] }));
      const variants = testbeds.flatMap((testbed, index) => MODES.map((mode) => ({ testbed, index, mode })));
      await interleave(variants, transfers, async ({ testbed, index, mode }) => {
        await breathe();
        rates[index]?.[mode].push((8 * bytes * packets) / testbed.transfer(bytes, packets, mode));
      });
      const [ownRates, otherRates] = rates as [Rounds, Rounds?];
      for (const option of ['sealing', 'opening'] as const) {
        const baselinePercent = otherRates && throughputOf(otherRates, option).dropPercent;
        const measured = { ...throughputOf(ownRates, option), baselinePercent };
        throughput.push({ bytes, option, ...measured, paperPercent: paper[option] });
      }
    }
    return { roundTrip, throughput };
  } finally {
    for (const testbed of testbeds) testbed.close();
  }
}
