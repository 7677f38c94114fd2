import { once } from 'node:events';
import { connect, type TLSSocket } from 'node:tls';

/** A verified connection to a port on loopback. */
export async function connectTls(port: number, ca: string): Promise<TLSSocket> {
  const socket = connect({ host: '127.0.0.1', port, ca });
  await once(socket, 'secureConnect');
  return socket.setEncoding('utf8');
}
