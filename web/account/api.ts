import { base64 } from '@scure/base';
import {
  type ApiError,
  type ApiErrorCode,
  type DeviceCredentials,
  ROUTES,
  type Service,
  type StoredVault,
  type Tickets,
  type VaultUpdate,
} from '../../shared/api.ts';
import { fromBase64url, utf8 } from '../../shared/bytes.ts';
import { Failure, type FailureCode } from '../failure.ts';
import type { Home } from '../phone/home.ts';

/** Longer than the home waits for another domain. */
const TIMEOUT_MS = 20_000;

const FAILURES: Partial<Record<ApiErrorCode, FailureCode>> = {
  unauthorized: 'device_revoked',
  invitation_unknown: 'invitation_unknown',
  sign_in_failed: 'sign_in_failed',
  link_unknown: 'link_unknown',
  line_conflict: 'line_conflict',
  last_owner: 'last_owner',
  limit_reached: 'limit_reached',
  too_many_requests: 'too_many_requests',
  unavailable: 'overloaded',
  domain_unreachable: 'domain_unreachable',
  clocks_differ: 'clocks_differ',
};

/** Each lost race means that another device won one, and eight may write when a call ends. */
const MAX_WRITES = 16;

/** Another device changed the vault first. */
class Conflict extends Error {}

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

export const lookUpInvitation = (token: string) =>
  request<{ address: string }>('POST', ROUTES.invitation, {
    json: { token },
    malformed: 'invitation_unknown',
  });

export const acceptInvitation = (token: string, signInKey: string) =>
  request<DeviceCredentials>('POST', ROUTES.accept, { json: { token, signInKey } });

export const addDevice = (user: string, signInKey: string) =>
  request<DeviceCredentials>('POST', ROUTES.signIn, { json: { user, signInKey } });

export const removeDevice = (device: DeviceCredentials) =>
  request<unknown>('POST', ROUTES.signOut, { device });

export const getVault = (device: DeviceCredentials) => request<StoredVault>('GET', ROUTES.vault, { device });

export const putVault = (device: DeviceCredentials, json: VaultUpdate) =>
  request<unknown>('PUT', ROUTES.vault, { device, json });

/** Repeats `attempt`, which reads the vault and writes it, for as long as another device gets in between. */
export async function untilWritten<T>(attempt: () => Promise<T>): Promise<T> {
  for (let writes = 0; writes < MAX_WRITES; writes++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
    }
  }
  throw new Failure('overloaded');
}

export const homeOf = (device: DeviceCredentials): Home => ({
  credentials: device,
  socketUrl: location.origin.replace(/^http/, 'ws') + ROUTES.sip,
  service: getService,
  document: (domain) => request('GET', `${ROUTES.domains}/${domain}`, { device, malformed: 'bad_address' }),
  tickets: () => request<Tickets>('POST', ROUTES.tickets, { device }),
  relays: (json) => request('POST', ROUTES.relays, { device, json }),
  visitPass: (domain) => request('POST', ROUTES.visit, { device, json: { domain } }),
  async certificate() {
    const { certificate } = await request<{ certificate: string }>('GET', ROUTES.certificate, { device });
    return fromBase64url(certificate);
  },
});
