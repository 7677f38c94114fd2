/** The statistics of every scenario. All intervals are 95% confidence intervals, by Student's t. */

export interface Estimate {
  value: number;
  low: number;
  high: number;
}

/** `low` and `high` bound the mean. */
export interface Summary {
  count: number;
  mean: number;
  deviation: number;
  low: number;
  high: number;
  min: number;
  p50: number;
  p90: number;
  p99: number;
  max: number;
}

/** The 97.5% points of Student's t for 1 to 4 degrees of freedom, where the series below is too coarse. */
const T_OF_FEW = [12.706, 4.303, 3.182, 2.776];
const Z = 1.959964;

/** Abramowitz and Stegun, 26.7.5. */
const studentT = (degrees: number): number =>
  T_OF_FEW[degrees - 1] ??
  Z +
    (Z ** 3 + Z) / (4 * degrees) +
    (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / (96 * degrees ** 2) +
    (3 * Z ** 7 + 19 * Z ** 5 + 17 * Z ** 3 - 15 * Z) / (384 * degrees ** 3);

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const mean = (values: readonly number[]): number => sum(values) / values.length;

/** The sample standard deviation. Like all that rests on it, it is NaN for fewer than two values. */
export function deviation(values: readonly number[]): number {
  const centre = mean(values);
  return values.length < 2
    ? Number.NaN
    : Math.sqrt(sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1));
}

/** By nearest rank, so the result is a value that was measured. `sorted` is in rising order. */
export const percentile = (sorted: readonly number[], percent: number): number =>
  sorted[Math.max(0, Math.ceil((percent * sorted.length) / 100) - 1)] ?? Number.NaN;

const marginOf = (values: readonly number[]) =>
  (studentT(values.length - 1) * deviation(values)) / Math.sqrt(values.length);

const around = (value: number, margin: number): Estimate => ({
  value,
  low: value - margin,
  high: value + margin,
});

/** A count that is the same in every run, such as the bytes of a file. */
export const exact = (value: number): Estimate => around(value, 0);

/** The mean of independent values. */
export const estimate = (values: readonly number[]): Estimate => around(mean(values), marginOf(values));

export function summarize(values: readonly number[]): Summary {
  const sorted = values.toSorted((a, b) => a - b);
  const { value, low, high } = estimate(values);
  return {
    count: values.length,
    mean: value,
    deviation: deviation(values),
    low,
    high,
    min: percentile(sorted, 0),
    p50: percentile(sorted, 50),
    p90: percentile(sorted, 90),
    p99: percentile(sorted, 99),
    max: percentile(sorted, 100),
  };
}

/** `a - factor × b`, round by round. */
export function differences(a: readonly number[], b: readonly number[], factor = 1): number[] {
  if (a.length !== b.length) throw new RangeError('Both sides need one value for each round');
  return a.map((value, round) => value - factor * (b[round] as number));
}

/**
 * The ratio of two means, from one value of each for every round. Whatever slows a whole round cancels out,
 * so the interval is that of the paired residuals (the ratio estimator).
 */
export function ratio(measured: readonly number[], baseline: readonly number[]): Estimate {
  const value = sum(measured) / sum(baseline);
  return around(value, marginOf(differences(measured, baseline, value)) / mean(baseline));
}

/**
 * Measures every variant once a round, and gives each one's results in the order of the rounds. Each round
 * starts one variant later, and every other round runs backwards, so none always follows the same neighbour.
 */
export async function interleave<Variant, Result>(
  variants: readonly Variant[],
  rounds: number,
  measure: (variant: Variant, round: number) => Promise<Result>,
): Promise<Map<Variant, Result[]>> {
  const results = new Map(variants.map((variant): [Variant, Result[]] => [variant, []]));
  for (let round = 0; round < rounds; round++) {
    const first = round % variants.length;
    const order = [...variants.slice(first), ...variants.slice(0, first)];
    for (const variant of round % 2 ? order.reverse() : order) {
      const result = await measure(variant, round);
      results.get(variant)?.push(result);
    }
  }
  return results;
}
