import { once } from 'node:events';
import type { Socket } from 'node:net';
import { connect, createServer } from 'node:tls';
import {
  isResponse,
  type ParsedMessage,
  parseMessage,
  SipSyntaxError,
  StreamFramer,
  serializeMessage,
} from '../../sip/edge/index.ts';
import { type Neighbour, type Routes, routeRequest, routeResponse } from './routing.ts';

export interface ProxyOptions extends Routes {
  /** The proxy's own certificate and key, and the neighbours' authorities, in PEM. */
  tls: { cert: string; key: string; ca: string[] };
  /** Gets each valid message exactly as it arrived. */
  onMessage(text: string): void;
}

/** A transit proxy. TLS ends here, so it reads every message, but it has no key that opens a sealed ID. */
export async function startProxy(options: ProxyOptions): Promise<{ close(): Promise<void> }> {
  const { self, tls, onMessage } = options;
  const connections = new Map<number, Socket>();
  const dialled = new Map<Neighbour, Socket>();
  const accepted = new Set<Socket>();
  let lastNumber = 0;

  function relay(message: ParsedMessage, from: number): void {
    const delivery = isResponse(message)
      ? routeResponse(message, options)
      : routeRequest(message, from, options);
    if (!delivery) return;
    const socket = typeof delivery.to === 'number' ? connections.get(delivery.to) : dial(delivery.to);
    socket?.write(serializeMessage(delivery.message));
  }

  function adopt(socket: Socket): Socket {
    const number = ++lastNumber;
    const framer = new StreamFramer({
      ping: () => socket.write('\r\n'),
      message(bytes) {
        const message = parseMessage(bytes);
        onMessage(bytes.toString());
        relay(message, number);
      },
    });
    connections.set(number, socket);
    socket.on('data', (chunk) => {
      try {
        framer.push(chunk);
      } catch (error) {
        if (!(error instanceof SipSyntaxError)) throw error;
        socket.destroy();
      }
    });
    // A stateless proxy does not retry. The sender's transaction times out, and its next request dials anew.
    socket.on('error', () => socket.destroy());
    socket.on('close', () => connections.delete(number));
    return socket.setNoDelay();
  }

  function dial(neighbour: Neighbour): Socket {
    const { host, port, domain } = neighbour;
    const open = dialled.get(neighbour);
    const socket = open?.writable ? open : adopt(connect({ host, port, servername: domain, ca: tls.ca }));
    dialled.set(neighbour, socket);
    return socket;
  }

  const server = createServer({ cert: tls.cert, key: tls.key }, adopt);
  // A socket that is still in its handshake would hold up `close`.
  server.on('connection', (socket: Socket) =>
    accepted.add(socket.on('close', () => accepted.delete(socket))),
  );
  await once(server.listen(self.port, self.host), 'listening');

  return {
    close() {
      for (const socket of [...connections.values(), ...accepted]) socket.destroy();
      return new Promise((resolve) => server.close(() => resolve()));
    },
  };
}
