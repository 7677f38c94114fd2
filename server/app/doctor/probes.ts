/** Connections such as a client would make, each with a deadline. */
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { checkServerIdentity, connect as connectTls } from 'node:tls';
import { uriHost } from '../../base/config/config.ts';
import { hostOfUrl } from '../../base/network/address-guard.ts';
import { type Finding, fault, type Subject } from './finding.ts';

const MAX_BODY_BYTES = 65_536;
/** RFC 5626 section 4.4.1. */
export const [PING, PONG] = ['\r\n\r\n', '\r\n'];

export interface Place {
  address: string;
  port: number;
  /** For TLS: the name to ask for and to check. */
  name?: string | undefined;
  /** For reading a clock, which must work while ours makes every certificate look invalid. */
  unverified?: boolean;
}

export const labelOf = ({ address, port, name = address }: Place): string =>
  `${uriHost(name)}:${port}${name === address ? '' : ` (${address})`}`;

export const codeOf = (error: unknown): string => {
  const { code, name } = error as NodeJS.ErrnoException;
  return name === 'AbortError' ? 'ETIMEDOUT' : (code ?? name);
};

/** The socket is destroyed once `work` has ended, or patience has. */
export async function visiting<T>(
  { roots, patienceMs }: { roots: string[] | undefined; patienceMs: number },
  { address, port, name, unverified }: Place,
  work: (socket: Socket) => T | Promise<T>,
): Promise<T> {
  const socket = name
    ? connectTls({
        host: address,
        port,
        ca: roots,
        servername: isIP(name) ? '' : name,
        rejectUnauthorized: !unverified,
        checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
      })
    : connect({ host: address, port });
  const late = Object.assign(new Error('No answer'), { code: 'ETIMEDOUT' });
  const deadline = setTimeout(() => socket.destroy(late), patienceMs);
  const failed = new Promise<never>((_, reject) => socket.on('error', reject));
  try {
    return await Promise.race([
      once(socket, name ? 'secureConnect' : 'connect').then(() => work(socket)),
      failed,
    ]);
  } finally {
    clearTimeout(deadline);
    socket.destroy();
  }
}

export function placeOf(url: URL, address: string): Place {
  const isSecure = url.protocol === 'https:';
  return {
    address,
    port: Number(url.port || (isSecure ? 443 : 80)),
    name: isSecure ? hostOfUrl(url) : undefined,
  };
}

export const get = (subject: Subject, place: Place, url: URL, headers = {}) =>
  visiting(subject, place, async (socket) => {
    const path = url.pathname;
    const request = http.get({
      path,
      headers: { host: url.host, ...headers },
      createConnection: () => socket,
    });
    // Each failure also rejects what is awaited below.
    const [response] = (await once(
      request.on('error', () => {}),
      'response',
    )) as [IncomingMessage];
    let body = '';
    for await (const chunk of response.setEncoding('utf8')) {
      body += chunk;
      if (body.length > MAX_BODY_BYTES) break;
    }
    return { status: response.statusCode, date: response.headers.date, body };
  });

/** What went wrong with a connection to one of this domain's own ports. */
export function unreachable(what: string, place: Place, error: unknown, protocol = 'TCP'): Finding {
  const code = codeOf(error);
  const at = `${what} at ${labelOf(place)}`;
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return fault('tls_name', `${at} shows a certificate for other names`, 'Give it one that has this name.');
  if (/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/.test(code))
    return fault(
      'tls_time',
      `${at} shows a certificate that is not valid now`,
      'Renew it, or set the clock.',
    );
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) {
    return fault(
      'tls_untrusted',
      `${at} shows a certificate that clients do not trust (${code})`,
      'Give the whole chain, such as fullchain.pem, from a public CA. For a private CA, give this command --ca.',
    );
  }
  return fault(
    'port_closed',
    `${at} does not answer (${code})`,
    `Let ${protocol} ${place.port} in through the firewall, and forward it if there is NAT. ` +
      'A router that does not loop traffic back fails this check wrongly, so try from outside too.',
  );
}
