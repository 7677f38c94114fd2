/** The media scenario: playout under jitter and stalls, and the cost of the frame layer, in real Chromium. */

import { PLAYOUT_POLICIES, RATES } from '../../shared/boat/index.ts';
import { type Goal, judge, type ScenarioOptions } from '../scenario.ts';
import { differences, estimate, exact, interleave, ratio, summarize } from '../statistics.ts';
import { FRAMES_PER_SECOND } from './cost-page-api.ts';
import type { Impairments } from './impaired-path.ts';
import { LoopbackCalls, type Recording, type Stream } from './loopback-calls.ts';
import type { Variant } from './page-api.ts';
import type { MediaResult, PathName, PlayoutRow } from './result.ts';

const VARIANTS: readonly Variant[] = [...PLAYOUT_POLICIES, 'bare'];
const CALLS_FOR_CPU = 3;

const JITTER = {
  delayMs: 40,
  jitterMs: 10,
  loss: 0.02,
  bursts: { everyMs: 4000, forMs: 500, jitterMs: 150 },
};
const stalls = (everyMs: number) => ({ delayMs: 40, stalls: { everyMs, forMs: 1500 } });

interface Plan {
  paths: { name: PathName; impairments: Impairments; seeds: number; seconds: number }[];
  warmUpMs: number;
  cpu: { rounds: number; warmUpMs: number; measureMs: number };
}

const FULL: Plan = {
  paths: [
    { name: 'jitter', impairments: JITTER, seeds: 3, seconds: 30 },
    { name: 'stalls', impairments: stalls(15_000), seeds: 1, seconds: 45 },
  ],
  warmUpMs: 3000,
  cpu: { rounds: 3, warmUpMs: 5000, measureMs: 4000 },
};

const QUICK: Plan = {
  paths: [
    { name: 'jitter', impairments: JITTER, seeds: 1, seconds: 3 },
    { name: 'stalls', impairments: stalls(4000), seeds: 1, seconds: 5 },
  ],
  warmUpMs: 1000,
  cpu: { rounds: 2, warmUpMs: 400, measureMs: 800 },
};

export function measureMedia({ quick, progress, signal }: ScenarioOptions): Promise<MediaResult> {
  const plan = quick ? QUICK : FULL;
  return LoopbackCalls.use(signal, async (loopback) => {
    const traces: Record<PathName, Stream[]> = { jitter: [], stalls: [] };
    for (const { name, impairments: path, seeds, seconds } of plan.paths) {
      for (let seed = 1; seed <= seeds; seed++) {
        progress(`Playout under ${name}, seed ${seed} of ${seeds}`);
        const take = { path, seed, warmUpMs: plan.warmUpMs, measureMs: 1000 * seconds, watchPlayout: true };
        traces[name].push(...(await loopback.record({ ...take, variants: VARIANTS })).streams);
      }
    }
    progress('CPU with and without the frame layer');
    const cost = await measureCost(loopback, plan.cpu);
    return {
      quick,
      chromium: loopback.version,
      paths: plan.paths.map(({ seeds, ...path }) => ({ ...path, traces: 2 * seeds })),
      playout: plan.paths.flatMap(({ name }) =>
        VARIANTS.map((variant) => rowOf(name, variant, traces[name])),
      ),
      ...cost,
      goals: goalsOf(traces, cost),
    };
  });
}

type Cost = Pick<MediaResult, 'cpuPercent' | 'bytes'>;

async function measureCost(loopback: LoopbackCalls, { rounds, ...times }: Plan['cpu']): Promise<Cost> {
  const results = await interleave(['bare', 'idle', 'boat'] as const, rounds, (variant) => {
    const variants = Array<Variant>(CALLS_FOR_CPU).fill(variant);
    return loopback.record({ ...times, variants, path: { delayMs: 1 }, seed: 1, watchPlayout: false });
  });
  const [bare = [], idle = [], boat = []] = results.values();
  const cpu = (takes: Recording[]) => takes.map(({ cpuPercent, streams }) => cpuPercent / streams.length);
  const longest = (takes: Recording[]) =>
    Math.max(...takes.flatMap(({ streams }) => streams.flatMap(({ packetLengths }) => packetLengths)));
  const [barePacket, protectedPacket] = [longest(bare), longest(boat)];
  const padding = RATES[0].capacity - RATES[0].bitrate / 8 / FRAMES_PER_SECOND;
  return {
    cpuPercent: {
      bare: estimate(cpu(bare)),
      protected: estimate(cpu(boat)),
      handOver: estimate(differences(cpu(idle), cpu(bare))),
      layer: estimate(differences(cpu(boat), cpu(bare))),
    },
    bytes: { barePacket, protectedPacket, padding, overhead: protectedPacket - barePacket - padding },
  };
}

function figuresOf(variant: Variant, all: Stream[]) {
  const streams = all.filter((stream) => stream.variant === variant);
  return {
    median: streams.map(({ delaysMs }) => summarize(delaysMs).p50),
    p90: streams.map(({ delaysMs }) => summarize(delaysMs).p90),
    concealed: streams.map(({ concealedSamples, samples }) => (100 * concealedSamples) / samples),
    dropped: streams.map(({ dropped, packets }) => (100 * dropped) / packets),
  };
}

function rowOf(path: PathName, variant: Variant, streams: Stream[]): PlayoutRow {
  const { median, p90, concealed, dropped } = figuresOf(variant, streams);
  return {
    path,
    variant,
    medianDelayMs: estimate(median),
    p90DelayMs: estimate(p90),
    concealedPercent: estimate(concealed),
    droppedPercent: estimate(dropped),
  };
}

function goalsOf(traces: Record<PathName, Stream[]>, { cpuPercent, bytes }: Cost): Goal[] {
  const [boat, browser] = [figuresOf('boat', traces.jitter), figuresOf('browser', traces.jitter)];
  const more = (figure: 'concealed' | 'median') => estimate(differences(boat[figure], browser[figure]));
  const afterStalls = ratio(figuresOf('boat', traces.stalls).p90, figuresOf('browser', traces.stalls).p90);
  return [
    judge('Concealment under jitter, boat less browser', more('concealed'), 'at most', 0.5, '%'),
    judge('Median delay under jitter, boat less browser', more('median'), 'at most', 10, 'ms'),
    judge('90th-percentile delay with stalls, boat over browser', afterStalls, 'under', 0.25, ''),
    judge("The frame layer's share of a core, per direction", cpuPercent.layer, 'under', 2, '%'),
    judge('Added to a frame before padding', exact(bytes.overhead), 'at most', 40, 'B'),
  ];
}
