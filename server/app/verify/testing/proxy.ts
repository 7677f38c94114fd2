import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * A proxy on loopback, for the length of a test. `tamper` may change the answer that it is given, or answer by
 * itself and return `false`.
 */
export async function tamperingProxy(upstream, tamper) {
  const server = createServer(async (request, response) => {
    const [original] = await once(get(upstream + request.url, { headers: request.headers }), 'response');
    const answer = { status: original.statusCode, headers: original.headers, body: await buffer(original) };
    for (const name of ['content-length', 'transfer-encoding']) delete answer.headers[name];
    if (tamper(answer, request, response) !== false)
      response.writeHead(answer.status, answer.headers).end(answer.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return new URL(`http://127.0.0.1:${server.address().port}`);
}
