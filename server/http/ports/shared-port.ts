/** Looks at a connection's first bytes before the server does. */

import type { Server, Socket } from 'node:net';
import { HTTP_LIMITS } from '../../../shared/base/limits.ts';
import type { SocketHandler } from '../../base/network/sockets.ts';
import { type Hello, readHello } from './client-hello.ts';

/** Says who takes a connection, if not the port's own server. */
export type ChooseHandler = (hello: Hello) => SocketHandler | undefined;

/** What is left of the bytes, and who takes them, if not the port's own server. */
interface Decision {
  rest: Buffer;
  handler?: SocketHandler | undefined;
}

/** Lets other services share a TLS server's port. Each makes its own handshake, on the client's own socket. */
export function sharePort(server: Server, divert: ChooseHandler, timeoutMs: number): void {
  readFirst(
    server,
    (bytes) => {
      const hello = readHello(bytes);
      return hello && { rest: bytes, handler: divert(hello) };
    },
    timeoutMs,
  );
}

/**
 * `decide` gives nothing while it needs more bytes. The server goes on listening itself, because Node enforces its
 * limits and deadlines only then.
 */
export function readFirst(
  server: Server,
  decide: (bytes: Buffer, socket: Socket) => Decision | undefined,
  timeoutMs: number = HTTP_LIMITS.requestMs,
): void {
  const [serve] = server.listeners('connection') as [SocketHandler];
  server.off('connection', serve).on('connection', (socket: Socket) => {
    // A reset shows as `close`, and the error would name the client.
    socket.on('error', () => {});
    const giveUp = () => socket.destroy();
    const deadline = setTimeout(giveUp, timeoutMs);
    const stopWaiting = () => {
      clearTimeout(deadline);
      socket.off('data', read).off('end', giveUp).off('close', stopWaiting);
    };
    let bytes = Buffer.alloc(0);
    function read(chunk: Buffer): void {
      bytes = Buffer.concat([bytes, chunk]);
      const decision = decide(bytes, socket);
      if (!decision) return;
      stopWaiting();
      socket.pause().unshift(decision.rest);
      (decision.handler ?? serve).call(server, socket);
    }
    socket.on('data', read).on('end', giveUp).on('close', stopWaiting);
  });
}
