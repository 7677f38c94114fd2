import { randomUUID } from 'node:crypto';
import { HELLO_TAG_HEADER, MODE_HEADER, PROVENANCE_HEADER } from '../../shared/api.ts';
import { CALLING_DOMAIN_HEADER, writeCallingDomain } from '../../shared/calling-domain.ts';
import { isSealed } from '../../shared/sealed-id/format.ts';
import type { Device } from '../accounts/devices.ts';
import { CLOCKS_DIFFER, saysClocksDiffer } from '../federation/clocks.ts';
import { consentOf } from '../federation/ordinary.ts';
import { ORIGIN_HEADER, signOrigin } from '../federation/origin.ts';
import { type Heard, isSilence } from '../federation/outages.ts';
import { withSleepers } from '../push/sleepers.ts';
import type { Admitted } from './admission.ts';
import type { Context } from './context.ts';
import type { Headers, Request, Response } from './engine.ts';
import { type Party, uriOf } from './party.ts';
import { DOMAIN_BUSY, DOMAIN_UNREACHABLE, type Refusal, saysBusy, UNAVAILABLE } from './refusal.ts';
import { ABSENT, CHOSEN, GONE } from './statuses.ts';

/**
 * One request to send on. It is built from nothing, so no address, and no header of the sender's but the hello's
 * tag, reaches the other side.
 */
export interface Branch {
  uri: string;
  nextHop: string;
  headers: Headers;
  /** The id of the device that it leads to, if that is one of this domain's. */
  device?: string;
  user?: string;
  /** For a device that has no flow yet. It gives the branch to take in this one's place, unless the call is `over`. */
  wake?(over: AbortSignal, onWaiting: () => void): Promise<Branch | undefined>;
  onRinging?(): void;
  /** Only on the way to another domain. It is told of each response, in the dialog too. */
  heard?(response: Heard, rang?: boolean): void;
  /** Called with a failure; gives the status that the caller may see in its place. */
  failed(status: number, rang: boolean, response?: Response): number;
}

/** A branch for each of a user's registrations, and for each browser that a push can wake. */
export async function toUser(
  context: Context,
  request: Request,
  admitted: Admitted,
  user: string,
): Promise<Branch[]> {
  const devices = await context.devices.of(user);
  const awake = () => toRegistrations(context, request, admitted, user, devices);
  if (!devices.some(({ kind }) => kind === 'browser')) return awake();
  return withSleepers(context, { user, source: request.source_address, awake });
}

async function toRegistrations(
  { registrations }: Context,
  request: Request,
  { from, to, mode, provenance, origin }: Admitted,
  user: string,
  devices: Device[],
): Promise<Branch[]> {
  // A device may have been removed since it registered.
  const current = new Map(devices.map((device) => [device.id, device]));
  const reachable = (await registrations.of(user)).filter(({ device }) => current.has(device));
  return reachable.map((registration) => {
    const callee = registration.sealed && !isSealed(to.user) ? { ...to, user: 'anonymous' } : to;
    const { kind, sha256 } = current.get(registration.device) as Device;
    const headers = {
      ...newDialog(request, from, callee),
      [MODE_HEADER]: mode,
      [PROVENANCE_HEADER]: provenance,
    };
    const calling = kind === 'browser' && origin && writeCallingDomain(origin, sha256, request.body);
    return {
      uri: uriOf({ user: registration.contactUser, domain: to.domain }),
      nextHop: registration.flow,
      device: registration.device,
      user,
      headers: calling ? { ...headers, [CALLING_DOMAIN_HEADER]: calling } : headers,
      failed(status) {
        // Should this fail, the registration still expires.
        if (status === GONE) registrations.remove(registration).catch(() => {});
        return CHOSEN.has(status) ? status : UNAVAILABLE.status;
      },
    };
  });
}

export async function toDomain(
  { directory, signingKey }: Context,
  request: Request,
  { from, to, caller }: Admitted,
): Promise<Branch | Refusal> {
  const address = request.source_address;
  const asker = caller ? { address, device: caller.device } : address;
  const nextHop = await directory.route(to.domain, asker, consentOf(request, from, to));
  if (!nextHop) return DOMAIN_UNREACHABLE;
  const uri = uriOf(to);
  const origin = signOrigin(
    { method: request.method, from: uriOf(from), uri, body: request.body },
    signingKey,
  );
  const failed: Branch['failed'] = (status, rang, response) => {
    if (saysBusy(response)) return DOMAIN_BUSY.status;
    if (saysClocksDiffer(response)) return CLOCKS_DIFFER.status;
    if (CHOSEN.has(status) || (status === 408 && rang)) return status;
    return ABSENT.has(status) ? UNAVAILABLE.status : DOMAIN_UNREACHABLE.status;
  };
  const heard = (response: Heard, rang = false) => {
    directory.outages.clocks.heard(to.domain, response);
    if (isSilence(response, rang)) void directory.outages.failed(to.domain, 'sip', response.status);
    else directory.outages.answered(to.domain);
  };
  const headers = { ...newDialog(request, from, to), [ORIGIN_HEADER]: origin };
  return { uri, nextHop, headers, failed, heard };
}

/** drachtio-server's own Call-IDs and CSeq numbers would link a domain's calls to each other. */
const newDialog = ({ method, headers }: Request, from: Party, to: Party): Headers => ({
  from: `<${uriOf(from)}>;tag=${randomUUID().slice(-12)}`,
  to: `<${uriOf(to)}>`,
  'call-id': randomUUID(),
  cseq: `1 ${method}`,
  ...helloTag(headers[HELLO_TAG_HEADER.toLowerCase()]),
});

const helloTag = (tag = ''): Headers => (/^[\w-]{22}$/.test(tag) ? { [HELLO_TAG_HEADER]: tag } : {});
