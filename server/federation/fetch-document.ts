import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import { DOCUMENT_PATH, type DomainDocument, verifyDocument } from '../../shared/domain-document.ts';
import { now } from '../clock.ts';
import { resolveHost } from './address-guard.ts';
import { hostOfUrl, type Peer } from './peers.ts';

const MAX_DOCUMENT_BYTES = 32_768;
const TIMEOUT_MS = 5000;

class FetchError extends Error {
  readonly code: string;

  constructor(code: string) {
    super(`A domain document could not be fetched: ${code}`);
    this.code = code;
  }
}

/** Fetches and verifies a domain's document. It follows no redirect. */
export async function fetchDocument(domain: string, peer: Peer | undefined): Promise<DomainDocument> {
  const url = new URL(`${peer?.url ?? `https://${domain}`}${DOCUMENT_PATH}`);
  const host = hostOfUrl(url);
  const address = await resolveHost(host, peer !== undefined);
  if (!address) throw new FetchError('no_permitted_address');
  const request = (url.protocol === 'https:' ? https : http).get(url, {
    hostname: address,
    headers: { host: url.host },
    servername: isIP(host) ? '' : host,
    checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
    ca: peer?.ca ?? undefined,
    agent: false,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  // Node would close the socket of a 101 without any error, and stop watching the signal.
  request.on('upgrade', (response, socket) => {
    socket.destroy();
    request.emit('response', response);
  });
  // Each failure also rejects what is awaited below.
  request.on('error', () => {});
  try {
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    if (response.statusCode !== 200) throw new FetchError(`http_${response.statusCode}`);
    let body = Buffer.alloc(0);
    for await (const chunk of response) {
      body = Buffer.concat([body, chunk]);
      if (body.length > MAX_DOCUMENT_BYTES) throw new FetchError('too_large');
    }
    return await verifyDocument(JSON.parse(body.toString()), domain, now());
  } finally {
    request.destroy();
  }
}
