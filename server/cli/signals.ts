/** What commands do when they are asked to stop. */
import { OperatorError } from '../base/errors.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** A command gave up because of a signal, and has tidied up. */
export class Stopped extends OperatorError {
  readonly signal: NodeJS.Signals;

  constructor(signal: NodeJS.Signals, outcome: string) {
    super(`Stopped by ${signal}. ${outcome}`);
    this.signal = signal;
  }
}

export const nextSignal = () =>
  new Promise<NodeJS.Signals>((resolve) => {
    for (const signal of SIGNALS) process.on(signal, resolve);
  });

/**
 * While `work` runs, a signal aborts it and does not end the process, so that it can tidy up. `outcome` tells the
 * operator what then holds. Work that is past undoing may finish.
 */
export async function stoppable<T>(outcome: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const stop = new AbortController();
  const abort = (signal: NodeJS.Signals) => stop.abort(new Stopped(signal, outcome));
  for (const signal of SIGNALS) process.on(signal, abort);
  try {
    return await work(stop.signal);
  } catch (error) {
    throw (error as Error).name === 'AbortError' ? stop.signal.reason : error;
  } finally {
    for (const signal of SIGNALS) process.off(signal, abort);
  }
}
