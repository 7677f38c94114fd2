/** Runs prepared calls at a pace, and times each from when it was due, however late it was sent. */
import { setTimeout as sleep } from 'node:timers/promises';
import { refusal } from './errors.ts';
import type { Meter } from './host.ts';
import type { TestSetup } from './setup.ts';

/** Resolves, once it is over, to the `performance.now()` at which it rang. Rejects with why it failed. */
export type Job = () => Promise<number>;

/** So many in flight, the next being due when one ends; or so many a second, whatever becomes of them. */
export type Pace = { queue: number } | { rate: number };

export interface Run {
  calls: number;
  /** Of those that succeeded. */
  delaysMs: number[];
  /** One reason for each that did not. */
  failures: string[];
  seconds: number;
}

export interface MeteredRun extends Run {
  /** NaN without a meter. */
  cpuMsPerCall: number;
}

export async function drive({ signal }: Pick<TestSetup, 'signal'>, jobs: Job[], pace: Pace): Promise<Run> {
  const delaysMs: number[] = [];
  const failures: string[] = [];
  const attempt = (job: Job, due: number) =>
    job().then(
      (rang) => delaysMs.push(rang - due),
      (error: NodeJS.ErrnoException) => failures.push(error.code ?? error.message),
    );
  const start = performance.now();

  if ('queue' in pace) {
    const waiting = jobs.values();
    const slot = async () => {
      let due = start;
      for (const job of waiting) {
        if (signal.aborted) return;
        await attempt(job, due);
        due = performance.now();
      }
    };
    await Promise.all(Array.from({ length: pace.queue }, slot));
  } else {
    const attempts = [];
    for (const [index, job] of jobs.entries()) {
      const due = start + (index * 1000) / pace.rate;
      // A timer may fire early, by this clock.
      while (performance.now() < due && !signal.aborted) await sleep(due - performance.now());
      if (signal.aborted) break;
      attempts.push(attempt(job, due));
    }
    await Promise.all(attempts);
  }
  signal.throwIfAborted();
  return { calls: jobs.length, delaysMs, failures, seconds: (performance.now() - start) / 1000 };
}

export async function measure(
  setup: TestSetup,
  meter: Meter | undefined,
  jobs: Job[],
  pace: Pace,
): Promise<MeteredRun> {
  const cpuMs = async () => (await meter?.cpuMs()) ?? Number.NaN;
  const before = await cpuMs();
  const run = await drive(setup, jobs, pace);
  return { ...run, cpuMsPerCall: ((await cpuMs()) - before) / run.calls };
}

/** Lets the compiler finish with the server's code, and gives up at once on a server that refuses calls. */
export async function warmUp(setup: TestSetup, jobs: Job[]): Promise<void> {
  const { failures } = await drive(setup, jobs, { queue: 20 });
  if (failures.length > 0) refusal(new Error(failures[0]));
}

export function shuffle<T>(items: T[]): T[] {
  const keyed = items.map((item) => ({ item, key: Math.random() }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

/** A sentence for the report, if any call failed. */
export function failureNotes(what: string, runs: Run[]): string[] {
  const failures = runs.flatMap((run) => run.failures);
  return failures.length > 0
    ? [`${what}: ${failures.length} failed (${[...new Set(failures)].join('; ')}).`]
    : [];
}
