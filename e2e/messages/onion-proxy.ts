import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import type { Workspace } from '../support/index.ts';

/** RFC 1928 sections 3 and 6. */
const SOCKS = { noAuthentication: Buffer.of(5, 0), connected: Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0) };

/** Stands for Tor at both ends: a SOCKS proxy that knows one onion service, and tells it of each visitor's circuit. */
export async function startOnionProxy(
  workspace: Workspace,
  host: string,
  servicePort: number,
): Promise<number> {
  const sockets = new Set<Socket>();
  const kept = (socket: Socket) => {
    sockets.add(socket);
    return socket.on('error', () => {});
  };
  const server = createServer((browser) =>
    kept(browser).once('data', () => {
      browser.write(SOCKS.noAuthentication);
      browser.once('data', (request) => {
        if (!request.includes(host)) return browser.destroy();
        const service = kept(connect(servicePort, '127.0.0.1'));
        service.write('PROXY TCP6 fc00:dead:beef:4dad::0:2a ::1 42 80\r\n');
        browser.write(SOCKS.connected);
        browser.pipe(service).pipe(browser);
      });
    }),
  );
  workspace.defer(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}
