/** Lets other services share a TLS server's port. Each makes its own handshake, on the client's own socket. */

import type { Socket } from 'node:net';
import type { Server } from 'node:tls';
import type { SocketHandler } from '../../base/network/sockets.ts';
import { type Hello, readHello } from './client-hello.ts';

/** Says who takes a connection, if not the port's own server. */
export type ChooseHandler = (hello: Hello) => SocketHandler | undefined;

/** The server goes on listening itself, because Node enforces its limits and deadlines only then. */
export function sharePort(server: Server, divert: ChooseHandler, timeoutMs: number): void {
  const [handshake] = server.listeners('connection') as [SocketHandler];
  server.off('connection', handshake).on('connection', (socket: Socket) => {
    // A reset shows as `close`, and the error would name the client.
    socket.on('error', () => {});
    awaitHello(socket, timeoutMs, (hello) => (divert(hello) ?? handshake).call(server, socket));
  });
}

function awaitHello(socket: Socket, timeoutMs: number, then: (hello: Hello) => void): void {
  const giveUp = () => socket.destroy();
  const deadline = setTimeout(giveUp, timeoutMs);
  const stopWaiting = () => {
    clearTimeout(deadline);
    socket.off('data', read).off('end', giveUp).off('close', stopWaiting);
  };
  let bytes = Buffer.alloc(0);
  function read(chunk: Buffer): void {
    bytes = Buffer.concat([bytes, chunk]);
    const hello = readHello(bytes);
    if (!hello) return;
    stopWaiting();
    socket.pause().unshift(bytes);
    then(hello);
  }
  socket.on('data', read).on('end', giveUp).on('close', stopWaiting);
}
