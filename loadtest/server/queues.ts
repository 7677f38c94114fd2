/** PrivaSIP's tables 2 to 7, and the rate at which a queue stops draining. */
import { DEFAULT_MODE, type Mode } from '../../shared/sealed-id/modes.ts';
import { drive, failureNotes, type MeteredRun, measure } from '../generator/drive.ts';
import type { ScenarioOptions } from '../scenario.ts';
import { summarize } from '../statistics.ts';
import type { Fixture } from './fixture.ts';
import type { QueueRow, SustainedRate } from './result.ts';

const QUEUES = { full: [100, 400, 700, 1000], quick: [100, 300] };
/** The paper's number of calls for each row. */
const CALLS = 1000;

const SUSTAINED_P99_MS = 250;
/** Of the rate at which a full queue drained. The first that holds is reported. */
const TRIED_SHARES = [0.9, 0.75, 0.6, 0.45, 0.3, 0.15];

export async function measureQueues(stage: Fixture, { quick, progress }: ScenarioOptions) {
  const rows: QueueRow[] = [];
  const runs: MeteredRun[] = [];
  for (const queue of quick ? QUEUES.quick : QUEUES.full) {
    for (const mode of stage.modes) {
      progress(`${mode} with ${queue} calls in flight`);
      const jobs = await stage.traffic.calls(quick ? queue : CALLS, mode);
      const run = await measure(stage.setup, stage.meter, jobs, { queue });
      const delayMs = summarize(run.delaysMs);
      runs.push(run);
      rows.push({
        mode,
        queue,
        calls: run.calls,
        failed: run.failures.length,
        meanMs: delayMs.mean,
        p99Ms: delayMs.p99,
        cpuMsPerCall: stage.meter ? run.cpuMsPerCall : null,
        callsPerSecond: delayMs.count / run.seconds,
        delayMs,
      });
    }
  }
  return { rows, notes: failureNotes('Queued calls', runs) };
}

export async function measureSustained(
  stage: Fixture,
  rows: QueueRow[],
  { quick, progress }: ScenarioOptions,
) {
  const seconds = quick ? 1 : 3;
  async function highestRate(mode: Mode): Promise<number> {
    const drained = Math.max(...rows.filter((row) => row.mode === mode).map((row) => row.callsPerSecond));
    for (const share of TRIED_SHARES) {
      const rate = Math.ceil(drained * share);
      progress(`${mode} at ${rate} calls a second`);
      const run = await drive(stage.setup, await stage.traffic.calls(rate * seconds, mode), { rate });
      if (run.failures.length === 0 && summarize(run.delaysMs).p99 <= SUSTAINED_P99_MS) return rate;
    }
    return 0;
  }

  const sustained: SustainedRate[] = [];
  for (const mode of stage.modes.filter((mode) => !quick || mode === DEFAULT_MODE)) {
    sustained.push({ mode, callsPerSecond: await highestRate(mode) });
  }
  const note =
    `A rate counts as sustained if, for ${seconds} s, no call fails and 99% ring within ${SUSTAINED_P99_MS} ms. ` +
    'Rates are tried downwards from the one at which a full queue drained.';
  return { sustained, notes: [note] };
}
