/** Runs the parts of a load test in turn. One that fails, hangs or is stopped loses nothing of the others. */
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Outcome, Part, Report, Results } from './report/report.ts';
import { type ScenarioOptions, Unavailable } from './scenario.ts';

export type Runners = { [P in Part]: (options: ScenarioOptions) => Promise<Results[P]> };

export interface Run extends Omit<ScenarioOptions, 'progress'> {
  signal: AbortSignal;
  /** How long one part may take, and how long it then has to clean up. */
  limitMs: number;
  graceMs: number;
  progress(part: Part, line: string): void;
  /** Called after each part, when the report has its outcome. */
  onOutcome(outcome: Outcome): Promise<void>;
}

async function attempt<P extends Part>(part: P, runners: Runners, report: Report, run: Run) {
  const { quick, target, baseline, limitMs, graceMs } = run;
  const ended = new AbortController();
  const overdue = new AbortController();
  const timer = setTimeout(() => overdue.abort(), limitMs);
  const signal = AbortSignal.any([run.signal, overdue.signal]);
  async function giveUp(): Promise<never> {
    await once(signal, 'abort');
    await sleep(graceMs, undefined, { signal: ended.signal });
    throw signal.reason;
  }
  try {
    signal.throwIfAborted();
    const progress = (line: string) => run.progress(part, line);
    report.results[part] = await Promise.race([
      giveUp(),
      runners[part]({ quick, target, baseline, signal, progress }),
    ]);
    return { state: 'measured' } as const;
  } catch (error) {
    if (run.signal.aborted) return { state: 'stopped', reason: 'The run was interrupted.' } as const;
    if (signal.aborted)
      return { state: 'failed', reason: `It took more than ${limitMs / 60_000} minutes.` } as const;
    const [reason] = (error instanceof Error ? error.message : String(error)).split('\n');
    return { state: error instanceof Unavailable ? 'skipped' : 'failed', reason } as const;
  } finally {
    clearTimeout(timer);
    ended.abort();
  }
}

export async function runParts(
  parts: readonly Part[],
  runners: Runners,
  report: Report,
  run: Run,
): Promise<void> {
  for (const part of parts) {
    const start = performance.now();
    const outcome = {
      part,
      ...(await attempt(part, runners, report, run)),
      seconds: (performance.now() - start) / 1000,
    };
    report.outcomes.push(outcome);
    await run.onOutcome(outcome);
  }
}
