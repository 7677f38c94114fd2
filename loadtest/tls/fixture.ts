import { createAuthority, issueCertificate } from '../../server/app/index.ts';
import type { Job } from '../generator/drive.ts';
import { visitTarget } from '../generator/home.ts';
import { type Meter, startHost } from '../generator/host.ts';
import type { TestSetup } from '../generator/setup.ts';
import { registerCallees, Traffic } from '../generator/traffic.ts';
import type { Target } from '../scenario.ts';
import { type Kind, TRANSPORT_KINDS } from './kinds.ts';
import { FITTED_KINDS } from './model.ts';

export interface Fixture {
  /** What can be measured here. */
  kinds: Kind[];
  prepare(kind: Kind, count: number): Promise<Job[]>;
  meter?: Meter;
}

const prepare = (traffic: Traffic | undefined, { registration, mode, connections }: Kind, count: number) =>
  registration
    ? (traffic as Traffic).registrations(count, mode)
    : (traffic as Traffic).calls(count, mode, connections);

/** A domain for each kind of certificate, with and without mutual authentication, all in one process. */
export async function onOwnDomains(setup: TestSetup): Promise<Fixture> {
  const [host, authority] = await Promise.all([startHost(setup), createAuthority('phones.test')]);
  const keyOf = (of: Pick<Kind, 'transport' | 'certificate' | 'mutual'>) =>
    `${of.transport} ${of.certificate} ${of.mutual}`;
  const traffic = new Map<string, Traffic>();
  for (const keyType of ['rsa', 'ecdsa'] as const) {
    for (const mutual of [false, true]) {
      const name = `${keyType}${mutual ? '-mutual' : ''}.test`;
      const home = await host.start({
        name,
        accounts: 1000,
        keyType,
        clientCa: mutual ? authority.cert : undefined,
      });
      const certificate = mutual ? await issueCertificate(authority, ['phones.test'], keyType) : undefined;
      for (const transport of mutual ? (['tls'] as const) : (['udp', 'tcp', 'tls', 'wss'] as const)) {
        const key = keyOf({ transport, certificate: keyType, mutual });
        traffic.set(key, await Traffic.open(setup, { home, transport, certificate }));
      }
    }
  }
  return {
    kinds: FITTED_KINDS,
    meter: host,
    prepare: (of, count) => prepare(traffic.get(keyOf(of)), of, count),
  };
}

/** TLS and WSS, with whatever certificate the server has. Its one callee is always on TLS. */
export async function onTarget(setup: TestSetup, target: Target): Promise<Fixture> {
  const home = await visitTarget(target);
  const mode = home.modes.includes('plain') ? 'plain' : (home.modes[0] ?? 'plain');
  const callees = await registerCallees(setup, { home, transport: 'tls' }, mode);
  const traffic = new Map<string, Traffic>();
  for (const transport of ['tls', 'wss'] as const) {
    if (home.ports[transport])
      traffic.set(transport, await Traffic.open(setup, { home, transport }, callees));
  }
  const kinds = TRANSPORT_KINDS.filter(
    (of) => traffic.has(of.transport) && of.certificate === 'rsa' && !of.mutual,
  );
  return { kinds, prepare: (of, count) => prepare(traffic.get(of.transport), { ...of, mode }, count) };
}
