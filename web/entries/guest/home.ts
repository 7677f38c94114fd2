/** What a guest has in place of an account. All of it is in memory, and goes with the page. */

import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { DOCUMENT_PATH } from '../../../shared/federation/domain-document.ts';
import { GUEST_ROUTES } from '../../../shared/links/api.ts';
import type { Link } from '../../../shared/links/link.ts';
import { newVault } from '../../../shared/vault/vault.ts';
import { monotonicMs } from '../../base/clock.ts';
import { Failure } from '../../base/failure.ts';
import { socketUrlOf } from '../../base/homes.ts';
import { getService, request } from '../../base/request.ts';
import { pinDomain } from '../../phone/home/documents.ts';
import { withOwnRelay } from '../../phone/home/entry-relay.ts';
import type { Home, Keyring } from '../../phone/home/home.ts';

/** The service tells the home's time. The document must outlast the browser's question about the microphone. */
const FRESH_MS = { service: 5000, document: 60_000 };

const ask = <T>(route: string, { alias }: Link, more?: object) =>
  request<T>('POST', route, { json: { alias, ...more } });

export const fetchPass = (link: Link) => ask<DeviceCredentials>(GUEST_ROUTES.pass, link);

const notForGuests = () => Promise.reject(new Failure('refused'));

/** Asks at once, and gives that answer for `ms`. */
function askedAhead<T>(get: () => Promise<T>, ms: number): () => Promise<T> {
  const [early, until] = [get().catch(() => undefined), monotonicMs() + ms];
  return async () => (monotonicMs() < until && (await early)) || get();
}

/** For one call. What every call needs is asked for while its socket opens. */
export const homeOf = (link: Link): Home => ({
  // Each INVITE has a pass of its own.
  credentials: { username: 'guest', password: '', realm: link.domain },
  socketUrl: socketUrlOf(link.domain),
  // An operator who narrows the modes does so for devices. A guest always seals the alias.
  service: askedAhead(
    async () => ({ ...(await getService()), modes: ['privasip2-ecies'] }),
    FRESH_MS.service,
  ),
  document: askedAhead(() => request('GET', DOCUMENT_PATH), FRESH_MS.document),
  relays: ({ aliasKey }) => withOwnRelay(ask(GUEST_ROUTES.relays, link, { aliasKey })),
  tickets: notForGuests,
  certificate: notForGuests,
  helloSecrets: notForGuests,
});

export function keyringInMemory(): Keyring {
  const vault = newVault();
  const read = () => vault;
  return {
    read,
    sync: read,
    async pin({ issuer }) {
      if (issuer) pinDomain(await vault, issuer);
      return vault;
    },
    async update(change) {
      change(await vault);
      return vault;
    },
  };
}
