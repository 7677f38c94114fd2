/** Phones on a domain, and the calls that they will make. */
import { createSecureContext } from 'node:tls';
import type { Certified } from '../../server/app/index.ts';
import type { DeviceCredentials } from '../../shared/api/home.ts';
import type { Mode } from '../../shared/sealed-id/modes.ts';
import type { Job } from './drive.ts';
import { LoadTestError, refusal } from './errors.ts';
import type { Registrar } from './home.ts';
import type { Access, Transport } from './link.ts';
import { Phone } from './phone.ts';
import { sealSenders, sealTarget } from './pseudonyms.ts';
import type { TestSetup } from './setup.ts';

/** Calls are spread over this many lasting connections on each side. */
export const PHONES = 20;

export type Connections = 'lasting' | 'new' | 'resumed';

/** How phones reach a domain. */
export interface Way {
  home: Registrar;
  transport: Transport;
  certificate?: Certified | undefined;
}

export interface Callees {
  home: Registrar;
  users: string[];
}

export const pickFrom = <T>(items: T[]): T => items[Math.floor(Math.random() * items.length)] as T;

export function accessOf({ home: { host, ports, ca }, transport, certificate }: Way): Access {
  const context = createSecureContext({ ...certificate, ca });
  return { transport, host, port: ports[transport] as number, context };
}

export async function openPhone(setup: TestSetup, access: Access): Promise<Phone> {
  setup.signal.throwIfAborted();
  const phone = await Phone.open(access).catch(({ code, message }) => {
    const place = `${access.transport.toUpperCase()} port ${access.port}`;
    throw new LoadTestError(
      'unreachable',
      `No connection to ${place} (${code ?? message}). Check the server.`,
    );
  });
  setup.defer(() => phone.close());
  return phone;
}

/** Registers phones that answer. Their accounts are kept from callers, unless the domain has too few. */
export async function registerCallees(setup: TestSetup, way: Way, mode: Mode = 'plain'): Promise<Callees> {
  const { home } = way;
  const access = accessOf(way);
  const devices = home.devices.length > PHONES ? home.devices.splice(0, PHONES) : home.devices.slice(0, 1);
  for (const device of devices) {
    const phone = await openPhone(setup, access);
    for (const sender of await sealSenders(home, mode, 1, () => device)) {
      await phone.register(sender).catch(refusal);
    }
  }
  return { home, users: devices.map(({ username }) => username) };
}

/** Each call comes from an account of the callers' domain that is drawn at random. */
export class Traffic {
  readonly #home: Registrar;
  readonly #access: Access;
  readonly #phones: Phone[];
  readonly callees: Callees;

  private constructor(home: Registrar, access: Access, phones: Phone[], callees: Callees) {
    this.#home = home;
    this.#access = access;
    this.#phones = phones;
    this.callees = callees;
  }

  /** Without `callees`, they are in the same domain and reach it in the same way. */
  static async open(setup: TestSetup, way: Way, callees?: Callees): Promise<Traffic> {
    const access = accessOf(way);
    const phones: Phone[] = [];
    while (phones.length < PHONES) {
      const phone = await openPhone(setup, access);
      await phone.greet(way.home.domain).catch(refusal);
      phones.push(phone);
    }
    return new Traffic(way.home, access, phones, callees ?? (await registerCallees(setup, way)));
  }

  async calls(count: number, mode: Mode = 'plain', connections: Connections = 'lasting'): Promise<Job[]> {
    const { home, users } = this.callees;
    const senders = await this.#senders(mode, count);
    return Promise.all(
      senders.map(async (sender) => {
        const uri = await sealTarget(home, mode, pickFrom(users));
        return () => this.#withPhone(connections, (phone) => phone.call(sender, uri));
      }),
    );
  }

  async registrations(count: number, mode: Mode): Promise<Job[]> {
    return (await this.#senders(mode, count)).map((sender) => async () => {
      await pickFrom(this.#phones).register(sender);
      return performance.now();
    });
  }

  #senders(mode: Mode, count: number) {
    return sealSenders(this.#home, mode, count, (): DeviceCredentials => pickFrom(this.#home.devices));
  }

  async #withPhone(connections: Connections, use: (phone: Phone) => Promise<number>): Promise<number> {
    const lasting = pickFrom(this.#phones);
    if (connections === 'lasting') return use(lasting);
    const session = connections === 'resumed' ? lasting.session : undefined;
    if (connections === 'resumed' && !session) throw new Error('no session to resume');
    const phone = await Phone.open({ ...this.#access, session });
    return use(phone).finally(() => phone.close());
  }
}
