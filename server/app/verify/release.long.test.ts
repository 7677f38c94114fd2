/** The client's build, and its manifest. */
import { execFile } from 'node:child_process';
import { cp, mkdir, mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { filesIn } from '../../../scripts/lib/files.js';
import { ROOT } from '../../../scripts/lib/shell.js';
import { hashOf } from './download.ts';

const run = promisify(execFile);
const SOURCES = [
  'web',
  'shared',
  'loadtest',
  'scripts',
  'e2e',
  'package.json',
  'package-lock.json',
  'tsconfig.json',
];

/** Gives the hash of every file that the build makes. */
async function buildIn(cwd, env) {
  await mkdir(cwd, { recursive: true });
  for (const name of SOURCES) await cp(join(ROOT, name), join(cwd, name), { recursive: true });
  // A symbolic link would lead both builds to the same paths. Hard links are quick, where they can be made.
  const copy = (flags) => run('cp', [flags, join(ROOT, 'node_modules'), cwd]);
  await copy('-al').catch(() => copy('-a'));
  await run(process.execPath, ['scripts/build.js', 'web'], { cwd, env: { ...process.env, ...env } });
  const files = ['web', 'webcat'].flatMap((part) => filesIn(join(cwd, 'dist', part)));
  const entry = async (file) => [relative(cwd, file), hashOf(await readFile(file))];
  return Object.fromEntries(await Promise.all(files.map(entry)));
}

test('two builds give the same bytes, in different folders, time zones and locales', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'sotto-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const first = await buildIn(join(folder, 'a'), { TZ: 'UTC', LC_ALL: 'C', NODE_ENV: 'production' });
  const other = { TZ: 'Asia/Tehran', LC_ALL: 'tr_TR.UTF-8', NODE_ENV: 'development' };
  expect(await buildIn(join(folder, 'some where', 'deeper'), other)).toEqual(first);
  expect(Object.keys(first)).toEqual(
    expect.arrayContaining(['dist/webcat/manifest.json', 'dist/web/guest/assets/page.js.br']),
  );
});
