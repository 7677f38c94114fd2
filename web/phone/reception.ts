import { type Invitation, SessionState } from 'sip.js';
import { LINK_HEADER } from '../../shared/links/api.ts';
import { Failure } from '../failure.ts';
import { readNotice } from '../links/answering.ts';
import type { Parts } from './call.ts';
import type { CallerLookups } from './caller-lookups.ts';
import type { Door } from './door.ts';
import { IncomingCall, readInvite } from './incoming-call.ts';
import { screen, screenGuest } from './keys/screening.ts';
import { isAnswerable } from './media/sdp.ts';
import { keepSeat } from './seat.ts';
import { BUSY_HERE, TEMPORARILY_UNAVAILABLE } from './sip/status.ts';

/**
 * Brings an INVITE to the door as a call. The phone says 180 before it knows who calls, and then nothing until the
 * person acts, even if the hello does not open. Only a shared line is told the truth, so that it can ring someone else.
 */
export async function receive(
  invitation: Invitation,
  parts: Parts,
  door: Door,
  lookups: CallerLookups,
): Promise<void> {
  const { request } = invitation;
  const { home, keyring, connection } = parts;
  const { closed } = connection;
  // At each step the caller may have given up.
  const isOver = () => invitation.state !== SessionState.Initial || closed.aborted;
  const refuse = (statusCode: number) => void invitation.reject({ statusCode });

  const notice = await readNotice(request.getHeader(LINK_HEADER), home.credentials, request.body);
  if (isOver()) return;
  const isForLine = Boolean(notice?.line);
  if (!isForLine) void invitation.progress();
  else if (!door.isFree) return refuse(BUSY_HERE);

  const found = await keyring
    .read()
    .then((vault) =>
      notice
        ? screenGuest(request, notice, home.credentials, vault, lookups)
        : screen(request, readInvite(request).peer, home.credentials, vault, lookups),
    )
    // The call is then never heard, and ends like any that nobody answers.
    .catch(() => undefined);
  if (isOver()) return;
  if (isForLine) {
    if (!found || !door.isFree) return refuse(found ? BUSY_HERE : TEMPORARILY_UNAVAILABLE);
    void invitation.progress();
  }
  if (!found) return;

  const obstacle = isAnswerable(request.body ?? '') ? found.obstacle : new Failure('incompatible');
  const call = new IncomingCall(invitation, { ...found, obstacle }, parts);
  keepSeat(home.credentials, call.ended);
  door.admit(call);
}
