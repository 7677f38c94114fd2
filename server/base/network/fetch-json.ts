import { once } from 'node:events';
import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import { PEER_LIMITS } from '../../../shared/base/limits.ts';
import { hostOfUrl, resolveHost } from './address-guard.ts';

export class FetchError extends Error {
  readonly code: string;

  constructor(code: string) {
    super(`Another server could not be asked: ${code}`);
    this.code = code;
  }
}

interface Options {
  post?: object;
  bearer?: string;
  signal?: AbortSignal;
}

type Configured = { ca: string | null } | undefined;

export async function fetchJson(
  location: string,
  configured: Configured,
  { post, bearer, signal }: Options = {},
): Promise<unknown> {
  const headers = {
    ...(post && { 'content-type': 'application/json' }),
    ...(bearer && { authorization: `Bearer ${bearer}` }),
  };
  const question = { method: post ? 'POST' : 'GET', headers, body: post && JSON.stringify(post), signal };
  return ask(new URL(location), configured, question, async (response) => {
    if (response.statusCode !== 200) throw new FetchError(`http_${response.statusCode}`);
    return JSON.parse((await bodyOf(response, PEER_LIMITS.answerBytes)).toString());
  });
}

export async function bodyOf(response: IncomingMessage, mostBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of response) {
    length += chunk.length;
    if (length > mostBytes) throw new FetchError('too_large');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

interface Question {
  method: string;
  headers: OutgoingHttpHeaders;
  body?: string | Buffer | undefined;
  signal?: AbortSignal | undefined;
}

/**
 * Asks another server, and follows no redirect. `configured` is for a server that the operator has named:
 * only such a one may be off the public internet, or have a private CA.
 */
export async function ask<T>(
  url: URL,
  configured: Configured,
  { method, headers, body, signal }: Question,
  read: (response: IncomingMessage) => Promise<T>,
): Promise<T> {
  const host = hostOfUrl(url);
  const address = await resolveHost(host, configured !== undefined);
  if (!address) throw new FetchError('no_permitted_address');
  signal?.throwIfAborted();
  const request = (url.protocol === 'https:' ? https : http).request(url, {
    method,
    hostname: address,
    headers: { ...headers, host: url.host },
    servername: isIP(host) ? '' : host,
    checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
    ca: configured?.ca ?? undefined,
    agent: false,
    signal: AbortSignal.timeout(PEER_LIMITS.answerMs),
  });
  // Node would close the socket of a 101 without any error, and stop watching the signal.
  request.on('upgrade', (response, socket) => {
    socket.destroy();
    request.emit('response', response);
  });
  // Each failure also rejects what is awaited below.
  request.on('error', () => {});
  const stop = () => request.destroy();
  signal?.addEventListener('abort', stop);
  try {
    const [response] = await once(request.end(body), 'response');
    return await read(response);
  } finally {
    signal?.removeEventListener('abort', stop);
    stop();
  }
}
