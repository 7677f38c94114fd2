import { isDomain } from '../../shared/address.ts';
import type { Provenance } from '../../shared/api.ts';
import type { CallingDomain } from '../../shared/calling-domain.ts';
import { GUEST_DOMAIN } from '../../shared/links/api.ts';
import { type Mode, modeOf, SEALS } from '../../shared/modes.ts';
import { isSealed, suiteOf } from '../../shared/sealed-id/format.ts';
import type { Device } from '../accounts/devices.ts';
import { hostOf, sipsOf, uriHost } from '../domain/config.ts';
import { networkOf } from '../edge/index.ts';
import { refuseSignature } from '../federation/clocks.ts';
import { ORIGIN_HEADER, verifyOrigin } from '../federation/origin.ts';
import { Authenticator } from './authenticator.ts';
import type { Context } from './context.ts';
import type { Request } from './engine.ts';
import type { Identities } from './identities.ts';
import { type Party, readParty, uriOf } from './party.ts';
import { BAD_ADDRESS, FORBIDDEN, Refusal, THROTTLED, UNAVAILABLE } from './refusal.ts';

/** A datagram's source can be forged, so all datagrams count as from one source. */
const ANY_UDP_SOURCE = '0.0.0.0';
/** A user part that begins with a tilde is nobody's name, and this one is every guest's. */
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
  /** The only one that its pass is good for. */
  alias: string;
}

export const isGuest = (admitted: Admitted): admitted is AdmittedGuest => 'alias' in admitted;

/**
 * Decides who may send a request: a device by Digest, a guest by a pass, another domain by its signature, a
 * stranger by quota.
 */
export class Admission {
  readonly #context: Context;
  readonly #authenticator: Authenticator;
  readonly #hosts: string[];

  constructor(context: Context, identities: Identities) {
    this.#context = context;
    this.#authenticator = new Authenticator({ ...context, realm: context.config.domain, identities });
    this.#hosts = [hostOf(context.config), sipsOf(context.config).host].map(uriHost);
  }

  /** Phones often write the server's host where its domain belongs. */
  partyAt(uri: string): Party | undefined {
    const party = readParty(uri);
    return party && this.#hosts.includes(party.domain)
      ? { user: party.user, domain: this.#context.config.domain }
      : party;
  }

  isHome(party: Party | undefined): party is Party {
    return party?.domain === this.#context.config.domain;
  }

  async admit(request: Request): Promise<Admitted | Refusal> {
    const from = this.partyAt(request.getParsedHeader('from').uri);
    const to = this.partyAt(request.uri);
    if (!from || from.domain === GUEST_DOMAIN) return FORBIDDEN;
    if (!to?.user || !isDomain(to.domain)) return BAD_ADDRESS;
    const sender = await (from.domain === this.#context.config.domain
      ? this.authenticate(request, from, to)
      : this.#fromDomain(request, from, to));
    if (sender instanceof Refusal) return sender;
    const mode = modeOf(suiteOf(from.user), suiteOf(to.user));
    if ('provenance' in sender) return { from, to, mode, ...sender };
    const origin = { domain: from.domain, signingKey: this.#context.publicKey };
    return { from, to, mode, provenance: 'local', origin, caller: { user: sender.user, device: sender.id } };
  }

  /** Nothing if the request does not claim to be a guest's. Only an INVITE is put to this. */
  async admitGuest(request: Request): Promise<AdmittedGuest | Refusal | undefined> {
    const from = readParty(request.getParsedHeader('from').uri);
    if (from?.domain !== GUEST_DOMAIN) return undefined;
    const to = this.partyAt(request.uri);
    if (!this.isHome(to) || !isSealed(to.user)) return FORBIDDEN;
    const alias = await this.#authenticator.authenticateGuest(request, from);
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
    const device = await this.#authenticator.authenticate(request, from);
    if (device instanceof Refusal) return device;
    const { modes } = this.#context.config.calls;
    const suite = suiteOf(from.user);
    const allowed = to
      ? modes.includes(modeOf(suite, suiteOf(to.user)))
      : modes.some((mode) => SEALS[mode].caller === suite);
    return allowed ? device : FORBIDDEN;
  }

  async #fromDomain(request: Request, from: Party, to: Party): Promise<FromDomain | Refusal> {
    const { directory, quotas, dated } = this.#context;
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
