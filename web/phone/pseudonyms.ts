import type { Address } from '../../shared/address.ts';
import type { Service } from '../../shared/api.ts';
import { sealingKeyOf, verifyDocument } from '../../shared/domain-document.ts';
import { type Mode, modeOf, SEALS } from '../../shared/modes.ts';
import { LIFETIME, type Suite } from '../../shared/sealed-id/format.ts';
import { bindingOf, type PublicKey, seal } from '../../shared/sealed-id/seal.ts';
import { Failure, KeyChanged } from '../failure.ts';
import { usableMode } from './exposure.ts';
import type { Home, Pins } from './home.ts';
import { TicketBook } from './tickets.ts';

/** The names on one INVITE, and the mode that they amount to. */
export interface CallNames {
  from: Address;
  to: Address;
  mode: Mode;
}

/**
 * Makes the names that one request carries. The clock and the keys are asked for each time, so neither
 * a device that slept nor a key that rotated makes a bad pseudonym.
 */
export class Pseudonyms {
  readonly #home: Home;
  readonly #pins: Pins;
  readonly #tickets: TicketBook;

  constructor(home: Home, pins: Pins) {
    this.#home = home;
    this.#pins = pins;
    this.#tickets = new TicketBook(home);
  }

  async forRegister(wanted: Mode, service: Service): Promise<Address> {
    const { address } = await this.#self(sealsOf(wanted, service).caller, service.now);
    return address;
  }

  /** The target is bound to `offer`, which must then be sent byte for byte. */
  async forInvite(wanted: Mode, service: Service, target: Address, offer: string): Promise<CallNames> {
    const { caller, callee } = sealsOf(wanted, service);
    const [self, to] = await Promise.all([
      this.#self(caller, service.now),
      callee ? this.#target(target, callee, offer, service.now) : target,
    ]);
    return { from: self.address, to, mode: modeOf(self.suite, callee) };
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

  async #target({ user, domain }: Address, suite: PublicKey['suite'], offer: string, now: number) {
    const claim = { user, expires: now + LIFETIME, binding: await bindingOf('INVITE', offer) };
    return { user: await seal(claim, domain, await this.#keyOf(domain, suite, now)), domain };
  }

  async #keyOf(domain: string, suite: PublicKey['suite'], now: number): Promise<PublicKey> {
    const document = await verifyDocument(await this.#home.document(domain), domain, now).catch((cause) => {
      throw new Failure('document_invalid', { cause });
    });
    const pinned = await this.#pins.pinFirst(domain, document.signingKey);
    if (pinned !== document.signingKey) throw new KeyChanged(domain, document.signingKey);
    const key = sealingKeyOf(document, suite, now);
    if (!key) throw new Failure('mode_not_offered');
    return key;
  }
}

function sealsOf(wanted: Mode, service: Service) {
  const mode = usableMode(wanted, service.modes);
  if (!mode) throw new Failure('mode_not_allowed');
  return SEALS[mode];
}
