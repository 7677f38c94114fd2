/** Requests to the home's HTTP API. Each rejects with a `Failure`. */
import { base64 } from '@scure/base';
import {
  type ApiError,
  type ApiErrorCode,
  type DeviceCredentials,
  ROUTES,
  type Service,
} from '../../shared/api/home.ts';
import { utf8 } from '../../shared/base/bytes.ts';
import { Failure, type FailureCode } from './failure.ts';

/** Longer than the home waits for another domain. */
const TIMEOUT_MS = 20_000;

const FAILURES: Partial<Record<ApiErrorCode, FailureCode>> = {
  unauthorized: 'device_revoked',
  invitation_unknown: 'invitation_unknown',
  sign_in_failed: 'sign_in_failed',
  account_disabled: 'account_disabled',
  link_unknown: 'link_unknown',
  line_conflict: 'line_conflict',
  last_owner: 'last_owner',
  limit_reached: 'limit_reached',
  short_name_taken: 'short_name_taken',
  short_names_used: 'short_names_used',
  not_publisher: 'not_publisher',
  too_many_requests: 'too_many_requests',
  unavailable: 'overloaded',
  domain_unreachable: 'domain_unreachable',
  clocks_differ: 'clocks_differ',
};

/** Another device changed the vault first. */
export class Conflict extends Error {}

interface RequestOptions {
  json?: object;
  device?: DeviceCredentials;
  /** What it means if the server calls the request malformed. */
  malformed?: FailureCode;
  /** What it means if the server refuses the password or code in it. */
  refused?: FailureCode;
}

export async function request<T>(
  method: 'GET' | 'POST' | 'PUT' | 'DELETE',
  path: string,
  options: RequestOptions = {},
): Promise<T> {
  const { json, device, malformed, refused } = options;
  const headers = new Headers();
  if (json) headers.set('Content-Type', 'application/json');
  if (device)
    headers.set('Authorization', `Basic ${base64.encode(utf8(`${device.username}:${device.password}`))}`);
  let response: Response;
  let body: unknown;
  try {
    response = await fetch(path, {
      method,
      headers,
      body: json && JSON.stringify(json),
      // With credentials, a 401 would open the browser's own password dialog.
      credentials: 'omit',
      // A cache would remember, past signing out, which domains were called.
      cache: 'no-store',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    body = JSON.parse((await response.text()) || 'null');
  } catch (cause) {
    throw new Failure('server_unreachable', { cause });
  }
  if (response.ok) return body as T;
  const code = (body as ApiError | null)?.error;
  if (!code) throw new Failure('server_unreachable');
  if (code === 'vault_conflict') throw new Conflict();
  if (code === 'sign_in_failed' && refused) throw new Failure(refused);
  throw new Failure((code === 'bad_request' ? malformed : FAILURES[code]) ?? 'unexpected');
}

export const getService = () => request<Service>('GET', ROUTES.service);
