import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseHTML } from 'linkedom';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { changesOf } from './compare.ts';
import { csvOf } from './csv.ts';
import { readReport, writeReport } from './files.ts';
import { pageOf } from './page.ts';
import { newReport } from './report.ts';
import { fact, table } from './table.ts';
import { sampleReport } from './testing/sample.ts';

let folder;
const read = (name) => readFile(join(folder, name), 'utf8');
beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), 'sotto-'));
});
afterEach(() => rm(folder, { recursive: true }));

test('report.json has the fixed list of server rows', async () => {
  await writeReport(folder, sampleReport());
  const { version, server } = JSON.parse(await read('report.json'));
  expect(version).toBe(1);
  const figures = { queue: 100, calls: 3, failed: 0, meanMs: 10, p99Ms: 10.1, cpuMsPerCall: 2 };
  expect(server).toContainEqual({ mode: 'plain', ...figures });
});

test('a report that is read back draws the same page, also where one sample gives no interval', async () => {
  await writeReport(folder, sampleReport());
  const page = await read('report.html');
  expect(page).toContain('1 of 2 targets met');
  expect(page).not.toMatch(/NaN|undefined|null/);
  for (const path of [folder, join(folder, 'report.json')]) expect(pageOf(await readReport(path))).toBe(page);
});

test("a new report removes the old one's tables, and no other file", async () => {
  await writeFile(join(folder, 'mine.csv'), 'kept');
  await writeReport(folder, sampleReport(), sampleReport());
  expect(await readdir(folder)).toEqual(
    expect.arrayContaining(['server.csv', 'comparison.csv', 'headline.svg']),
  );
  await writeReport(folder, newReport({ quick: true, target: false }));
  expect((await readdir(folder)).sort()).toEqual(['mine.csv', 'report.html', 'report.json']);
});

test.each([
  ['', 'is not a report'],
  ['null', 'is not a report'],
  ['{"server": []}', 'is not a report'],
  [JSON.stringify({ ...sampleReport(), version: 2 }), 'another version'],
  [JSON.stringify({ ...sampleReport(), results: { server: { rows: 7 } } }), 'damaged'],
  [JSON.stringify(sampleReport()).replace('"calls":3', '"calls":[3]'), 'damaged'],
  [JSON.stringify(sampleReport()).slice(0, 500), 'damaged'],
])('file %# is refused in one line', async (text, why) => {
  await writeFile(join(folder, 'report.json'), text);
  const refusal = { code: 'not_a_report', message: expect.stringMatching(`^.*${why}.*$`) };
  await expect(readReport(folder)).rejects.toMatchObject(refusal);
});

test('only a figure that moved beyond both intervals is a clear change', () => {
  const clear = (delayMs) =>
    changesOf(sampleReport({ delayMs }), sampleReport()).filter((change) => change.clear);
  expect(clear(10.2)).toEqual([]);
  expect(new Set(clear(12).map(({ column }) => column))).toEqual(new Set(['Mean (ms)', 'Mean delay (ms)']));
  expect(clear(12)[0]).toMatchObject({ row: 'plain', before: { value: 10 }, now: { value: 12 } });
});

test('text stays text in the page', () => {
  const text = '"><blink>R&D</blink>';
  const report = sampleReport({ text });
  report.results.server.rows[0].mode = text;
  report.results.server.modes[0].mode = text;
  const { document } = parseHTML(pageOf(report, report));
  expect(document.querySelector('blink')).toBeNull();
  expect(document.querySelector('.notes li').textContent).toBe(text);
});

test('text stays text in a spreadsheet, and numbers stay numbers', () => {
  const cells = ['=1+1', '@a', ' -b', '\tc', 'd,"e"', -1.5, Number.NaN];
  const csv = csvOf(
    table(
      't',
      [cells],
      cells.map((_, index) => fact('c', (row) => row[index])),
    ),
  );
  expect(csv.split('\n')[1]).toBe(`'=1+1,'@a,' -b,'\tc,"d,""e""",-1.5,`);
});
