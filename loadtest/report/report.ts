/** `report.json`: all that a run measured. The page, the tables and the chart are drawn from it alone. */
import { arch, availableParallelism, cpus, loadavg, release, totalmem, type } from 'node:os';
import { z } from 'zod';
import type { ClientResult } from '../client/result.ts';
import type { CostResult } from '../media/cost.ts';
import type { MediaResult } from '../media/result.ts';
import type { RelayResult } from '../relay/result.ts';
import type { Goal } from '../scenario.ts';
import type { QueueRow, ServerResult } from '../server/result.ts';
import { sum } from '../statistics.ts';
import type { TlsResult } from '../tls/result.ts';

export const FORMAT = 'sotto-loadtest';
export const VERSION = 1;

/** The `media` scenario has two parts, which succeed or fail apart. */
export interface Results {
  server: ServerResult;
  tls: TlsResult;
  client: ClientResult;
  relay: RelayResult;
  playout: MediaResult;
  cost: CostResult;
}

export const PARTS = ['server', 'tls', 'client', 'relay', 'playout', 'cost'] as const;
export type Part = (typeof PARTS)[number];

const outcome = z.object({
  part: z.enum(PARTS),
  state: z.enum(['measured', 'skipped', 'failed', 'stopped']),
  seconds: z.number(),
  reason: z.string().optional(),
});

/** All but the figures. */
export const envelope = z.object({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  startedAt: z.iso.datetime(),
  quick: z.boolean(),
  /** Whether the server was an operator's own. Its address is not kept. */
  target: z.boolean(),
  machine: z.object({
    processor: z.string(),
    cores: z.number(),
    memoryGigabytes: z.number(),
    system: z.string(),
    node: z.string(),
    /** Over the minute before the run. */
    load: z.number(),
  }),
  outcomes: z.array(outcome),
  results: z.partialRecord(z.enum(PARTS), z.looseObject({})),
});

export type Outcome = z.infer<typeof outcome>;
export type Report = Omit<z.infer<typeof envelope>, 'results'> & { results: Partial<Results> };

export const newReport = (run: Pick<Report, 'quick' | 'target'>): Report => ({
  format: FORMAT,
  version: VERSION,
  startedAt: new Date().toISOString(),
  ...run,
  machine: {
    processor: cpus()[0]?.model.trim() ?? 'unknown',
    cores: availableParallelism(),
    memoryGigabytes: Math.round(totalmem() / 2 ** 30),
    system: `${type()} ${release()} ${arch()}`,
    node: process.versions.node,
    load: loadavg()[0] ?? 0,
  },
  outcomes: [],
  results: {},
});

const fixedFields = ({ mode, queue, calls, failed, meanMs, p99Ms, cpuMsPerCall }: QueueRow) => ({
  mode,
  queue,
  calls,
  failed,
  meanMs,
  p99Ms,
  cpuMsPerCall,
});

/** Outside scripts read `server`, so its fields stay as they are. */
export const jsonOf = (report: Report) => ({
  ...report,
  server: report.results.server?.rows.map(fixedFields) ?? [],
});

export const goalsOf = ({ results }: Report): Goal[] =>
  PARTS.flatMap((part) => (results[part] as { goals?: Goal[] } | undefined)?.goals ?? []);

/** One line for each thing that the run was asked for and has not measured. */
export const gapsOf = ({ outcomes, results }: Report): string[] =>
  outcomes.flatMap(({ part, state, reason }) =>
    state === 'measured'
      ? ((results[part] as { skipped?: string[] } | undefined)?.skipped ?? []).map(
          (line) => `${part}: ${line}`,
        )
      : `${part} ${state === 'failed' ? state : `was ${state}`}: ${reason}`,
  );

/** What a reader must know before trusting the figures. */
export function warningsOf(report: Report): string[] {
  const { server, tls } = report.results;
  const failed = sum([...(server?.rows ?? []), ...(tls?.rows ?? [])].map((row) => row.failed));
  return [...gapsOf(report), ...(failed > 0 ? [`Calls that failed, and are in no delay: ${failed}.`] : [])];
}
