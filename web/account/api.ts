import { base64 } from '@scure/base';
import { ACCOUNT_ROUTES, type OwnDevice } from '../../shared/account-api.ts';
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
import { backoff, pause } from '../phone/waiting.ts';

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
  too_many_requests: 'too_many_requests',
  unavailable: 'overloaded',
  domain_unreachable: 'domain_unreachable',
  clocks_differ: 'clocks_differ',
};

/** Each lost race means that another device won one, and eight may write when a call ends. */
const MAX_WRITES = 16;

/** Of a request that must not be left in doubt. */
const MAX_TRIES = 3;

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

/** The home may have done what was asked: its answer was lost, or its database did not give one. */
const isInDoubt = (error: unknown): boolean =>
  error instanceof Failure && ['server_unreachable', 'overloaded', 'unexpected'].includes(error.code);

/**
 * For a change that cannot be taken back. While its outcome is in doubt, `again` finds it out or repeats the change.
 * If that does not settle it either, the failure is `unconfirmed`.
 */
export async function untilAnswered<T>(
  first: () => Promise<T>,
  unconfirmed: FailureCode,
  again = first,
): Promise<T> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    try {
      return await (tries === 0 ? first() : again());
    } catch (error) {
      if (tries === 0 ? !isInDoubt(error) : error instanceof Conflict) throw error;
      if (tries + 1 < MAX_TRIES) await pause(backoff(tries));
    }
  }
  throw new Failure(unconfirmed);
}

/**
 * The same, for a request that sets the password and makes this browser the account's only one. Signing in with the
 * new password shows whether it was carried out.
 */
export function setPassword(
  user: string,
  signInKey: string,
  send: () => Promise<DeviceCredentials>,
  unconfirmed: FailureCode,
): Promise<DeviceCredentials> {
  return untilAnswered(send, unconfirmed, async () => {
    const device = await addDevice(user, signInKey).catch((error) => {
      if (error.code !== 'sign_in_failed') throw error;
    });
    if (!device) return send();
    // If this fails, the list of devices has one whose credentials nobody got.
    await Promise.allSettled([removeOtherBrowsers(device)]);
    return device;
  });
}

async function removeOtherBrowsers(device: DeviceCredentials): Promise<void> {
  for (const { id, kind, current } of await request<OwnDevice[]>('GET', ACCOUNT_ROUTES.devices, { device })) {
    if (kind === 'browser' && !current)
      await request('DELETE', `${ACCOUNT_ROUTES.devices}/${id}`, { device });
  }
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
