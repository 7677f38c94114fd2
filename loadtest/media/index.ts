/** The media scenario: playout under jitter, stalls and loss, and the cost of the frame layer, in real Chromium. */

import { PLAYOUT_POLICIES } from '../../shared/boat/index.ts';
import { atMost, type Goal, judge, type ScenarioOptions } from '../scenario.ts';
import { differences, estimate, ratio, summarize } from '../statistics.ts';
import type { Impairments } from './impaired-path.ts';
import { LoopbackCalls, type Stream, withChromium } from './loopback-calls.ts';
import type { Variant } from './page-api.ts';
import type { CallRow, MediaResult, PathName, PlayoutRow } from './result.ts';
import { type CostPlan, type CostRounds, measureRunningCost } from './running-cost.ts';

const POLICIES: readonly Variant[] = [...PLAYOUT_POLICIES, 'bare'];
/** More would leave the calls waiting for the CPU on two cores. */
const CALLS_AT_ONCE = 6;

const JITTER = {
  delayMs: 40,
  jitterMs: 10,
  loss: 0.02,
  bursts: { everyMs: 4000, forMs: 500, jitterMs: 150 },
};
const stalls = (everyMs: number) => ({ delayMs: 40, stalls: { everyMs, forMs: 1500 } });

const LOSS = { delayMs: 40, jitterMs: 10, loss: 0.1 };

interface PathPlan {
  name: PathName;
  impairments: Impairments;
  /** Each variant, with its number of seeds. */
  seeds: Partial<Record<Variant, number>>;
  warmUpMs: number;
  seconds: number;
}

const once = Object.fromEntries(POLICIES.map((variant) => [variant, 1]));

const FULL: { paths: PathPlan[]; cost: CostPlan } = {
  paths: [
    {
      name: 'jitter',
      impairments: JITTER,
      seeds: { boat: 7, classic: 2, browser: 2, bare: 7 },
      warmUpMs: 3000,
      seconds: 30,
    },
    {
      name: 'stalls',
      impairments: stalls(15_000),
      seeds: { ...once, boat: 2, browser: 2 },
      warmUpMs: 3000,
      seconds: 30,
    },
    // Both the browser and the frame layer add redundancy only after reports of loss.
    {
      name: 'loss',
      impairments: LOSS,
      seeds: { boat: 2, 'low-data': 2, bare: 2 },
      warmUpMs: 15_000,
      seconds: 30,
    },
  ],
  cost: { rounds: 5, warmUpMs: 12_000, measureMs: 8000 },
};

const QUICK: typeof FULL = {
  paths: [
    { name: 'jitter', impairments: JITTER, seeds: once, warmUpMs: 1000, seconds: 3 },
    { name: 'stalls', impairments: stalls(4000), seeds: once, warmUpMs: 1000, seconds: 5 },
  ],
  cost: { rounds: 2, warmUpMs: 1000, measureMs: 1500 },
};

type Traces = Map<PathName, Stream[]>;

export async function measureMedia(options: ScenarioOptions): Promise<MediaResult> {
  const { quick, progress, signal } = options;
  const plan = quick ? QUICK : FULL;
  const traces: Traces = new Map();
  const chromium = await withChromium(signal, async (browser, setup) => {
    const loopback = await LoopbackCalls.open(setup, browser);
    for (const { name, impairments: path, seeds, warmUpMs, seconds } of plan.paths) {
      const all = callsOf(seeds);
      const streams: Stream[] = [];
      for (let done = 0; done < all.length; done += CALLS_AT_ONCE) {
        progress(`Playout under ${name}, ${done} of ${all.length} calls done`);
        const calls = all.slice(done, done + CALLS_AT_ONCE);
        const take = { calls, path, warmUpMs, measureMs: 1000 * seconds, watchPlayout: true };
        streams.push(...(await loopback.record(take)).streams);
      }
      traces.set(name, streams);
    }
    return browser.version();
  });
  const costs = await measureRunningCost(options, plan.cost);
  return {
    quick,
    chromium,
    paths: plan.paths.map(({ name, impairments, seconds }) => ({ name, impairments, seconds })),
    playout: plan.paths.flatMap(({ name, seeds }) =>
      (Object.keys(seeds) as Variant[]).map((variant) => rowOf(name, variant, traces)),
    ),
    calls: costs.map((cost) => callRowOf(cost, costs)),
    goals: [...playoutGoals(traces), ...costGoals(costs)],
  };
}

/** Seed by seed, so that the calls that are compared run at the same time. */
const callsOf = (seeds: PathPlan['seeds']) =>
  Object.entries(seeds)
    .flatMap(([variant, length]) =>
      Array.from({ length }, (_, at) => ({ variant: variant as Variant, seed: at + 1 })),
    )
    .sort((a, b) => a.seed - b.seed);

function figuresOf(path: PathName, variant: Variant, traces: Traces) {
  const streams = (traces.get(path) ?? []).filter((stream) => stream.variant === variant);
  return {
    median: streams.map(({ delaysMs }) => summarize(delaysMs).p50),
    p90: streams.map(({ delaysMs }) => summarize(delaysMs).p90),
    concealed: streams.map(({ concealedSamples, samples }) => (100 * concealedSamples) / samples),
    dropped: streams.map(({ dropped, packets }) => (100 * dropped) / packets),
  };
}

function rowOf(path: PathName, variant: Variant, traces: Traces): PlayoutRow {
  const { median, p90, concealed, dropped } = figuresOf(path, variant, traces);
  return {
    path,
    variant,
    traces: median.length,
    medianDelayMs: estimate(median),
    p90DelayMs: estimate(p90),
    concealedPercent: estimate(concealed),
    droppedPercent: estimate(dropped),
  };
}

function playoutGoals(traces: Traces): Goal[] {
  const beside = (path: PathName, other: Variant, figure: 'concealed' | 'median' | 'p90') =>
    [figuresOf(path, 'boat', traces)[figure], figuresOf(path, other, traces)[figure]] as const;
  const more = (figure: 'concealed' | 'median') => estimate(differences(...beside('jitter', 'bare', figure)));
  const afterStalls = ratio(...beside('stalls', 'browser', 'p90'));
  return [
    ...(traces.has('loss')
      ? [
          atMost(
            0.5,
            'Concealment at 10% loss, boat over bare',
            ratio(...beside('loss', 'bare', 'concealed')),
          ),
        ]
      : []),
    // No interval can show that two figures are equal. The browser moves its delay in steps of 20 ms.
    judge('Concealment under jitter, boat less bare', more('concealed'), 'at most', 0.1, '%'),
    judge('Median delay under jitter, boat less bare', more('median'), 'at most', 10, 'ms'),
    judge('90th-percentile delay with stalls, boat over browser', afterStalls, 'under', 0.25, ''),
  ];
}

const roundsOf = (costs: CostRounds[], variant: Variant, isBaseline = false) =>
  costs.find((cost) => cost.variant === variant && cost.isBaseline === isBaseline)?.rounds ?? [];
const cpuOf = (rounds: CostRounds['rounds']) =>
  rounds.map(({ cpuPercent, streams }) => cpuPercent / streams.length);
const dataOf = (rounds: CostRounds['rounds']) =>
  estimate(rounds.map(({ bytesPerMinute }) => bytesPerMinute / 1e6));

function callRowOf({ variant, isBaseline, rounds }: CostRounds, costs: CostRounds[]): CallRow {
  return {
    variant,
    isBaseline,
    cpuPercent: estimate(cpuOf(rounds)),
    addedCpuPercent: estimate(differences(cpuOf(rounds), cpuOf(roundsOf(costs, 'bare', isBaseline)))),
    megabytesPerMinute: dataOf(rounds),
    packetBytes: Math.max(
      ...rounds.flatMap(({ streams }) => streams.flatMap(({ packetLengths }) => packetLengths)),
    ),
  };
}

function costGoals(costs: CostRounds[]): Goal[] {
  const data = dataOf(roundsOf(costs, 'low-data'));
  const goals = [
    judge('Data for a minute with low data, both ways and with headers', data, 'at most', 0.5, 'MB'),
  ];
  if (!costs.some(({ isBaseline }) => isBaseline)) return goals;
  const cpu = (variant: Variant, isBaseline = false) => cpuOf(roundsOf(costs, variant, isBaseline));
  const layer = differences(cpu('boat'), cpu('bare'));
  // Each build's own `bare` has that build's settings of Opus, so only the second goal counts what those cost.
  const overBaseline = (bare: number[]) => ratio(layer, differences(cpu('boat', true), bare));
  return [
    ...goals,
    atMost(0.5, "The frame layer's CPU, over the baseline's", overBaseline(cpu('bare', true))),
    atMost(0.5, "The same with the encoder's settings, over the baseline's", overBaseline(cpu('bare'))),
  ];
}
