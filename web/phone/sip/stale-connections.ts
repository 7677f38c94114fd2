import { doubtChannels } from '../../base/homes.ts';
import { deadline, pause } from '../../base/waiting.ts';

/** How many HTTP/1.1 connections browsers keep to one server, in each pool. */
const POOL_SIZE = 6;
/** The API's requests have one pool, and the page's scripts another. */
const POOLS = ['omit', 'same-origin'] as const;
/** The first round may meet only dead connections, or be over before a busy browser has sent it. */
const ROUNDS_MS = [500, 1000, 2000];
const SUSPECT_MS = 1000;

/**
 * When a socket has died in silence, so have the browser's idle HTTP connections, and the next request would
 * wait on one. A page can close them only by putting a request on each, and aborting those that stay unanswered.
 */
export async function dropIdleConnections(): Promise<void> {
  await Promise.all(POOLS.map(drain));
}

/** For a request that may be made twice: if it is slow, it may have met a dead connection after all. */
export function hedged<T>(request: () => Promise<T>): Promise<T> {
  const settled = new AbortController();
  const first = request().finally(() => settled.abort());
  const second = async () => {
    await pause(SUSPECT_MS, settled.signal);
    if (!settled.signal.aborted) await drain('omit');
    if (settled.signal.aborted) return first;
    doubtChannels();
    return request();
  };
  return Promise.race([first, second()]);
}

/** A browser opens a connection only when no idle one is left, so one answer shows that each has been tried. */
async function drain(credentials: RequestCredentials): Promise<void> {
  const answered = new AbortController();
  for (const ms of ROUNDS_MS) {
    const options = { credentials, signal: deadline(ms, answered.signal), cache: 'no-store' } as const;
    const ask = () => fetch('/healthz', options).then(() => answered.abort());
    await Promise.allSettled(Array.from({ length: POOL_SIZE }, ask));
    if (answered.signal.aborted) return;
  }
}
