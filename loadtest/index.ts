/** What the `sotto loadtest` commands do. Nothing here is loaded by a running server. */
import { existsSync } from 'node:fs';
import { access, constants, mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { OperatorError } from '../server/app/index.ts';
import { runClientScenario } from './client/index.ts';
import { measureCost } from './media/cost.ts';
import { measureMedia } from './media/index.ts';
import { Progress } from './progress.ts';
import { runRelayScenario } from './relay/index.ts';
import { changesOf } from './report/compare.ts';
import { PAGE_FILE, readReport, writeReport } from './report/files.ts';
import { highlightsOf } from './report/headline.ts';
import {
  gapsOf,
  goalsOf,
  jsonOf,
  newReport,
  PARTS,
  type Part,
  type Report,
  warningsOf,
} from './report/report.ts';
import { estimateText } from './report/text.ts';
import { type Runners, runParts } from './run.ts';
import { Unavailable } from './scenario.ts';
import { runServerScenario } from './server/index.ts';
import { readTarget, type TargetOptions } from './target.ts';
import { runTlsScenario } from './tls/index.ts';

export { planFor } from './planning.ts';

const SCENARIOS = {
  client: ['client'],
  server: ['server'],
  tls: ['tls'],
  relay: ['relay'],
  media: ['playout', 'cost'],
  all: PARTS,
} satisfies Record<string, readonly Part[]>;

export type Scenario = keyof typeof SCENARIOS;

const LIMIT_MS = { full: 60 * 60_000, quick: 5 * 60_000 };
const GRACE_MS = 15_000;

const local =
  <T>(runner: (options: Parameters<Runners[Part]>[0]) => Promise<T>): typeof runner =>
  async (options) => {
    if (options.target) throw new Unavailable('It measures only this machine. Run it without --target.');
    return runner(options);
  };

const RUNNERS: Runners = {
  server: runServerScenario,
  tls: runTlsScenario,
  client: local(runClientScenario),
  relay: local(runRelayScenario),
  playout: local(measureMedia),
  cost: local(measureCost),
};

export interface Output {
  out: string;
  compare?: string;
}

export interface Answer {
  json: unknown;
  text: string;
}

function answerOf(report: Report, out: string, earlier: Report | undefined): Answer {
  const goals = goalsOf(report);
  const unmet = goals.filter(({ met }) => !met);
  const changes = earlier && changesOf(report, earlier);
  const lines = [
    ...highlightsOf(report).map(({ figure, text }) => `${figure.padStart(9)} ${text}`),
    goals.length > 0 && `Targets met: ${goals.length - unmet.length} of ${goals.length}`,
    ...unmet.map(
      ({ name, measured, unit, goal, met }) =>
        `  ${met === null ? 'Inconclusive' : 'Missed'}: ${name}: ${`${estimateText(measured)} ${unit}`.trim()} (${goal})`,
    ),
    changes &&
      `Changed beyond both intervals: ${changes.filter(({ clear }) => clear).length} of ${changes.length} figures`,
    ...warningsOf(report),
    `The report is ${join(out, PAGE_FILE)}`,
  ];
  return { json: jsonOf(report), text: lines.filter(Boolean).join('\n') };
}

const readEarlier = ({ compare }: Output) => (compare === undefined ? undefined : readReport(compare));

function builtFolder(checkout: string): string {
  const dist = resolve(checkout, 'dist');
  if (existsSync(join(dist, 'loadtest'))) return dist;
  throw new OperatorError(
    `${checkout} is not a built checkout of Sotto. Run "npm ci && npm run build" in it.`,
  );
}

/** Rejects if nothing was measured. Otherwise the report is written, and `failure` says if it is incomplete. */
export async function runLoadTest(
  scenario: Scenario,
  options: Output & TargetOptions & { quick?: boolean; baseline?: string },
  signal: AbortSignal,
): Promise<Answer & { failure?: string | undefined }> {
  const { out, quick = false } = options;
  const earlier = await readEarlier(options);
  const target = await readTarget(options);
  const baseline = options.baseline === undefined ? undefined : builtFolder(options.baseline);
  await mkdir(out, { recursive: true });
  await access(out, constants.W_OK);

  const report = newReport({ quick, target: target !== undefined });
  const progress = new Progress();
  const hasFigures = () => Object.keys(report.results).length > 0;
  await runParts(SCENARIOS[scenario], RUNNERS, report, {
    quick,
    target,
    baseline,
    signal,
    limitMs: quick ? LIMIT_MS.quick : LIMIT_MS.full,
    graceMs: GRACE_MS,
    progress: (part, line) => progress.step(`${part}: ${line}`),
    async onOutcome(outcome) {
      progress.keep(`${outcome.part}: ${outcome.state}`);
      if (hasFigures()) await writeReport(out, report, earlier);
    },
  });

  const broken = report.outcomes.filter(({ state }) => state === 'failed' || state === 'stopped');
  const [cause] = gapsOf({ ...report, outcomes: [...broken, ...report.outcomes] });
  if (!hasFigures()) throw new OperatorError(`Nothing was measured. ${cause}`);
  const failure = broken.length > 0 ? `The report has only what was finished. ${cause}` : undefined;
  return { ...answerOf(report, out, earlier), failure };
}

/** Draws a report again from its figures. */
export async function redraw(path: string, options: Output): Promise<Answer> {
  const [report, earlier] = [await readReport(path), await readEarlier(options)];
  await writeReport(options.out, report, earlier);
  return answerOf(report, options.out, earlier);
}
