import { ACCOUNT_ROUTES } from '../../../shared/api/account.ts';
import type { PinnedHome } from '../../../shared/api/entry.ts';
import { type DeviceCredentials, ROUTES, type Tickets } from '../../../shared/api/home.ts';
import { fromBase64url } from '../../../shared/base/bytes.ts';
import { Failure, type FailureCode } from '../../base/failure.ts';
import { pinHome, socketUrlOf } from '../../base/homes.ts';
import { Conflict, getService, getSite, request } from '../../base/request.ts';
import { backoff, pause } from '../../base/waiting.ts';
import { withOwnRelay } from '../../phone/home/entry-relay.ts';
import type { Home } from '../../phone/home/home.ts';

/** Of a request that must not be left in doubt. */
const MAX_TRIES = 3;

/** `pinned` is the home that an invitation through an entry names. Without it, no entry may be shown the token. */
export async function lookUpInvitation(token: string, pinned?: PinnedHome): Promise<{ address: string }> {
  if (pinned) pinHome(pinned);
  if ('homes' in (await getSite()) !== Boolean(pinned)) throw new Failure('invitation_unknown');
  const options = { json: { token }, home: pinned?.domain, malformed: 'invitation_unknown' } as const;
  const found = await request<{ address: string }>('POST', ROUTES.invitation, options);
  // One home of an entry must not make an account in the name of another.
  if (pinned && !found.address.endsWith(`@${pinned.domain}`)) throw new Failure('invitation_unknown');
  return found;
}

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

/** The same, for a request that makes this browser a new device. Its credentials show whether that was carried out. */
export async function untilEnrolled(
  device: DeviceCredentials,
  send: () => Promise<unknown>,
  unconfirmed: FailureCode,
): Promise<void> {
  await untilAnswered(send, unconfirmed, () =>
    request('GET', ACCOUNT_ROUTES.devices, { device }).catch((error) => {
      if (error.code !== 'device_revoked') throw error;
      return send();
    }),
  );
}

export const homeOf = (device: DeviceCredentials): Home => ({
  credentials: device,
  socketUrl: socketUrlOf(device.realm),
  service: () => getService(device.realm),
  document: (domain) => request('GET', `${ROUTES.domains}/${domain}`, { device, malformed: 'bad_address' }),
  tickets: () => request<Tickets>('POST', ROUTES.tickets, { device }),
  relays: (json) => withOwnRelay(request('POST', ROUTES.relays, { device, json })),
  visitPass: (domain) => request('POST', ROUTES.visit, { device, json: { domain } }),
  helloSecrets: () => request('GET', ROUTES.helloSecrets, { device }),
  async certificate() {
    const { certificate } = await request<{ certificate: string }>('GET', ROUTES.certificate, { device });
    return fromBase64url(certificate);
  },
});
