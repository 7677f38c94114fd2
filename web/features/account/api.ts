import { ACCOUNT_ROUTES, type OwnDevice } from '../../../shared/api/account.ts';
import { type DeviceCredentials, ROUTES, type Tickets } from '../../../shared/api/home.ts';
import { fromBase64url } from '../../../shared/base/bytes.ts';
import { Failure, type FailureCode } from '../../base/failure.ts';
import { Conflict, getService, request } from '../../base/request.ts';
import { backoff, pause } from '../../base/waiting.ts';
import type { Home } from '../../phone/home/home.ts';

/** Of a request that must not be left in doubt. */
const MAX_TRIES = 3;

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
