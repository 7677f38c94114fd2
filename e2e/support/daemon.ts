import { type ChildProcess, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

/** `npm run check:install` names an installed copy. */
export const MAIN =
  process.env.INSTALLED_SOTTO ?? fileURLToPath(new URL('../../dist/server/cli/main.js', import.meta.url));

const START_DEADLINE = 60_000;
const STOP_DEADLINE = 15_000;
const POLL_INTERVAL = 100;

/** Playwright may end a worker before its workspaces have closed. Their processes must not stay behind. */
const running = new Set<ChildProcess>();
process.once('exit', () => {
  for (const child of running) child.kill('SIGINT');
});

/** A long-running child process, and all that it has printed. */
export class Daemon {
  stdout = '';
  /** Standard output and standard error, as they came. */
  output = '';
  readonly #child: ChildProcess;
  readonly #closed: Promise<void>;
  readonly #stopSignal: NodeJS.Signals;
  #running = true;

  constructor(command: string, args: string[], env: NodeJS.ProcessEnv = {}) {
    const child = spawn(command, args, {
      env: { ...process.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    child.stdout.setEncoding('utf8').on('data', (text) => {
      this.stdout += text;
      this.output += text;
    });
    child.stderr.setEncoding('utf8').on('data', (text) => {
      this.output += text;
    });
    child.on('error', (error) => {
      this.output += error.message;
    });
    this.#child = child;
    // After SIGTERM, Sotto would wait for the calls that a test has left open.
    this.#stopSignal = args.includes(MAIN) ? 'SIGINT' : 'SIGTERM';
    running.add(child);
    this.#closed = new Promise((resolve) =>
      child.once('close', () => {
        running.delete(child);
        this.#running = false;
        resolve();
      }),
    );
  }

  /** Polls until `probe` gives something, taking a throw for "not yet". Fails with the process's output. */
  async ready<T>(probe: () => T | Promise<T>): Promise<NonNullable<T>> {
    const deadline = Date.now() + START_DEADLINE;
    let cause: unknown;
    while (this.#running && Date.now() < deadline) {
      try {
        const result = await probe();
        if (result) return result;
      } catch (error) {
        cause = error;
      }
      await sleep(POLL_INTERVAL);
    }
    throw new Error(`${this.#child.spawnargs.join(' ')} did not get ready:\n${this.output}`, { cause });
  }

  get pid(): number {
    return this.#child.pid as number;
  }

  get running(): boolean {
    return this.#running;
  }

  signal(name: NodeJS.Signals): void {
    this.#child.kill(name);
  }

  /** Ends it without warning, as a crash would. */
  async kill(): Promise<void> {
    this.#child.kill('SIGKILL');
    await this.#closed;
  }

  /** Safe to repeat. A process that has to be killed fails the test: something outlived its owner. */
  async stop(): Promise<void> {
    if (!this.#running) return;
    this.#child.kill(this.#stopSignal);
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), STOP_DEADLINE);
    await this.#closed;
    clearTimeout(timer);
    if (this.#child.signalCode === 'SIGKILL')
      throw new Error(`${this.#child.spawnfile} ignored ${this.#stopSignal}`);
  }
}
