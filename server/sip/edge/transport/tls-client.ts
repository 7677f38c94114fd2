import { isIP } from 'node:net';
import {
  checkServerIdentity,
  connect,
  createSecureContext,
  type SecureContext,
  type TLSSocket,
} from 'node:tls';
import { LRUCache } from 'lru-cache';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import type { Hop } from '../base/flow.ts';
import { allowsClientAuth } from './client-certificates.ts';

/** RFC 8996 retires the earlier versions. */
export const MIN_TLS_VERSION = 'TLSv1.2';

interface Peer {
  /** The roots against which `session` was verified. */
  roots: string | undefined;
  context: SecureContext;
  isResumable: boolean;
  session?: Buffer;
}

/** Opens TLS connections that check the chain and the name (RFC 3261 §26.3.1), and resumes their sessions. */
export class TlsClient {
  readonly #peers = new LRUCache<string, Peer>({ max: EDGE_LIMITS.tlsSessions });
  #own: { key: string; cert: string };

  /**
   * `own` is shown to a server that asks for a certificate. Public CAs issue theirs for servers only, and an ordinary
   * server ends the handshake when it sees such a one, even if it would have gone on without any. So it is shown
   * none (RFC 8446 §4.4.2). What proves the calling domain is the signature on each request.
   */
  constructor(own: { key: string; cert: string }) {
    this.#own = own;
  }

  /** Sessions are forgotten, since a resumed one would stand for the old certificate. */
  useCertificate(own: { key: string; cert: string }): void {
    this.#own = own;
    this.#peers.clear();
  }

  connect({ host, port }: Hop, address: string, ca: string[] | undefined, ordinary = false): TLSSocket {
    const peer = this.#peer(`${host} ${port} ${ordinary}`, ca, ordinary);
    const socket = connect({
      host: address,
      port,
      secureContext: peer.context,
      session: peer.session,
      // RFC 6066 §3: an address is not a server name.
      servername: isIP(host) ? undefined : host,
      rejectUnauthorized: true,
      checkServerIdentity: (_name, certificate) => checkServerIdentity(host, certificate),
    });
    socket.on('session', (session) => {
      if (socket.authorized && peer.isResumable) peer.session = session;
    });
    socket.on('error', () => {
      if (!socket.authorized) peer.session = undefined;
    });
    return socket;
  }

  /** A resumed session is not verified again, so it is only offered for the same name and the same roots. */
  #peer(name: string, ca: string[] | undefined, ordinary: boolean): Peer {
    const roots = ca?.join('\n');
    let peer = this.#peers.get(name);
    if (!peer || peer.roots !== roots) {
      const isForClients = allowsClientAuth(this.#own.cert);
      const shown = isForClients || !ordinary ? this.#own : undefined;
      const context = createSecureContext({ ...shown, ca, minVersion: MIN_TLS_VERSION });
      // A resumed session has no chain, which `isTrustedClient` needs for a server's certificate.
      peer = { roots, context, isResumable: isForClients || ordinary };
      this.#peers.set(name, peer);
    }
    return peer;
  }
}
