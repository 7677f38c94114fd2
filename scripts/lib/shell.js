/** Runs other programs and talks to the person. Like all of `scripts/`, it needs no dependency. */
import { spawn, spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { constants as os } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const IS_CI = process.env.CI === 'true';

const PROGRESS_SECONDS = 10;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** A failure that its one line explains, so that no stack trace is shown. */
export class Failure extends Error {}

/** Stops a script whose person has asked for that. */
class Interrupt extends Error {
  constructor(signal) {
    super(signal);
    this.exitCode = 128 + os.signals[signal];
  }
}

/** Standard output is left to the product, which may be asked for JSON. */
export const say = (line) => console.error(line);

/** Says that `work` has begun, and now and then that it goes on. `work` may tell how far it has come. */
export async function withProgress(title, reason, work) {
  say(reason ? `${title} (${reason})` : title);
  let [seconds, detail] = [0, ''];
  const timer = setInterval(() => {
    seconds += PROGRESS_SECONDS;
    say(`  ${title}: ${seconds} s${detail && `, ${detail}`}`);
  }, PROGRESS_SECONDS * 1000);
  try {
    return await work((text) => {
      detail = text;
    });
  } finally {
    clearInterval(timer);
  }
}

/** npm passes a signal to the shell that it runs us in. Debian's shell dies of it and tells us nothing. */
function endWithParent() {
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    process.kill(process.pid, 'SIGTERM');
  }, 500).unref();
}

export async function main(script) {
  if (process.env.npm_lifecycle_event) endWithParent();
  try {
    await script();
  } catch (error) {
    if (error instanceof Interrupt) process.exit(error.exitCode);
    if (!(error instanceof Failure)) throw error;
    say(error.message);
    process.exit(1);
  }
}

/** The command line of a program that a dependency brings. */
export const bin = (name, ...args) => [join(ROOT, 'node_modules/.bin', name), ...args];

/**
 * Runs a command to its end, and tells whether it succeeded. A signal is passed on to it, and ends the
 * script only once the command is gone. With `onLine`, that takes the command's standard output.
 */
export function run(
  [command, ...args],
  { onLine, stdout = onLine ? 'pipe' : process.stderr, ...options } = {},
) {
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { cwd: ROOT, stdio: ['inherit', stdout, 'inherit'], ...options });
    if (onLine) createInterface({ input: child.stdout }).on('line', onLine);
    let interrupt;
    const forward = (signal) => {
      interrupt = new Interrupt(signal);
      child.kill(signal);
    };
    for (const signal of SIGNALS) process.on(signal, forward);
    child.on('error', ({ code }) => reject(new Failure(`${command} cannot be run (${code}); install it.`)));
    child.on('close', (code) => {
      for (const signal of SIGNALS) process.off(signal, forward);
      if (interrupt) reject(interrupt);
      else resolve(code === 0);
    });
  });
}

/** Gives what a short command prints, or `undefined` if it is missing or fails. */
export function outputOf([command, ...args]) {
  const { status, stdout } = spawnSync(command, args, { cwd: ROOT, encoding: 'utf8' });
  return status === 0 ? stdout : undefined;
}

export function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export const onPath = (name) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(isExecutable);
