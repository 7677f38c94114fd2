import { Failure } from './failure.ts';

/** Settles like the promise, unless the signal aborts first. Closed sockets and peer connections never answer. */
export function abortable<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Resolves after a time, or as soon as one of the signals aborts. */
export function pause(ms: number, ...signals: AbortSignal[]): Promise<void> {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      for (const signal of signals) signal.removeEventListener('abort', finish);
      resolve();
    };
    const timer = setTimeout(finish, ms);
    for (const signal of signals) signal.addEventListener('abort', finish);
    if (signals.some((signal) => signal.aborted)) finish();
  });
}

/** Resolves when the signal aborts. */
export const aborted = (signal: AbortSignal): Promise<void> =>
  abortable(new Promise<void>(() => {}), signal).catch(() => {});

/** Aborts with `server_unreachable` after a time, or as soon as one of the signals does. */
export function deadline(ms: number, ...signals: AbortSignal[]): AbortSignal {
  const passed = new AbortController();
  void pause(ms, ...signals).then(() => passed.abort(new Failure('server_unreachable')));
  return passed.signal;
}

const FIRST_RETRY_MS = 1000;
/** So a phone is back within 10 s of its server. */
const LAST_RETRY_MS = 8000;

/** The jitter keeps a restarted server from meeting all its clients at once (RFC 5626 section 4.5). */
export const backoff = (failures: number, random = Math.random()): number =>
  Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures) * (0.5 + random / 2);

/** The home did not answer, or asked for patience. */
const mayPass = (error: unknown): boolean =>
  error instanceof Failure && ['server_unreachable', 'overloaded', 'too_many_requests'].includes(error.code);

/** Repeats a request, which must be safe to repeat, for as long as its failure may pass. */
export async function untilThrough<T>(
  ask: () => Promise<T>,
  stopped: AbortSignal,
  onFailure = () => {},
): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await abortable(ask(), stopped);
    } catch (error) {
      if (!mayPass(error)) throw error;
      onFailure();
      await pause(backoff(failures), stopped);
      stopped.throwIfAborted();
    }
  }
}
