import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';

/** Stands for a private service, on loopback. `reached` names each connection and datagram that has reached it. */
export async function startForbiddenService(port, host = '127.0.0.2') {
  const reached = [];
  const server = createServer((socket) => reached.push('a connection') && socket.destroy());
  const socket = createSocket('udp4').on('message', (bytes) => reached.push(`${bytes}`.split('\r')[0]));
  await Promise.all([
    once(server.listen(port, host), 'listening'),
    once(socket.bind(port, host), 'listening'),
  ]);
  return {
    host,
    address: `${host}:${port}`,
    reached,
    close() {
      server.close();
      socket.close();
    },
  };
}
