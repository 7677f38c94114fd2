/** The requests to an ACME CA, and what its answers say about trying again. */

import { Agent } from 'node:https';
import acme from 'acme-client';
import { PEER_LIMITS } from '../../../shared/base/limits.ts';

/** A longer `Retry-After` is taken for a mistake (RFC 9773 section 4.3.2). */
const MAX_RETRY_AFTER_MS = 24 * 3600 * 1000;

/** RFC 8555 section 6.7. These three say nothing against the order itself. */
const PROBLEM = /^urn:ietf:params:acme:error:(?!serverInternal$|rateLimited$|badNonce$)/;

export interface Answer {
  status: number;
  headers: Record<string, unknown>;
  data?: { type?: unknown; error?: { type?: unknown } };
}

/** What the CA has said so far. */
export interface Verdict {
  /** It has objected to a request, or has failed a challenge. */
  refused: boolean;
  /** It has said that it is down or busy, and asks for this pause, which may be 0. */
  busyMs?: number;
}

/** The CA's clock, in Unix milliseconds. This machine's may be wrong. */
export const dateOf = ({ headers }: Answer): number => Date.parse(String(headers.date)) || Date.now();

/** RFC 9110 section 10.2.3 allows seconds or a date. */
export function retryAfterMs(answer: Answer): number | undefined {
  const value = String(answer.headers['retry-after']);
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - dateOf(answer);
  return ms >= 0 ? Math.min(ms, MAX_RETRY_AFTER_MS) : undefined;
}

/** Sets up the library's HTTP client. It has one for the whole process, which serves one domain. */
export function beginRequests(ca: string | undefined, signal: AbortSignal | undefined): Verdict {
  const { defaults, interceptors } = acme.axios;
  Object.assign(defaults, {
    httpsAgent: new Agent({ ca }),
    timeout: PEER_LIMITS.acmeAnswerMs,
    maxContentLength: PEER_LIMITS.acmeAnswerBytes,
    signal,
  });
  // Its own wait as long as a CA asks before they retry, which can be days, and lose a network error's cause.
  interceptors.request.clear();
  interceptors.response.clear();

  const verdict: Verdict = { refused: false };
  interceptors.response.use(
    (answer) => {
      if (answer.status >= 500 || answer.status === 429) verdict.busyMs = retryAfterMs(answer) ?? 0;
      else if (PROBLEM.test(answer.data?.error?.type ?? answer.data?.type)) verdict.refused = true;
      return answer;
    },
    // Between polls it takes any error for "not yet", and its timers would keep a stopping process alive.
    (error) => (signal?.aborted ? new Promise(() => {}) : Promise.reject(error)),
  );
  return verdict;
}
