import { isSealed } from '../../../shared/sealed-id/format.ts';
import {
  ALGORITHMS,
  type Credentials,
  digestSecret,
  formatChallenge,
  keepsUsername,
  parseCredentials,
  responder,
} from '../../../shared/sip/digest.ts';
import { HASHES, sameSecret } from '../../base/hashes.ts';
import type { Device, Devices } from '../../home/accounts/devices.ts';
import type { GuestPasses } from '../../home/links/guest-passes.ts';
import type { Request } from '../../sip/protocol/engine.ts';
import { type Party, readParty } from '../../sip/protocol/party.ts';
import { FORBIDDEN, Refusal, THROTTLED } from '../../sip/protocol/refusal.ts';
import type { Quotas } from '../../storage/state/quotas.ts';
import type { ReplayMemory } from '../../storage/state/replay.ts';
import { FailedAuthentications } from './failed-authentications.ts';
import type { Identities } from './identities.ts';
import { Nonces } from './nonces.ts';

/** RFC 3261 sections 22.2 and 22.3. */
const AS_REGISTRAR = { status: 401, challenge: 'www-authenticate', credentials: 'authorization' };
const AS_PROXY = { status: 407, challenge: 'proxy-authenticate', credentials: 'proxy-authorization' };
const roleFor = ({ method }: Request) => (method === 'REGISTER' ? AS_REGISTRAR : AS_PROXY);

interface Parts {
  realm: string;
  identities: Identities;
  devices: Devices;
  passes: GuestPasses;
  replay: ReplayMemory;
  quotas: Quotas;
}

/** Digest for this domain's own devices, under a pseudonym or a clear name, and for its guests. */
export class Authenticator {
  readonly #parts: Parts;
  readonly #nonces: Nonces;
  readonly #failures: FailedAuthentications;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#nonces = new Nonces(parts.replay);
    this.#failures = new FailedAuthentications(parts.quotas.isExempt);
  }

  /** The request counts against the device that it proves to be from. */
  authenticate(request: Request, from: Party): Promise<Device | Refusal> {
    const { identities, replay, quotas } = this.#parts;
    return this.#attempt(request, from, async (credentials) => {
      const sender = await identities.sender(from.user);
      // A pseudonym that does not open is checked like a user who does not exist.
      const device = await this.#deviceThatAnswered(sender?.user ?? '', credentials, request.method);
      const ticket = sender?.ticket;
      if (!device || (ticket && ticket.device !== device.id)) return FORBIDDEN;

      if (ticket && !(await replay.spend(`ticket ${ticket.value}`, ticket.expires))) return FORBIDDEN;
      const quota = request.method === 'REGISTER' ? 'registrations' : 'calls';
      return (await quotas.take(quota, request.source_address, device.id)) ? device : THROTTLED;
    });
  }

  /** Spends a guest's pass, and gives the alias that it is for. */
  authenticateGuest(request: Request, from: Party): Promise<string | Refusal> {
    const { realm, passes, replay } = this.#parts;
    return this.#attempt(request, from, async (credentials) => {
      const pass = passes.read(from.user);
      if (!pass) return FORBIDDEN;
      const hash = HASHES[credentials.algorithm];
      const secret = digestSecret(hash, from.user, realm, pass.password);
      if (!sameSecret(responder(hash, request.method, credentials)(secret), credentials.response))
        return FORBIDDEN;
      return (await replay.spend(`pass ${from.user}`, pass.expires)) ? pass.alias : FORBIDDEN;
    });
  }

  /** Nothing is opened until a request answers a fresh challenge. Only a refusal counts as a failure, never a fault of ours. */
  async #attempt<T>(
    request: Request,
    from: Party,
    check: (credentials: Credentials) => Promise<T | Refusal>,
  ): Promise<T | Refusal> {
    const { realm } = this.#parts;
    const header = request.headers[roleFor(request).credentials];
    const credentials = header && parseCredentials(header).find((offered) => offered.realm === realm);
    if (!credentials) return this.#challenge(request, from, false);
    const nonceExpires = this.#nonces.expiryOf(credentials.nonce, request.source_address);
    if (!nonceExpires) return this.#challenge(request, from, true);

    const refund = this.#failures.charge(request);
    if (!refund) return THROTTLED;
    let outcome: T | Refusal | undefined;
    try {
      outcome = (await this.#spend(credentials, nonceExpires, request, from)) ?? (await check(credentials));
      return outcome;
    } finally {
      if (!(outcome instanceof Refusal)) refund();
    }
  }

  /**
   * Credentials are spent before they are checked. Not every client's response covers its pseudonym, so a proxy could
   * otherwise repeat it under one guessed name after another, until the answer changed.
   */
  async #spend(
    credentials: Credentials,
    expires: number,
    request: Request,
    from: Party,
  ): Promise<Refusal | undefined> {
    if (credentials.username !== from.user || !covers(credentials, request, from)) return FORBIDDEN;
    if (!keepsUsername(HASHES[credentials.algorithm], credentials)) return FORBIDDEN;
    const count = Number.parseInt(credentials.nc, 16);
    const fresh = await this.#parts.replay.spend(`nonce ${credentials.nonce} ${count}`, expires);
    return fresh ? undefined : this.#challenge(request, from, true);
  }

  #deviceThatAnswered(user: string, credentials: Credentials, method: string): Promise<Device | undefined> {
    const respond = responder(HASHES[credentials.algorithm], method, credentials);
    const column = credentials.algorithm === 'MD5' ? 'md5' : 'sha256';
    return this.#parts.devices.find(user, (secrets) =>
      sameSecret(respond(secrets[column]), credentials.response),
    );
  }

  /**
   * RFC 8760 puts the strongest first. Of the peers that know only MD5, and seal nothing, old phones read
   * only the first challenge, and JsSIP and SIP.js only the last.
   */
  #challenge(request: Request, from: Party, stale: boolean): Refusal {
    const { status, challenge } = roleFor(request);
    const { realm } = this.#parts;
    const nonce = this.#nonces.issue(request.source_address);
    const algorithms = isSealed(from.user) || overWebSocket(request) ? ALGORITHMS : ALGORITHMS.toReversed();
    const offers = algorithms
      .filter((algorithm) => algorithm === 'MD5' || isSealed(from.user) || !refusesOtherAlgorithms(request))
      .map((algorithm) => formatChallenge({ realm, nonce, algorithm, stale }));
    return new Refusal(status, { [challenge]: offers.join(', ') });
  }
}

/** Credentials are for one Request-URI. Some phones name only the server, which RFC 3261 section 22.4 allows. */
const covers = ({ uri }: Credentials, request: Request, from: Party): boolean =>
  uri === request.uri || (!isSealed(from.user) && readParty(uri)?.user === '');

/** RFC 7118 section 5.2.1. */
const overWebSocket = ({ headers }: Request): boolean => /^SIP\/2\.0\/WSS?\s/i.test(headers.via ?? '');

/** baresip 1 gives up at a challenge that is not MD5, even beside one that is. */
const refusesOtherAlgorithms = ({ headers }: Request): boolean =>
  /^baresip\b/.test(headers['user-agent'] ?? '');
