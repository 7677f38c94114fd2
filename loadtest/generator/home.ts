/** A domain as its clients see it, whether the load test started it or an operator did. */
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import { type DeviceCredentials, ROUTES, type Service } from '../../shared/api/home.ts';
import {
  DOCUMENT_PATH,
  type DomainDocument,
  verifyDocument,
} from '../../shared/federation/domain-document.ts';
import type { Target } from '../scenario.ts';
import { EXEMPT_HINT, LoadTestError } from './errors.ts';
import type { Transport } from './link.ts';

const TIMEOUT_MS = 15_000;

/** All that plain calls need. Another program's proxy has no more. */
export interface Registrar {
  domain: string;
  host: string;
  ports: Partial<Record<Transport, number>>;
  ca?: string | undefined;
  devices: DeviceCredentials[];
}

export interface Home extends Registrar {
  url: string;
  document: DomainDocument;
  modes: Service['modes'];
  opener: Service['opener'];
  /** Its clock, in Unix seconds. */
  now(): number;
}

/** GET, or with a device, POST as that device. Errors leave the address out, because a report keeps them. */
export async function ask<T>(
  { url, ca }: Pick<Home, 'url' | 'ca'>,
  path: string,
  device?: DeviceCredentials,
): Promise<T> {
  const as = device && { method: 'POST', auth: `${device.username}:${device.password}` };
  const options = { ...as, ca, signal: AbortSignal.timeout(TIMEOUT_MS) };
  let status: number | undefined;
  try {
    const request = (url.startsWith('https:') ? https : http).request(new URL(path, url), options);
    const [response] = (await once(request.end(), 'response')) as [http.IncomingMessage];
    status = response.statusCode;
    if (status === 200) return (await json(response)) as T;
    response.resume();
  } catch (error) {
    const { code = 'not Sotto' } = error as NodeJS.ErrnoException;
    throw new LoadTestError('unreachable', `The server gives no answer (${code}). Check --target and --ca.`);
  }
  const remedy =
    status === 429 ? `To lift its rate limits, ${EXEMPT_HINT}` : 'Check --target and --credentials';
  throw new LoadTestError('refused', `The server answers ${status}. ${remedy}.`);
}

export async function visit(site: Pick<Home, 'url' | 'ca' | 'devices'>): Promise<Home> {
  const { domain, modes, opener, now: then } = await ask<Service>(site, ROUTES.service);
  const asked = performance.now();
  const now = () => then + Math.floor((performance.now() - asked) / 1000);
  const document = await verifyDocument(await ask(site, DOCUMENT_PATH), domain, now());
  const { protocol, hostname, port } = new URL(site.url);
  const webSocket = protocol === 'https:' ? { wss: Number(port || 443) } : { ws: Number(port || 80) };
  // Only the port is taken from the document: load goes to no host but the one that was named.
  const tls = Number(/:(\d+);transport=tls/.exec(document.sip)?.[1] ?? 5061);
  const host = hostname.replace(/^\[|\]$/g, '');
  return { ...site, domain, host, ports: { ...webSocket, tls }, document, modes, opener, now };
}

export const visitTarget = ({ url, ca, credentials }: Target): Promise<Home> =>
  visit({ url, ca, devices: [credentials] });
