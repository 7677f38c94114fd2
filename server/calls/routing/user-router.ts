import { LINK_HEADER } from '../../../shared/links/api.ts';
import { sealNotice } from '../../../shared/links/notice.ts';
import { isSealed } from '../../../shared/sealed-id/format.ts';
import { CALLING_DOMAIN_HEADER, writeCallingDomain } from '../../../shared/sip/calling-domain.ts';
import { MODE_HEADER, PROVENANCE_HEADER } from '../../../shared/sip/headers.ts';
import type { Device, Devices } from '../../home/accounts/devices.ts';
import type { OpenLink } from '../../home/links/links.ts';
import type { PushSender } from '../../home/push/push-sender.ts';
import type { Headers, Request } from '../../sip/protocol/engine.ts';
import { uriOf } from '../../sip/protocol/party.ts';
import { UNAVAILABLE } from '../../sip/protocol/refusal.ts';
import { CHOSEN, GONE } from '../../sip/protocol/statuses.ts';
import type { Registration, Registrations } from '../../storage/state/registrations.ts';
import type { Admitted } from '../admission/admission.ts';
import type { Branch } from '../b2bua/branch.ts';
import { type RegisteredBranch, withAbsentBrowsers } from './absent-browsers.ts';
import { dialogHeaders } from './dialog-headers.ts';

/** An admitted INVITE for this domain. A guest's has the link that it came by. */
export interface Invite {
  request: Request;
  admitted: Admitted;
  link?: OpenLink;
  /** For the link's notice. */
  bar?: string | undefined;
}

interface Parts {
  devices: Devices;
  registrations: Registrations;
  push: PushSender;
}

/** Finds the devices that ring when a user of this domain is called. */
export class UserRouter {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Gives a branch for each of the user's registrations, and one for each browser that may yet register. */
  async branchesTo(user: string, invite: Invite): Promise<Branch[]> {
    const all = await this.#parts.devices.of(user);
    const browsers = all.filter(({ kind }) => kind === 'browser');
    // A guest rings no desk phone. It has no key for the link, and its answer would show the guest its address.
    const registered = () => this.#registered(user, invite.link ? browsers : all, invite);
    if (browsers.length === 0) return registered();
    // A line waits for a browser whose connection may have died just now, but not for one that has been away for hours.
    const connected = invite.link?.line ? await this.#parts.registrations.of(user) : undefined;
    const awaited = browsers
      .map(({ id }) => id)
      .filter((id) => !connected || connected.some(({ device }) => device === id));
    return withAbsentBrowsers(this.#parts.push, {
      user,
      source: invite.request.source_address,
      awaited,
      registered,
    });
  }

  async #registered(user: string, devices: Device[], invite: Invite): Promise<RegisteredBranch[]> {
    const branches = (await this.#parts.registrations.of(user)).flatMap((registration) => {
      // The device may have been removed since it registered.
      const device = devices.find(({ id }) => id === registration.device);
      return device ? this.#branchTo(registration, device, invite) : [];
    });
    return Promise.all(branches);
  }

  async #branchTo(registration: Registration, device: Device, invite: Invite): Promise<RegisteredBranch> {
    const { request, admitted, link, bar } = invite;
    const { from, to, mode, provenance, origin } = admitted;
    const callee = registration.sealed && !isSealed(to.user) ? { ...to, user: 'anonymous' } : to;
    const headers: Headers = {
      ...dialogHeaders(request, from, callee),
      [MODE_HEADER]: mode,
      [PROVENANCE_HEADER]: provenance,
    };
    if (origin && device.kind === 'browser')
      headers[CALLING_DOMAIN_HEADER] = writeCallingDomain(origin, device.sha256, request.body);
    if (link) headers[LINK_HEADER] = await sealNotice({ ...link, bar }, device.sha256, request.body);
    const uri = uriOf({ user: registration.contactUser, domain: to.domain });
    return {
      target: { uri, nextHop: registration.flow, headers },
      device: device.id,
      user: device.user,
      failed: (status) => {
        // If this fails, the registration still expires.
        if (status === GONE) this.#parts.registrations.remove(registration).catch(() => {});
        return CHOSEN.has(status) ? status : UNAVAILABLE.status;
      },
    };
  }
}
