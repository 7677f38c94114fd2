/** What a running domain answers past its limits of size and count. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { ACCOUNT_ROUTES } from '../../../shared/api/account.ts';
import { ADMIN_ROUTES } from '../../../shared/api/admin.ts';
import { ROUTES } from '../../../shared/api/home.ts';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import { LINK_ROUTES } from '../../../shared/links/api.ts';
import { now } from '../../base/clock.ts';
import { fetchJson } from '../../base/network/fetch-json.ts';
import { makeAdminToken } from '../../home/accounts/admin-token.ts';
import { forgetOldHangUps, orderedHangUps, orderHangUps } from '../../home/accounts/hang-ups.ts';
import { member } from '../../home/links/testing/people.ts';
import { startHome } from '../../testing/home.ts';

const home = await startHome('minitrue.test');
afterAll(() => home.close());
const { db, links, lines } = home.domain;
const [smith, julia] = [await member(home), await member(home)];
const basic = ({ as }) => `Authorization: Basic ${btoa(`${as.username}:${as.password}`)}`;
const admin = `Authorization: Bearer ${await makeAdminToken(db)}`;

/** Sends a head alone. */
function begin(target, ...headers) {
  const socket = connect(home.ports.http, '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  socket.write([`${target} HTTP/1.1`, 'Host: localhost', ...headers, '', ''].join('\r\n'));
  const answer = new Promise((resolve) => socket.once('data', (bytes) => resolve(String(bytes))));
  return { socket, answer };
}

const BODIES = [
  [`POST ${ROUTES.signIn}`, 4096, []],
  [`POST ${ACCOUNT_ROUTES.recover}`, 360_000, []],
  [`PUT ${ROUTES.vault}`, 360_000, [basic(smith)]],
  [`PUT ${LINK_ROUTES.lines}`, 96 * 1024, [basic(smith)]],
  [`POST ${ADMIN_ROUTES.import}`, 4 * 2 ** 20, [admin, 'Content-Type: text/csv']],
];

test.each(BODIES)(
  '%s refuses a body of more than %i bytes before it comes',
  async (target, most, headers) => {
    const { answer } = begin(target, `Content-Length: ${most + 1}`, ...headers);
    expect(await answer).toMatch(/^HTTP\/1.1 413 .*connection: close.*larger than this route takes/is);
  },
);

test.each(BODIES)('%s refuses a body without an end, and closes', async (target, most, headers) => {
  const { socket } = begin(target, 'Transfer-Encoding: chunked', ...headers);
  socket.write(`ffffffff\r\n${'x'.repeat(most + 1)}`);
  expect(await text(socket)).toMatch(/^HTTP\/1.1 413 /);
});

test('a long head gets 431', async () => {
  expect(await begin('GET /', `Cookie: ${'x'.repeat(16_384)}`).answer).toMatch(/^HTTP\/1.1 431 /);
});

test.each([
  ['a user', `PUT ${ROUTES.vault}`, 16, [basic(smith)]],
  ['a stranger', `POST ${ACCOUNT_ROUTES.recover}`, 4, []],
])(
  '%s can keep only a few large bodies waiting, and holds up nobody else',
  async (_, target, most, headers) => {
    const upload = () => begin(target, 'Content-Length: 5000', ...headers);
    const waiting = Array.from({ length: most + 1 }, upload);
    expect(await Promise.race(waiting.map(({ answer }) => answer))).toMatch(/^HTTP\/1.1 429 /);
    const { revision } = await home.domain.vaults.read(julia.user);
    const vault = { revision, blob: 'x'.repeat(5000), keys: julia.keys.public };
    expect((await julia.ask(ROUTES.vault, vault, 'PUT')).status).toBe(204);

    for (const { socket } of waiting) socket.destroy();
    // More than there are places, so each must give its own back.
    for (let i = 0; i <= most; i++) {
      await vi.waitFor(async () => {
        const { socket, answer } = upload();
        socket.write(' '.repeat(5000));
        expect(await answer).toMatch(/^HTTP\/1.1 400 /);
      }, 10_000);
    }
  },
);

test('wrong credentials are refused before a large body comes', async () => {
  const { answer } = begin(`PUT ${ROUTES.vault}`, 'Content-Length: 5000', 'Authorization: Basic eDp5');
  expect(await answer).toMatch(/^HTTP\/1.1 401 /);
});

test("another server's answer without an end is given up", async () => {
  const server = createServer((_, response) => response.write(' '.repeat(32_769)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const asked = fetchJson(`http://127.0.0.1:${server.address().port}`, { ca: null });
  await expect(asked).rejects.toMatchObject({ code: 'too_large' });
});

test('a link too many is refused, until one expires', async () => {
  const add = () => links.add(smith.user, { card: 'x' });
  for (let i = 1; i < LINK_LIMITS.links; i++) await add();
  const { alias } = await add();
  await expect(add()).rejects.toMatchObject({ code: 'limit_reached' });
  await db.updateTable('links').set({ expires: now() }).where('alias', '=', alias).execute();
  await add();
});

test('a line too many is refused, until one is deleted', async () => {
  const members = [{ user: smith.user, sealing: smith.keys.public.sealing, owner: true, grant: 'x' }];
  const add = (id) => lines.write(smith.user, { id, revision: 0, card: 'x', roster: 'x', members });
  for (let i = 0; i < LINK_LIMITS.lines; i++) await add(`line${i}`);
  await expect(add('another')).rejects.toMatchObject({ code: 'limit_reached' });
  await lines.close(smith.user, 'line0');
  await add('line0');
});

test('of too many orders to hang up, only the last minute stays', async () => {
  await orderHangUps(
    db,
    Array.from({ length: 10_000 }, (_, i) => `old${i}`),
  );
  await db
    .updateTable('hang_ups')
    .set({ time: now() - 61 })
    .execute();
  await forgetOldHangUps(db);
  expect((await orderedHangUps(db)).size).toBe(10_000);
  await orderHangUps(db, ['new']);
  await forgetOldHangUps(db);
  expect(await orderedHangUps(db)).toEqual(new Set(['new']));
});
