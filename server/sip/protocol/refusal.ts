import { QUOTA_SECONDS } from '../../storage/state/quotas.ts';
import type { Headers, Response } from './engine.ts';

/** A final answer other than success. It is returned, not thrown: every call meets one, its challenge. */
export class Refusal {
  readonly status: number;
  readonly headers: Headers | undefined;

  constructor(status: number, headers?: Headers) {
    this.status = status;
    this.headers = headers;
  }
}

/** A bad pseudonym, an unknown user and a wrong password alike. */
export const FORBIDDEN = new Refusal(403);
/** A bad, expired and replayed target alike. */
export const UNAVAILABLE = new Refusal(480);
export const BAD_ADDRESS = new Refusal(404);
export const DOMAIN_UNREACHABLE = new Refusal(502);
/** Without Retry-After, which would tell the caller to keep away from this server. */
export const DOMAIN_BUSY = new Refusal(503);
export const THROTTLED = new Refusal(503, { 'retry-after': String(QUOTA_SECONDS) });

/** Retry-After tells another server's own 503 from the one that the engine makes up when it cannot connect. */
export const saysBusy = (response: Pick<Response, 'status' | 'headers'> | undefined): boolean =>
  response?.status === 503 && response.headers['retry-after'] !== undefined;
