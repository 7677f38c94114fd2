/** What a client seals before it calls. The load test does so ahead of the timed part, anew for every call. */
import { HASHES } from '../../server/app/index.ts';
import { type DeviceCredentials, ROUTES, type Tickets } from '../../shared/api/home.ts';
import { sealingKeyOf } from '../../shared/federation/domain-document.ts';
import { LIFETIME } from '../../shared/sealed-id/format.ts';
import { type Mode, SEALS } from '../../shared/sealed-id/modes.ts';
import { bindingOf, type PublicKey, seal } from '../../shared/sealed-id/seal.ts';
import { digestSecret } from '../../shared/sip/digest.ts';
import { LoadTestError } from './errors.ts';
import { ask, type Home, type Registrar } from './home.ts';
import { OFFER } from './offer.ts';
import type { Sender } from './phone.ts';

const binding = await bindingOf('INVITE', OFFER);

function sealFor(home: Home, suite: PublicKey['suite'], user: string, binding?: Uint8Array): Promise<string> {
  const key = sealingKeyOf(home.document, suite, home.now());
  if (!key) throw new LoadTestError('refused', `The server has no ${suite} key. Check its document.`);
  return seal({ user, expires: home.now() + LIFETIME, binding }, home.domain, key);
}

/** A device spends a whole batch of tickets, as a client does. */
async function withTickets(home: Home, device: DeviceCredentials): Promise<Sender[]> {
  const { id, tickets } = await ask<Tickets>(home, ROUTES.tickets, device);
  const { username: user, realm, password } = device;
  const secret = Buffer.from(digestSecret(HASHES['SHA-256'], user, realm, password), 'hex');
  const claim = { user, expires: home.now() + LIFETIME };
  const names = tickets.map((ticket) => seal(claim, realm, { suite: 'aes', id, ticket, secret }));
  return (await Promise.all(names)).map((name) => ({ device, name }));
}

/** `home` must be a `Home` for any mode but plain. */
export async function sealSenders(
  home: Registrar,
  mode: Mode,
  count: number,
  pick: () => DeviceCredentials,
): Promise<Sender[]> {
  const suite = SEALS[mode].caller;
  if (suite === 'aes') {
    const senders: Sender[] = [];
    while (senders.length < count) senders.push(...(await withTickets(home as Home, pick())));
    return senders.slice(0, count);
  }
  return Promise.all(
    Array.from({ length: count }, pick).map(async (device) => ({
      device,
      name: suite ? await sealFor(home as Home, suite, device.username) : device.username,
    })),
  );
}

export async function sealTarget(home: Registrar, mode: Mode, user: string): Promise<string> {
  const suite = SEALS[mode].callee;
  return `sip:${suite ? await sealFor(home as Home, suite, user, binding) : user}@${home.domain}`;
}
