/** What this server shows a CA while an order is open, to prove that it has a name. */
import { createSecureContext, type SecureContext, TLSSocket } from 'node:tls';
import type { Certified } from '../../base/certificates/authority.ts';
import type { ChooseHandler } from './shared-port.ts';

/** RFC 8555 section 8.3. */
const HTTP_PATH = '/.well-known/acme-challenge/';
/** RFC 8737 section 6.2. */
const PROTOCOL = 'acme-tls/1';
const HANDSHAKE_MS = 10_000;

/** The answer to every other request, until the CA has given the first certificate. */
export const ORDERING = 'not ready: ordering a certificate\n';

export class Challenges {
  readonly #texts = new Map<string, string>();
  readonly #contexts = new Map<string, SecureContext>();

  /** For `http-01`. */
  showText(token: string, keyAuthorization: string): void {
    this.#texts.set(HTTP_PATH + token, keyAuthorization);
  }

  /** For `tls-alpn-01`. */
  showCertificate(name: string, certificate: Certified): void {
    this.#contexts.set(name, createSecureContext(certificate));
  }

  clear(): void {
    this.#texts.clear();
    this.#contexts.clear();
  }

  textAt(path = ''): string | undefined {
    return this.#texts.get(path);
  }

  /** RFC 8737 section 3: the handshake is the whole answer. */
  readonly divert: ChooseHandler = ({ serverName = '', protocols }) => {
    const secureContext = protocols.includes(PROTOCOL) && this.#contexts.get(serverName);
    if (!secureContext) return undefined;
    return (socket) => {
      const secure = new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: [PROTOCOL] });
      const deadline = setTimeout(() => secure.destroy(), HANDSHAKE_MS);
      secure.on('error', () => secure.destroy()).on('close', () => clearTimeout(deadline));
      secure.on('secure', () => secure.end()).resume();
    };
  };
}
