import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface Pushed {
  path: string | undefined;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** A push service (RFC 8030 section 5) on loopback. A path that ends in `gone` has expired. */
export async function startPushService() {
  const pushes: Pushed[] = [];
  const server = createServer(async (request, response) => {
    pushes.push({ path: request.url, headers: request.headers, body: await buffer(request) });
    response.writeHead(request.url?.endsWith('gone') ? 410 : 201).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { origin, pushes, close: () => void server.close() };
}
