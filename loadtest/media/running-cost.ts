/** What a running call costs in CPU and data. All kinds of call run at once, so the machine's drift is the same for each. */
import { join } from 'node:path';
import type { ScenarioOptions } from '../scenario.ts';
import { LoopbackCalls, type Recording, withChromium } from './loopback-calls.ts';
import type { Variant } from './page-api.ts';

export interface CostPlan {
  rounds: number;
  /** The browser compiles the worker's code as it runs. */
  warmUpMs: number;
  measureMs: number;
}

export interface CostRounds {
  variant: Variant;
  isBaseline: boolean;
  rounds: Recording[];
}

const OWN = ['bare', 'idle', 'boat', 'low-data'] as const;
const OF_BASELINE = ['bare', 'boat'] as const;

export async function measureRunningCost(
  { baseline, progress, signal }: ScenarioOptions,
  { rounds, ...times }: CostPlan,
): Promise<CostRounds[]> {
  const kinds: CostRounds[] = [
    ...OWN.map((variant) => ({ variant, isBaseline: false, rounds: [] })),
    ...(baseline ? OF_BASELINE : []).map((variant) => ({ variant, isBaseline: true, rounds: [] })),
  ];
  const baselinePages = baseline && join(baseline, 'bench');
  for (let round = 0; round < rounds; round++) {
    progress(`CPU and data of a running call, round ${round + 1} of ${rounds}`);
    const first = round % kinds.length;
    // New processes in each round, because one process can be slower than another for as long as it lives.
    await withChromium(signal, async (browser, setup) => {
      const pages: [CostRounds, LoopbackCalls][] = [];
      for (const kind of [...kinds.slice(first), ...kinds.slice(0, first)]) {
        pages.push([
          kind,
          await LoopbackCalls.open(setup, browser, kind.isBaseline ? baselinePages : undefined),
        ]);
      }
      const take = { ...times, path: { delayMs: 1 }, watchPlayout: false };
      await Promise.all(
        pages.map(async ([{ variant, rounds }, page]) =>
          rounds.push(await page.record({ ...take, calls: [{ variant, seed: 1 }] })),
        ),
      );
    });
  }
  return kinds;
}
