/** Sends a packet as a call would: in at each access relay, by each transport, through the exit, and back. */
import { randomBytes } from 'node:crypto';
import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AccessRelay } from '../../../shared/api/home.ts';
import { startAll } from '../../base/closers.ts';
import { hostOf, LOOPBACK } from '../../base/config/config.ts';
import { isSinglePort } from '../../base/config/open-ports.ts';
import { isPublicAddress, isPublicName } from '../../base/network/address-guard.ts';
import { listingOf } from '../../home/relay-plan/listing.ts';
import type { Member } from '../../home/relay-plan/model.ts';
import { planFor, routeTo } from '../../home/relay-plan/topology.ts';
import { allocate, type Dial, overConnection, overUdp, TurnError } from '../../relay/client/turn-client.ts';
import type { RelayCoordinator } from '../../relay/coordinator.ts';
import { asWarning, type Finding, fault, ok, type Subject, warning } from './finding.ts';
import { labelOf, type Place, unreachable, visiting } from './probes.ts';

const RESEND_MS = 20;
type Transport = 'UDP' | 'TCP' | 'TLS';

export async function checkRelays(subject: Subject, coordinator: RelayCoordinator): Promise<Finding[]> {
  const { config, relays } = subject.domain;
  const plan = await relays.plan();
  const route = routeTo(planFor(plan), config.domain);
  const { relays: listed } = listingOf(await relays.entries(), plan);
  const findings = listed.flatMap(({ name, state, roles, address, entry }): Finding[] => {
    if (state === 'invited')
      return [
        warning('relay_invited', `${name} has not joined`, 'Run the command from "sotto relay add" there.'),
      ];
    if (state === 'silent')
      return [
        fault('relay_silent', `${name} does not report`, `Start it, or run "sotto relay remove ${name}".`),
      ];
    if (!entry && roles.includes('access') && !route?.access.some((member) => member.name === name)) {
      const remedy =
        'Link it to one with "sotto relay link", and let in the UDP port for links at both ends.';
      return [fault('relay_isolated', `${name} does not reach the exit`, remedy)];
    }
    if (isPublicName(hostOf(config)) && !isIP(hostOf(config)) && !isPublicAddress(address)) {
      const remedy = 'Give the outer address: as relay.address, or to "sotto relay add".';
      return [
        warning('relay_private', `${name} is announced at ${address}, which the world cannot reach`, remedy),
      ];
    }
    return [];
  });
  if (!route) {
    const remedy = 'Set relay.embedded to true in a release that has the addon, or run "sotto relay add".';
    return [...findings, fault('relay_none', 'No relay can carry a call', remedy)];
  }

  const tried = route.access.map((member, index) => {
    const applicant = { asker: LOOPBACK, holder: 'doctor' };
    const login = async () =>
      (await coordinator.grant({ domain: config.domain }, applicant)).access[index]?.call;
    return trials(subject, member, login, isSinglePort(config) ? asWarning : undefined);
  });
  return [...findings, ...(await Promise.all(tried)).flat()];
}

/** One for each transport. `withoutTls` may soften what is found of the others. */
export const trials = (
  subject: Subject,
  relay: Member,
  login: () => Promise<AccessRelay['call'] | undefined>,
  withoutTls = (found: Finding) => found,
): Promise<Finding[]> =>
  Promise.all(
    (relay.tls ? (['UDP', 'TCP', 'TLS'] as const) : (['UDP', 'TCP'] as const)).map(async (transport) => {
      const found = await trial(subject, relay, transport, (await login()) as AccessRelay['call']);
      return transport === 'TLS' ? found : withoutTls(found);
    }),
  );

async function trial(
  subject: Subject,
  relay: Member,
  transport: Transport,
  login: AccessRelay['call'],
): Promise<Finding> {
  const tls = transport === 'TLS' ? relay.tls : undefined;
  const [address] = tls ? await subject.resolve(tls.name) : [relay.address];
  if (!address) return fault('dns_missing', `${tls?.name} does not resolve`, `Point it at ${relay.address}.`);
  const place: Place = { address, port: tls?.port ?? relay.ports.turn, name: tls?.name };
  const what = `${relay.name} over ${transport}`;
  const pass = (a: Dial, b: Dial) => passes([a, b], login, subject.patienceMs);
  try {
    const passed = await (transport === 'UDP'
      ? pass(overUdp({ host: address, port: place.port }), overUdp({ host: address, port: place.port }))
      : visiting(subject, place, (a) =>
          visiting(subject, place, (b) => pass(overConnection(a), overConnection(b))),
        ));
    if (passed) return ok(`A packet went through ${what} at ${labelOf(place)}`);
    return fault(
      'relay_lost',
      `${what} takes a packet, but it does not come back`,
      'See "sotto relay list" for its path.',
    );
  } catch (error) {
    if (!(error instanceof TurnError))
      return unreachable(what, place, error, transport === 'UDP' ? 'UDP' : 'TCP');
    // RFC 8656 section 19.
    const remedy =
      error.status === 401
        ? "Set that relay's clock, and this machine's."
        : 'It or the exit is full or cut off. Widen ports.media, and see "sotto relay list".';
    return fault('relay_refused', `${what} refuses an allocation (${error.status})`, remedy);
  }
}

async function passes(dials: [Dial, Dial], login: AccessRelay['call'], patienceMs: number): Promise<boolean> {
  const { a, b, close } = await startAll(async (defer) => {
    async function open(dial: Dial) {
      const client = await allocate(dial, login, patienceMs);
      // An allocation that is not released expires.
      defer(() => client.release().then(client.close, client.close));
      return client;
    }
    const [a, b] = [await open(dials[0]), await open(dials[1])];
    await Promise.all([a.bind(b.relayed), b.bind(a.relayed)]);
    return { a, b };
  });
  const payload = randomBytes(16);
  let arrived = false;
  b.onData = (bytes) => {
    arrived ||= bytes.equals(payload);
  };
  for (let waited = 0; !arrived && waited < patienceMs / 2; waited += RESEND_MS) {
    a.send(payload);
    await sleep(RESEND_MS);
  }
  await close();
  return arrived;
}
