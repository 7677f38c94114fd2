/** Keeps `node_modules` as the lock file has it. It keeps no record, so an install by hand counts too. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, onPath, outputOf, ROOT, run, withProgress } from './shell.js';
import { GET_A_COMPILER } from './tools.js';

/** What node-gyp needs where better-sqlite3 cannot download a binary. */
const BUILD_TOOLS = ['c++', 'make', 'python3'];

/** Compares the `packages` of two lock files. An optional package may be for another system. */
export const satisfies = (installed, locked) =>
  Object.entries(locked).every(
    ([path, { version, optional }]) =>
      !path || (installed[path] ? installed[path].version === version : Boolean(optional)),
  );

const packagesIn = (lockFile) => JSON.parse(readFileSync(lockFile, 'utf8')).packages;

/** The one dependency that is tied to Node's ABI. The wrong one can crash, so another process tries it. */
const sqliteLoads = () =>
  outputOf([process.execPath, '-e', 'new (require("better-sqlite3"))(":memory:")']) !== undefined;

function reasonToInstall() {
  // npm writes this file last, so an install that was cut short has none.
  const receipt = join(ROOT, 'node_modules/.package-lock.json');
  if (!existsSync(receipt)) return 'the first time takes a minute or two';
  if (!satisfies(packagesIn(receipt), packagesIn(join(ROOT, 'package-lock.json')))) {
    return 'package-lock.json has changed';
  }
  return sqliteLoads() ? undefined : 'they were not built for this Node';
}

export async function installDependencies() {
  const reason = reasonToInstall();
  if (!reason) return;
  const command = ['npm', 'ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'];
  // Where SQLite must be compiled, its own -O3 takes twice as long.
  const env = { CFLAGS: '-O1', ...process.env };
  if (!(await withProgress('Installing dependencies', reason, () => run(command, { env })))) {
    const missing = BUILD_TOOLS.filter((tool) => !onPath(tool));
    throw new Failure(
      missing.length > 0
        ? `Compiling SQLite needs ${missing.join(', ')}; ${GET_A_COMPILER}.`
        : 'Installing dependencies failed; the cause is above.',
    );
  }
  if (!sqliteLoads()) {
    throw new Failure('SQLite was not built; run `npm rebuild better-sqlite3 --ignore-scripts=false`.');
  }
}
