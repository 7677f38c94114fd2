/** This build against another, on private calls between two domains. */
import { DEFAULT_MODE } from '../../shared/sealed-id/modes.ts';
import type { TestSetup } from '../generator/setup.ts';
import { atMost, type ScenarioOptions } from '../scenario.ts';
import { onOwnDomains } from './fixture.ts';
import { compareInTurns, STEADY } from './turns.ts';

/** As in the comparison of the modes. */
const QUEUED = { calls: 400, pace: { queue: 100 } };

export async function compareWithBaseline(setup: TestSetup, dist: string, options: ScenarioOptions) {
  options.progress('Starting two domains of each build');
  const ours = { ...(await onOwnDomains(setup)), mode: DEFAULT_MODE };
  const theirs = { ...(await onOwnDomains(setup, dist)), mode: DEFAULT_MODE };
  const loads = options.quick ? [QUEUED] : [QUEUED, STEADY];
  const result = await compareInTurns(setup, 'the baseline', [ours, theirs], loads, options);
  const goals = result.comparisons.map(({ name, cpuRatio }) =>
    atMost(0.6, `CPU per private call against ${name}`, cpuRatio),
  );
  return { ...result, goals };
}
