import { once } from 'node:events';
import http, { type IncomingMessage, type RequestListener } from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { ROUTES } from '../../shared/api.ts';
import type { Certified } from '../domain/authority.ts';

const MAX_CONNECTIONS = 50_000;
/** For a TLS handshake, and for a whole request. */
const TIMEOUT_MS = 15_000;

export interface Handlers {
  request: RequestListener;
  /** Absent when the SIP engine has WebSocket listeners of its own. */
  upgrade: ((request: IncomingMessage, socket: Duplex, head: Buffer) => void) | undefined;
}

/** One port for both the pages and SIP over WebSocket. Gives the function that closes it. */
export async function listen(
  host: string,
  port: number,
  handlers: Handlers,
  tls?: Certified,
): Promise<() => Promise<void>> {
  const limits = {
    requestTimeout: TIMEOUT_MS,
    headersTimeout: TIMEOUT_MS,
    connectionsCheckingInterval: 5000,
  };
  const server = tls
    ? https.createServer(
        { ...limits, cert: tls.cert, key: tls.key, handshakeTimeout: TIMEOUT_MS },
        handlers.request,
      )
    : http.createServer(limits, handlers.request);
  server.maxConnections = MAX_CONNECTIONS;
  server.on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    if (handlers.upgrade && request.url?.split('?')[0] === ROUTES.sip)
      handlers.upgrade(request, socket, head);
    else socket.destroy();
  });

  // The server forgets sockets that are upgraded or still in their handshake, but waits for them to close.
  const sockets = new Set<Socket>();
  function forget(this: Socket) {
    sockets.delete(this);
  }
  server.on('connection', (socket: Socket) => sockets.add(socket.on('close', forget)));

  await once(server.listen(port, host), 'listening');
  return async () => {
    const closed = once(server.close(), 'close');
    for (const socket of sockets) socket.destroy();
    await closed;
  };
}
