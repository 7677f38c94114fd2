import { Closers } from '../../server/app/index.ts';
import type { ScenarioOptions } from '../scenario.ts';

/** Owns the processes, sockets and files of one experiment. */
export interface TestSetup {
  /** Aborted when the experiment is stopped from outside, or by `fail`. */
  signal: AbortSignal;
  fail(reason: Error): void;
  /** They run in reverse order, when the experiment ends in any way. */
  defer(closer: () => unknown): void;
}

export async function withSetup<T>(
  { signal: outer }: Pick<ScenarioOptions, 'signal'>,
  experiment: (setup: TestSetup) => Promise<T>,
): Promise<T> {
  const inner = new AbortController();
  const signal = outer ? AbortSignal.any([outer, inner.signal]) : inner.signal;
  const { defer, close } = new Closers();
  signal.throwIfAborted();
  // Closing the sockets ends whatever waits on them.
  signal.addEventListener('abort', close);
  try {
    return await experiment({
      signal,
      fail: (reason) => inner.abort(reason),
      defer,
    });
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    signal.removeEventListener('abort', close);
    await close();
  }
}
