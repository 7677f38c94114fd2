/** A report's folder: writing it, and reading it back. */

import { mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { FILE_LIMITS } from '../../shared/base/limits.ts';
import { changesOf, changesTable } from './compare.ts';
import { csvOf } from './csv.ts';
import { headlineChart } from './headline.ts';
import { pageOf } from './page.ts';
import { envelope, FORMAT, jsonOf, type Report } from './report.ts';
import { tablesOf } from './sections/index.ts';

const JSON_FILE = 'report.json';
export const PAGE_FILE = 'report.html';
const CHART_FILE = 'headline.svg';

/** The message is one line that names the cause and the remedy. */
class NotAReport extends Error {
  readonly code = 'not_a_report';
}

const measured = z.number().nullable();
const cell = z.union([
  z.string(),
  z.boolean(),
  measured,
  z.nan(),
  z.object({ value: measured, low: measured, high: measured }),
]);

/** The figures are sound if every table and chart can be drawn from them. */
function parse(text: string): Report {
  const report = envelope.parse(JSON.parse(text)) as Report;
  for (const { rows } of tablesOf(report)) z.array(cell).parse(rows.flat());
  pageOf(report);
  return report;
}

/** `path` is a report's JSON file or its folder. */
export async function readReport(path: string): Promise<Report> {
  const refuse = (why: string) =>
    new NotAReport(`${path} ${why}. Give the ${JSON_FILE} of a load test, or its folder.`);
  const look = (name: string) => stat(name).catch(() => undefined);
  const file = (await look(path))?.isDirectory() ? join(path, JSON_FILE) : path;
  const found = await look(file);
  if (!found) throw refuse(file === path ? 'does not exist' : `has no ${JSON_FILE}`);
  if (!found.isFile() || found.size > FILE_LIMITS.reportBytes) throw refuse('is not a report');
  const text = await readFile(file, 'utf8');
  try {
    return parse(text);
  } catch {
    throw refuse(
      text.includes(`"${FORMAT}"`) ? 'is a damaged report, or one of another version' : 'is not a report',
    );
  }
}

async function replace(path: string, text: string): Promise<void> {
  await writeFile(`${path}.part`, text);
  await rename(`${path}.part`, path);
}

/** Replaces the report in `folder`, and touches no other file there. */
export async function writeReport(folder: string, report: Report, earlier?: Report): Promise<void> {
  await mkdir(folder, { recursive: true });
  const replaced = await readReport(folder).catch(() => undefined);
  // First, so that the figures are safe whatever becomes of the drawing.
  await replace(join(folder, JSON_FILE), `${JSON.stringify(jsonOf(report), null, 2)}\n`);
  const stale = replaced
    ? [CHART_FILE, ...[...tablesOf(replaced), changesTable([])].map(({ id }) => `${id}.csv`)]
    : [];
  for (const name of stale) await rm(join(folder, name), { force: true });

  const tables = [...tablesOf(report), ...(earlier ? [changesTable(changesOf(report, earlier))] : [])];
  for (const table of tables) await replace(join(folder, `${table.id}.csv`), csvOf(table));
  await replace(join(folder, PAGE_FILE), pageOf(report, earlier));
  const chart = headlineChart(report);
  if (chart) await replace(join(folder, CHART_FILE), chart);
}
