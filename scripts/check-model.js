/** `npm run check:model [-- FILTER...]`: runs Verifpal on the models in `model/`, as `docs/model.md` describes. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CASES } from '../model/cases.js';
import { Failure, main, outputOf, ROOT, say } from './lib/shell.js';

/** Verifpal's language and its verdicts change between releases. */
const VERSION = '1.6.7';
const INSTALL = `cargo install --locked --ignore-rust-version verifpal@${VERSION}`;
const TIMEOUT_MINUTES = 10;

function checkVerifpal() {
  const found = outputOf(['verifpal', '--version'])?.match(/\d+\.\d+\.\d+/)?.[0];
  if (found === VERSION) return;
  throw new Failure(
    `This needs Verifpal ${VERSION}, and the PATH has ${found ?? 'none'}. With Rust 1.95 or later, run:\n  ${INSTALL}`,
  );
}

/** A query is known by the value that it asks about. Any other line gives nothing. */
const subjectOf = (line) => line.match(/^\s*\w+\? (?:\w+ -> \w+: )?(\w+)/)?.[1];

function sourceOf({ model, edits = [], broken, brokenOnly }) {
  let source = readFileSync(join(ROOT, 'model', model), 'utf8');
  for (const [from, to] of edits) {
    // An edit that no longer fits would leave the model as it was.
    if (!source.includes(from)) throw new Failure(`model/${model} no longer has the text "${from}".`);
    source = source.replaceAll(from, to);
  }
  const isKept = (line) => !brokenOnly || !subjectOf(line) || broken.includes(subjectOf(line));
  return source.split('\n').filter(isKept).join('\n');
}

/** Gives Verifpal's result for each query. */
function verify(source, sessions) {
  const folder = mkdtempSync(join(tmpdir(), 'sotto-model-'));
  try {
    writeFileSync(join(folder, 'case.vp'), source);
    const { stdout, stderr, error, signal } = spawnSync(
      'verifpal',
      ['verify', 'case.vp', '--format', 'json', '--sessions', String(sessions)],
      { cwd: folder, encoding: 'utf8', timeout: TIMEOUT_MINUTES * 60_000, maxBuffer: 2 ** 28 },
    );
    if (error?.code === 'ETIMEDOUT') throw new Failure(`Verifpal took more than ${TIMEOUT_MINUTES} minutes.`);
    if (error || signal || !stdout)
      throw new Failure(`Verifpal failed: ${error?.message ?? signal ?? stderr}`);
    const [result] = JSON.parse(stdout).models;
    if (!result.ok) throw new Failure(`Verifpal refused the model: ${result.error}`);
    return result.analysis.queries;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The lines that say how the results differ from what the case expects. */
function surprisesIn(results, { broken = [] }) {
  const subjects = results.map(({ query }) => subjectOf(query));
  return [
    ...broken
      .filter((subject) => !subjects.includes(subject))
      .map((subject) => `No query is about ${subject}.`),
    ...results.flatMap(({ query, resolved: attacked, envelope, summary }) => {
      if (broken.includes(subjectOf(query))) return attacked ? [] : [`No attack was found on: ${query}`];
      if (attacked) return [`An attack was found on: ${query}`, summary];
      return envelope.exhausted ? [] : [`The search was cut short (${envelope.summary}) for: ${query}`];
    }),
  ];
}

await main(() => {
  checkVerifpal();
  const filters = process.argv.slice(2);
  const titleOf = ({ model, name }) => `${model}: ${name}`;
  const cases = CASES.filter(
    (one) => filters.length === 0 || filters.some((filter) => titleOf(one).includes(filter)),
  );
  if (cases.length === 0) throw new Failure('No case has such a name; see model/cases.js.');

  let failed = 0;
  for (const one of cases) {
    const start = Date.now();
    const surprises = surprisesIn(verify(sourceOf(one), one.sessions), one);
    const seconds = ((Date.now() - start) / 1000).toFixed(1);
    const verdict = one.broken ? `attacks on ${one.broken.join(', ')}` : 'no attack';
    say(surprises.length > 0 ? `FAILED ${titleOf(one)}` : `ok ${titleOf(one)}: ${verdict} (${seconds} s)`);
    for (const line of surprises) say(`  ${line}`);
    if (surprises.length > 0) failed++;
  }
  say(`${cases.length - failed} passed, ${failed} failed`);
  if (failed > 0) throw new Failure('The models do not give the expected results.');
});
