/** Standard output, which may be a full disk or a pipe that nobody reads. `console.log` would hide both. */
import { once } from 'node:events';
import { fstatSync, fsyncSync, writeFileSync } from 'node:fs';
import { OperatorError } from '../base/errors.ts';
import { stoppable } from './signals.ts';

const STDOUT = 1;

/** Resolves once all of it is on the disk, or in the pipe or terminal. */
export async function writeLine(text: string): Promise<void> {
  // To a file, `process.stdout` takes a short write for a whole one.
  if (fstatSync(STDOUT).isFile()) {
    writeFileSync(STDOUT, `${text}\n`);
    return fsyncSync(STDOUT);
  }
  await new Promise<void>((resolve, reject) => {
    process.stdout.write(`${text}\n`, (error) => (error ? reject(error) : resolve()));
  });
}

export const unwritten = ({ code }: NodeJS.ErrnoException): string =>
  `The output could not be written (${code}).`;

interface Secret<T> {
  make(): Promise<T>;
  show(secret: T): Promise<void>;
  /** Takes back what `make` did, if that can be done. */
  undo?(secret: T): Promise<unknown>;
  /** What holds after a failure, in a sentence for the operator. */
  outcome: string;
}

/** For a secret that is shown only once. If it cannot be shown, the command fails, and can simply be repeated. */
export const showOnce = <T>({ make, show, undo, outcome }: Secret<T>): Promise<void> =>
  stoppable(outcome, async (signal) => {
    const stopped = once(signal, 'abort').then(() => signal.reason);
    const secret = await make();
    const failure = signal.reason ?? (await Promise.race([show(secret).catch((error) => error), stopped]));
    if (!failure) return;
    const cause = signal.aborted ? 'The command was stopped.' : unwritten(failure);
    await undo?.(secret).catch(({ message }) => {
      throw new OperatorError(
        `${cause} What it made could not be taken back, so remove it yourself. ${message}`,
      );
    });
    throw (
      signal.reason ??
      new OperatorError(`${cause} ${outcome} Send the output elsewhere, and repeat the command.`)
    );
  });
