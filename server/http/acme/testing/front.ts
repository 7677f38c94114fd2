/** Stands before pebble, to do what it cannot: be down, have another date, and suggest a window (RFC 9773). */
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, request as httpsRequest } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { authority } from '../../../testing/hosting.ts';

const RENEWAL_INFO = '/renewal-info/';

/** Pebble makes its URLs from the Host header, so every request comes here. */
export async function startFront(folder, port, pebblePort) {
  const front = {
    directory: `https://127.0.0.1:${port}/dir`,
    aheadMs: 0,
    /** Without one, the CA does not know the extension. */
    window: undefined,
    /** Each is `{ path, status, headers, body }`, and answers one request whose path begins so. */
    faults: [],
    /** The certificates that were asked about, and the payloads of the orders. */
    asked: [],
    orders: [],
  };

  async function answer({ url: path, method, headers }, body) {
    if (path === '/order-plz')
      front.orders.push(JSON.parse(Buffer.from(JSON.parse(body).payload, 'base64url')));
    if (path.startsWith(front.faults[0]?.path)) return front.faults.shift();
    if (path.startsWith(RENEWAL_INFO)) {
      front.asked.push(path.slice(RENEWAL_INFO.length));
      return { status: 200, body: JSON.stringify({ suggestedWindow: front.window }) };
    }
    const place = { host: '127.0.0.1', port: pebblePort, ca: authority.cert, agent: false };
    const [reply] = await once(httpsRequest({ ...place, path, method, headers }).end(body), 'response');
    const real = { status: reply.statusCode, headers: reply.headers, body: await text(reply) };
    if (path !== '/dir') return real;
    const renewalInfo = front.window && new URL(RENEWAL_INFO, front.directory);
    return { status: 200, body: JSON.stringify({ ...JSON.parse(real.body), renewalInfo }) };
  }

  const [cert, key] = await Promise.all(['cert.pem', 'key.pem'].map((name) => readFile(join(folder, name))));
  const server = createServer({ cert, key }, async (request, response) => {
    const { status, headers, body } = await answer(request, await text(request)).catch(() => ({
      status: 502,
    }));
    response
      .writeHead(status, { ...headers, date: new Date(Date.now() + front.aheadMs).toUTCString() })
      .end(body);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return front;
}
