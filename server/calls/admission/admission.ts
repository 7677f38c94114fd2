import { isDomain } from '../../../shared/base/address.ts';
import { GUEST_DOMAIN } from '../../../shared/links/api.ts';
import { isSealed, suiteOf } from '../../../shared/sealed-id/format.ts';
import { type Mode, modeOf, SEALS } from '../../../shared/sealed-id/modes.ts';
import type { CallingDomain } from '../../../shared/sip/calling-domain.ts';
import type { Provenance } from '../../../shared/sip/headers.ts';
import type { Config } from '../../base/config/config.ts';
import { hostOf, sipsOf, uriHost } from '../../base/config/config.ts';
import { networkOf } from '../../base/network/sources.ts';
import type { Device } from '../../home/accounts/devices.ts';
import { refuseSignature } from '../../home/federation/clocks.ts';
import type { Directory } from '../../home/federation/directory.ts';
import { ORIGIN_HEADER, verifyOrigin } from '../../home/federation/origin.ts';
import type { Request } from '../../sip/protocol/engine.ts';
import { type Party, readParty, uriOf } from '../../sip/protocol/party.ts';
import { BAD_ADDRESS, FORBIDDEN, Refusal, THROTTLED, UNAVAILABLE } from '../../sip/protocol/refusal.ts';
import type { DatedReplayMemory } from '../../storage/state/dated-replay.ts';
import type { Quotas } from '../../storage/state/quotas.ts';
import type { Authenticator } from './authenticator.ts';

/** A datagram's source can be forged, so all datagrams count as from one source. */
const ANY_UDP_SOURCE = '0.0.0.0';
/** The user part of every guest. No user ID begins with a tilde. */
const GUEST = '~guest';

/** A request that may go on. Its parties are as they came: sealed IDs are still sealed. */
export interface Admitted {
  from: Party;
  to: Party;
  mode: Mode;
  provenance: Provenance;
  /** Who sent it, if that is one of this domain's devices. */
  caller?: { user: string; device: string };
  /** The sender's domain, if that is proved. A guest has none. */
  origin?: CallingDomain;
}

type FromDomain = Pick<Admitted, 'provenance' | 'origin'>;

/** A guest's INVITE. Its target is not opened yet. */
export interface AdmittedGuest extends Admitted {
  /** The link that the guest's pass is for. It may call no other. */
  alias: string;
}

export const isGuest = (admitted: Admitted): admitted is AdmittedGuest => 'alias' in admitted;

interface Parts {
  config: Config;
  /** The public half of the domain's signing key. */
  publicKey: string;
  authenticator: Authenticator;
  directory: Directory;
  quotas: Quotas;
  dated: DatedReplayMemory;
}

/**
 * Decides who may send a request. A device proves itself by Digest, a guest by a pass, and another Sotto domain by
 * its signature. An ordinary SIP domain proves nothing, and gets a small quota.
 */
export class Admission {
  readonly #parts: Parts;
  readonly #hosts: string[];

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#hosts = [hostOf(parts.config), sipsOf(parts.config).host].map(uriHost);
  }

  /** Reads a URI. Desk phones often write the server's host in place of its domain, so that counts as the domain. */
  partyAt(uri: string): Party | undefined {
    const party = readParty(uri);
    return party && this.#hosts.includes(party.domain)
      ? { user: party.user, domain: this.#parts.config.domain }
      : party;
  }

  isHome(party: Party | undefined): party is Party {
    return party?.domain === this.#parts.config.domain;
  }

  async admit(request: Request): Promise<Admitted | Refusal> {
    const from = this.partyAt(request.getParsedHeader('from').uri);
    const to = this.partyAt(request.uri);
    if (!from || from.domain === GUEST_DOMAIN) return FORBIDDEN;
    if (!to?.user || !isDomain(to.domain)) return BAD_ADDRESS;
    const sender = await (from.domain === this.#parts.config.domain
      ? this.authenticate(request, from, to)
      : this.#fromDomain(request, from, to));
    if (sender instanceof Refusal) return sender;
    const mode = modeOf(suiteOf(from.user), suiteOf(to.user));
    if ('provenance' in sender) return { from, to, mode, ...sender };
    const origin = { domain: from.domain, signingKey: this.#parts.publicKey };
    return { from, to, mode, provenance: 'local', origin, caller: { user: sender.user, device: sender.id } };
  }

  /** For an INVITE. Gives nothing if it does not claim to be from a guest. */
  async admitGuest(request: Request): Promise<AdmittedGuest | Refusal | undefined> {
    const from = readParty(request.getParsedHeader('from').uri);
    if (from?.domain !== GUEST_DOMAIN) return undefined;
    const to = this.partyAt(request.uri);
    if (!this.isHome(to) || !isSealed(to.user)) return FORBIDDEN;
    const alias = await this.#parts.authenticator.authenticateGuest(request, from);
    if (alias instanceof Refusal) return alias;
    return {
      alias,
      from: { user: GUEST, domain: to.domain },
      to,
      mode: 'privasip2-ecies',
      provenance: 'local',
    };
  }

  /** A REGISTER has no callee, so any allowed mode with its From's suite will do. */
  async authenticate(request: Request, from: Party, to: Party | undefined): Promise<Device | Refusal> {
    const device = await this.#parts.authenticator.authenticate(request, from);
    if (device instanceof Refusal) return device;
    const { modes } = this.#parts.config.calls;
    const suite = suiteOf(from.user);
    const allowed = to
      ? modes.includes(modeOf(suite, suiteOf(to.user)))
      : modes.some((mode) => SEALS[mode].caller === suite);
    return allowed ? device : FORBIDDEN;
  }

  async #fromDomain(request: Request, from: Party, to: Party): Promise<FromDomain | Refusal> {
    const { directory, quotas, dated } = this.#parts;
    const { method, body, source_address: source } = request;
    if (!this.isHome(to)) return FORBIDDEN;

    const asker = request.protocol === 'udp' ? ANY_UDP_SOURCE : source;
    const signature = request.headers[ORIGIN_HEADER.toLowerCase()];
    if (signature === undefined) {
      if (!(await directory.takesUnsigned(from.domain))) return FORBIDDEN;
      const allowed =
        (await quotas.take('unsigned', source, networkOf(asker))) &&
        (await quotas.take('allUnsigned', source, 'all'));
      return allowed ? { provenance: 'unverified' } : THROTTLED;
    }

    const parts = { method, from: uriOf(from), uri: uriOf(to), body };
    const compare = (date: number) => directory.outages.clocks.compare(from.domain, date);
    const check = (key: CryptoKey) => verifyOrigin(signature, parts, key, compare);
    const verified = isDomain(from.domain) && (await directory.verify(from.domain, asker, check));
    if (!verified) return refuseSignature();
    // The quota comes first: it is all that keeps a signer from filling the replay memory.
    if (!(await quotas.allows('signed', source, from.domain))) return THROTTLED;
    const { id, signedAt: made, expires } = verified.signed;
    const fresh = await dated.spend(`origin ${from.domain} ${id}`, { made, expires });
    // Anyone on the way can send a copy, so a copy is not counted against the signer.
    if (!fresh) return UNAVAILABLE;
    const allowed = await quotas.take('signed', source, from.domain);
    return allowed ? { provenance: 'signed', origin: verified.listing.document } : THROTTLED;
  }
}
