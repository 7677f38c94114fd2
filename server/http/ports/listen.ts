import { once } from 'node:events';
import http, { IncomingMessage, type RequestListener, ServerResponse } from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { ROUTES } from '../../../shared/api/home.ts';
import { HTTP_LIMITS } from '../../../shared/base/limits.ts';
import type { RenewingCertificate } from '../../base/certificates/renewing-certificate.ts';
import { LOOPBACK } from '../../base/config/config.ts';
import type { PendingConnections } from '../../sip/edge/index.ts';
import { readProxyLine } from './onion.ts';
import { type ChooseHandler, readFirst, sharePort } from './shared-port.ts';

/**
 * Node hands over the socket of every request whose `upgrade` is set. An offer that is not taken up, such as HTTP/2
 * from curl or Java, must get an ordinary answer instead (RFC 9110 section 7.8).
 */
class Request extends IncomingMessage {
  private offersUpgrade = false;

  set upgrade(offered: boolean) {
    this.offersUpgrade = offered;
  }

  get upgrade(): boolean {
    // Node would else make a response, and then an error, for each of the thousand requests that one read can hold.
    if (this.method === 'CONNECT' || this.socket.destroyed) return true;
    if (!this.offersUpgrade || !/\bwebsocket\b/i.test(this.headers.upgrade ?? '')) return false;
    return URL.parse(this.url ?? '', 'http://host')?.pathname === ROUTES.sip;
  }
}

const unanswered = new WeakMap<Socket, { count: number }>();

/** Node goes on reading requests behind one that waits, and holds them all (RFC 9112 section 9.3.2). */
class Response<Of extends IncomingMessage> extends ServerResponse<Of> {
  constructor(...all: [request: Of]) {
    super(...all);
    const { socket } = this.req;
    const own = unanswered.get(socket) ?? { count: 0 };
    unanswered.set(socket, own);
    this.once('finish', () => own.count--);
    if (++own.count > HTTP_LIMITS.pipelined) socket.destroy();
  }
}

const OPTIONS = {
  IncomingMessage: Request,
  ServerResponse: Response,
  requestTimeout: HTTP_LIMITS.requestMs,
  headersTimeout: HTTP_LIMITS.requestMs,
  connectionsCheckingInterval: 5000,
};

export interface Handlers {
  request: RequestListener;
  upgrade?: ((request: IncomingMessage, socket: Duplex, head: Buffer) => void) | undefined;
  /** Where connections wait, if the world can reach the port. */
  pending?: PendingConnections | undefined;
}

type Close = () => Promise<void>;

/** One port for both the pages and SIP over WebSocket. Gives the function that closes it. */
export const listen = (host: string, port: number, handlers: Handlers): Promise<Close> =>
  open(http.createServer(OPTIONS), host, port, handlers);

/** For Tor, on loopback. */
export function listenToTor(port: number, request: RequestListener): Promise<Close> {
  const server = http.createServer(OPTIONS);
  readFirst(server, readProxyLine);
  return open(server, LOOPBACK, port, { request });
}

/** Like `listen`, over TLS. Without a certificate, only the handshakes that are diverted succeed. */
export function listenSecurely(
  host: string,
  port: number,
  handlers: Handlers,
  certificates: RenewingCertificate | undefined,
  divert: ChooseHandler | undefined,
): Promise<Close> {
  const server = https.createServer({ ...OPTIONS, handshakeTimeout: HTTP_LIMITS.requestMs });
  certificates?.serve((certificate) => server.setSecureContext(certificate));
  if (divert) sharePort(server, divert, HTTP_LIMITS.requestMs);
  return open(server, host, port, handlers);
}

/**
 * A request is served once those before it are answered. Node never tells a waiting response that its connection has
 * closed, so a file that was opened for it would stay open.
 */
const inTurn =
  (serve: RequestListener): RequestListener =>
  (request, response) => {
    if (response.socket) serve(request, response);
    else response.once('socket', () => process.nextTick(serve, request, response));
  };

async function open(server: http.Server, host: string, port: number, handlers: Handlers): Promise<Close> {
  server.maxConnections = HTTP_LIMITS.connections;
  // Node's own 417 for an unknown `Expect` would count against no rate.
  for (const event of ['request', 'checkExpectation']) server.on(event, inTurn(handlers.request));
  server.on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    // Whoever takes a WebSocket counts it anew, under the client's own address.
    handlers.pending?.leave(request.socket);
    // `ws` takes only this spelling, and no list of offers.
    request.headers.upgrade = 'websocket';
    if (handlers.upgrade && !request.socket.destroyed) handlers.upgrade(request, socket, head);
    else socket.destroy();
  });

  // The server forgets sockets that are upgraded or still in their handshake, but waits for them to close.
  const sockets = new Set<Socket>();
  function forget(this: Socket) {
    sockets.delete(this);
  }
  server.on('connection', (socket: Socket) => sockets.add(socket.on('close', forget)));
  handlers.pending?.guardServer(server);

  await once(server.listen(port, host), 'listening');
  return async () => {
    const closed = once(server.close(), 'close');
    for (const socket of sockets) socket.destroy();
    await closed;
  };
}
