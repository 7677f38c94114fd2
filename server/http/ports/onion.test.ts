import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, expect, test } from 'vitest';
import { RATE_LIMITS } from '../../../shared/base/limits.ts';
import { GUEST_ROUTES } from '../../../shared/links/api.ts';
import { SENDER_ROUTES } from '../../../shared/messages/api.ts';
import { member } from '../../home/links/testing/people.ts';
import { startHome } from '../../testing/home.ts';

const HOST = `${'a'.repeat(56)}.onion`;
const home = await startHome('minitrue.test', `[onion]\nhost = "${HOST}"\n`);
afterAll(() => home.close());
const body = JSON.stringify({ alias: await (await member(home)).link() });

const lineOf = (circuit) => `PROXY TCP6 fc00:dead:beef:4dad::0:${circuit} ::1 ${circuit} 80\r\n`;

/** Gives the head of the answer. Each piece of the first line is sent by itself. */
async function ask(pieces, method, path, headers = '') {
  const socket = connect(home.ports.http + 7, '127.0.0.1').setNoDelay();
  await once(socket, 'connect');
  for (const piece of pieces.slice(0, -1))
    await new Promise((resolve) => socket.write(piece, () => setTimeout(resolve, 20)));
  const content = method === 'POST' ? body : '';
  socket.write(
    `${pieces.at(-1)}${method} ${path} HTTP/1.1\r\nHost: ${HOST}\r\n${headers}Connection: close\r\nContent-Length: ${content.length}\r\n\r\n${content}`,
  );
  return (await text(socket).catch(() => '')).split('\r\n\r\n')[0];
}
const statusOf = async (...request) => Number((await ask(...request)).split(' ')[1]);

test("the guest's page names its onion address, which serves that page and nothing for accounts or calls", async () => {
  const page = await fetch(`${home.url}/to/tips`);
  expect(page.headers.get('onion-location')).toBe(`http://${HOST}/to/tips`);
  expect((await fetch(`${home.url}/sign-in`)).headers.has('onion-location')).toBe(false);
  const line = lineOf(1);
  expect(await ask([line.slice(0, 9), line.slice(9), ''], 'GET', '/guest/')).toMatch(
    /^HTTP\/1.1 200(?!.*onion-location)/s,
  );
  expect(await statusOf([line], 'POST', GUEST_ROUTES.card)).toBe(200);
  for (const path of ['/sign-in', '/index.html', '/admin', '/healthz', '/api/v1/vault'])
    expect(await statusOf([line], 'GET', path), path).toBe(404);
  for (const path of [GUEST_ROUTES.pass, GUEST_ROUTES.relays, '/api/v1/sign-in'])
    expect(await statusOf([line], 'POST', path), path).toBe(404);
  expect(await ask([line], 'GET', '/sip', 'Connection: upgrade\r\nUpgrade: websocket\r\n')).toBe('');
  expect(await ask([''], 'GET', '/guest/')).toBe('');
});

test('each circuit is a source of its own, which is neither exempt nor able to name another', async () => {
  const statuses = [];
  for (let i = 0; i <= RATE_LIMITS.messages; i++)
    statuses.push(
      await statusOf([lineOf(2)], 'POST', SENDER_ROUTES.board, `X-Forwarded-For: 192.0.2.${i}\r\n`),
    );
  expect(statuses).toEqual([...Array(RATE_LIMITS.messages).fill(200), 429]);
  expect(await statusOf([lineOf(3)], 'POST', SENDER_ROUTES.board)).toBe(200);
});
