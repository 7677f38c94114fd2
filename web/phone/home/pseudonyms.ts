import type { DeviceCredentials, Service } from '../../../shared/api/home.ts';
import type { Address } from '../../../shared/base/address.ts';
import { sealingKeyOf } from '../../../shared/federation/domain-document.ts';
import { LIFETIME, type Suite } from '../../../shared/sealed-id/format.ts';
import { type Mode, modeOf, SEALS } from '../../../shared/sealed-id/modes.ts';
import { bindingOf, type PublicKey, seal } from '../../../shared/sealed-id/seal.ts';
import { Failure } from '../../base/failure.ts';
import type { Documents } from './documents.ts';
import type { Home } from './home.ts';
import { TicketCache } from './tickets.ts';
import { usableMode } from './usable-modes.ts';

/** The names on one request, and the mode that they amount to. */
export interface RequestNames {
  from: Address;
  to: Address;
  mode: Mode;
}

/** What a target is bound to. */
interface Bound {
  method: string;
  body: string;
}

/**
 * Makes the names that one request carries. The clock and the keys are asked for each time, so neither
 * a device that slept nor a key that rotated makes a bad pseudonym.
 */
export class Pseudonyms {
  readonly #home: Home;
  readonly #documents: Documents;
  readonly #tickets: TicketCache;

  constructor(home: Home, documents: Documents) {
    this.#home = home;
    this.#documents = documents;
    this.#tickets = new TicketCache(home);
  }

  async forRegister(wanted: Mode, service: Service): Promise<Address> {
    const { address } = await this.#self(sealsOf(wanted, service).caller, service.now);
    return address;
  }

  /** The target is bound to the request's body, which must then be sent byte for byte. */
  async forRequest(wanted: Mode, service: Service, target: Address, request: Bound): Promise<RequestNames> {
    const { caller, callee } = sealsOf(wanted, service);
    const [self, to] = await Promise.all([
      this.#self(caller, service.now),
      callee ? this.#target(target, callee, request, service.now) : target,
    ]);
    return { from: self.address, to, mode: modeOf(self.suite, callee) };
  }

  /** The Digest username for a visited proxy. It is sealed to that domain in every mode. */
  async forVisited({ username: user, realm }: DeviceCredentials, { now }: Service): Promise<string> {
    return seal({ user, expires: now + LIFETIME }, realm, await this.#keyOf(realm, 'ecies', now));
  }

  /** For when the home may no longer know the tickets that it handed out. */
  discardTickets(): void {
    this.#tickets.discard();
  }

  async #self(suite: Suite | undefined, now: number): Promise<{ address: Address; suite?: Suite }> {
    const { username: user, realm: domain } = this.#home.credentials;
    if (!suite) return { address: { user, domain } };
    const ticket = suite === 'aes' ? await this.#tickets.take(now) : undefined;
    const key = ticket ?? (await this.#keyOf(domain, suite === 'aes' ? 'ecies' : suite, now));
    const sealed = await seal({ user, expires: now + LIFETIME }, domain, key);
    return { address: { user: sealed, domain }, suite: key.suite };
  }

  async #target({ user, domain }: Address, suite: PublicKey['suite'], { method, body }: Bound, now: number) {
    const claim = { user, expires: now + LIFETIME, binding: await bindingOf(method, body) };
    return { user: await seal(claim, domain, await this.#keyOf(domain, suite, now)), domain };
  }

  async #keyOf(domain: string, suite: PublicKey['suite'], now: number): Promise<PublicKey> {
    const key = sealingKeyOf(await this.#documents.pinned(domain, now), suite, now);
    if (!key) throw new Failure('mode_not_offered');
    return key;
  }
}

function sealsOf(wanted: Mode, service: Service) {
  const mode = usableMode(wanted, service.modes);
  if (!mode) throw new Failure('mode_not_allowed');
  return SEALS[mode];
}
