/** Whether a call costs more in a domain of many accounts. It would, if a home searched for a pseudonym's owner. */
import { MODES } from '../../shared/sealed-id/modes.ts';
import { failureNotes, measure, shuffle, warmUp } from '../generator/drive.ts';
import { startHost } from '../generator/host.ts';
import type { TestSetup } from '../generator/setup.ts';
import { Traffic } from '../generator/traffic.ts';
import { atMost, type ScenarioOptions } from '../scenario.ts';
import { interleave, ratio } from '../statistics.ts';
import type { AccountsCost } from './result.ts';

const [FEW, MANY] = [1000, 100_000];
const [ROUNDS, CALLS, QUEUE] = [48, 120, 40];
/** What counts as flat. */
const LIMIT = 1.1;

export async function measureAccounts(setup: TestSetup, { progress }: ScenarioOptions) {
  progress(`Making domains of ${FEW} and ${MANY} accounts`);
  // In one process, so that both run the same compiled code.
  const host = await startHost(setup);
  const sizes: Traffic[] = [];
  for (const accounts of [FEW, MANY]) {
    const home = await host.start({ name: `of${accounts}.test`, accounts });
    sizes.push(await Traffic.open(setup, { home, transport: 'wss' }));
  }
  const variants = MODES.flatMap((mode) => sizes.map((traffic) => ({ mode, traffic })));
  const first = await Promise.all(variants.map(({ mode, traffic }) => traffic.calls(300, mode)));
  await warmUp(setup, shuffle(first.flat()));

  const rounds = await interleave(variants, ROUNDS, async ({ mode, traffic }, round) => {
    progress(`Accounts, round ${round + 1} of ${ROUNDS}: ${mode}`);
    return measure(setup, host, await traffic.calls(CALLS, mode), { queue: QUEUE });
  });
  const accounts = MODES.map((mode): AccountsCost => {
    const [few = [], many = []] = variants
      .filter((variant) => variant.mode === mode)
      .map((variant) => (rounds.get(variant) ?? []).map((run) => run.cpuMsPerCall));
    return { mode, few: FEW, many: MANY, cpuRatio: ratio(many, few) };
  });
  const worst = accounts.reduce((a, b) => (b.cpuRatio.value > a.cpuRatio.value ? b : a));
  const name = `CPU per call with 100,000 accounts against 1,000, in the worst mode (${worst.mode})`;
  const notes = failureNotes('Accounts', [...rounds.values()].flat());
  return { accounts, goals: [atMost(LIMIT, name, worst.cpuRatio)], notes };
}
