import { type Invitation, SessionState } from 'sip.js';
import type { DeviceCredentials } from '../../shared/api/home.ts';
import { LINK_HEADER } from '../../shared/links/api.ts';
import { type LinkNotice, openNotice } from '../../shared/links/notice.ts';
import { Failure } from '../base/failure.ts';
import { stayActiveTab } from './active-tab-lock.ts';
import type { CallDependencies } from './call/dependencies.ts';
import { IncomingCall, readInvite } from './call/incoming-call.ts';
import type { FindLink } from './call/screening.ts';
import { screen, screenGuest } from './call/screening.ts';
import type { PskFor } from './home/hello-secrets.ts';
import type { IncomingCallFilter } from './incoming-call-filter.ts';
import { isAnswerable } from './media/sdp.ts';
import { secretOf } from './sip/digest.ts';
import { BUSY_HERE, TEMPORARILY_UNAVAILABLE } from './sip/status.ts';

interface Receiver {
  incomingFilter: IncomingCallFilter;
  findLink: FindLink;
  pskFor: PskFor;
  /** The home's time, in seconds. */
  now(): number;
}

/**
 * Turns an INVITE into a call. The phone says 180 before it knows who is calling. It then says nothing until the person
 * acts, even if the hello does not open. Only a shared line is told that the phone is busy or silent, so that it can ring someone else.
 */
export async function receive(
  invitation: Invitation,
  dependencies: CallDependencies,
  { incomingFilter, findLink, pskFor, now }: Receiver,
): Promise<void> {
  const { request } = invitation;
  const { home, keyring, connection } = dependencies;
  const { closed } = connection;
  // At each step the caller may have given up.
  const isOver = () => invitation.state !== SessionState.Initial || closed.aborted;
  const refuse = (statusCode: number) => void invitation.reject({ statusCode });

  const notice = await readNotice(request.getHeader(LINK_HEADER), home.credentials, request.body);
  if (isOver()) return;
  const isForLine = Boolean(notice?.line);
  if (!isForLine) void invitation.progress();
  else if (!incomingFilter.isFree) return refuse(BUSY_HERE);

  const found = await keyring
    .read()
    .then((vault) =>
      notice
        ? screenGuest(request, notice, home.credentials.realm, vault, findLink)
        : screen(request, readInvite(request).peer, home.credentials, vault, now(), pskFor),
    )
    // The call is then never heard, and ends like any that nobody answers.
    .catch(() => undefined);
  if (isOver()) return;
  if (isForLine) {
    if (!found || incomingFilter.silenceOf(found)) return refuse(TEMPORARILY_UNAVAILABLE);
    if (!incomingFilter.isFree) return refuse(BUSY_HERE);
    void invitation.progress();
  }
  if (!found) return;

  const obstacle = isAnswerable(request.body ?? '') ? found.obstacle : new Failure('incompatible');
  const call = new IncomingCall(invitation, { ...found, obstacle }, dependencies);
  stayActiveTab(home.credentials, call.ended);
  incomingFilter.admit(call);
}

/** A notice that does not open counts as none. A guest's hello then does not open either. */
async function readNotice(
  header: string | undefined,
  device: DeviceCredentials,
  offer: string,
): Promise<LinkNotice | undefined> {
  if (!header) return undefined;
  return openNotice(header, secretOf(device), offer).catch(() => undefined);
}
