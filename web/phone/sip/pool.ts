import { deadline } from '../waiting.ts';

/** How many HTTP/1.1 connections browsers keep to one server, in each pool. */
const POOL_SIZE = 6;
/** The API's requests have one pool, and the page's scripts another. */
const POOLS = ['omit', 'same-origin'] as const;
const SETTLE_MS = 500;

/**
 * When a socket has died in silence, so have the browser's idle HTTP connections, and the next request would
 * wait on one. A page can close them only by putting a request on each, and aborting those that stay unanswered.
 */
export async function dropIdleConnections(): Promise<void> {
  await Promise.all(POOLS.map(drain));
}

function drain(credentials: RequestCredentials): Promise<unknown> {
  const answered = new AbortController();
  const signal = deadline(SETTLE_MS, answered.signal);
  const ask = () =>
    fetch('/healthz', { credentials, signal, cache: 'no-store' }).then(() => answered.abort());
  return Promise.allSettled(Array.from({ length: POOL_SIZE }, ask));
}
