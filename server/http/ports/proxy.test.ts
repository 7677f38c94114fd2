import { expect, test } from 'vitest';
import { ROUTES } from '../../../shared/api/home.ts';
import { FILES, hostedHome, NAME, PUBLIC, page, phoneAt, writeCertificate } from '../../testing/hosting.ts';
import { oldSignIn } from '../../testing/passwords.ts';
import { talk } from '../../testing/phone.ts';
import { lacks } from '../../testing/programs.ts';
import { caddy, nginx } from '../../testing/proxies.ts';
import { Proxies, SOURCE_PATH } from './proxy.ts';

const WRONG = JSON.stringify(oldSignIn('smith', 'w'.repeat(43)));
const proxies = new Proxies(['127.0.0.1', '10.0.0.0/8', 'fd00::/8']);

test.each([
  ['127.0.0.1', '203.0.113.7', '203.0.113.7'],
  ['::ffff:10.1.2.3', '2001:DB8:0::1', '2001:db8::1'],
  ['fd00::2', '10.0.0.1, 203.0.113.7', '203.0.113.7'],
  ['127.0.0.1', '203.0.113.7, 10.0.0.1', '10.0.0.1'],
  ['127.0.0.1', undefined, '127.0.0.1'],
  ['127.0.0.2', '203.0.113.7', '127.0.0.2'],
  ['fe80::1%br-lan', '203.0.113.7', 'fe80::1'],
  ['127.0.0.1', '198.51.100.7:50123', '198.51.100.7'],
  ['127.0.0.1', '198.51.100.7:_hidden', '198.51.100.7'],
  ['127.0.0.1', '[2001:db8::1]:50123', '2001:db8::1'],
  ['127.0.0.1', '[2001:db8::1]', '2001:db8::1'],
  ['127.0.0.1', '::ffff:198.51.100.7', '198.51.100.7'],
  ['127.0.0.1', 'fe80::1%br-lan', 'fe80::1'],
  ['127.0.0.1', ',192.0.2.1,\t198.51.100.7 , ,', '198.51.100.7'],
  ['127.0.0.1', '192.0.2.1, unknown', '127.0.0.1'],
  ['127.0.0.1', 'unix:', '127.0.0.1'],
  ['127.0.0.1', '', '127.0.0.1'],
  [undefined, '198.51.100.7', undefined],
])('from %s, forwarded for %j, the source is %s', (remoteAddress, forwarded, source) => {
  expect(proxies.sourceOf({ socket: { remoteAddress }, headers: { 'x-forwarded-for': forwarded } })).toBe(
    source,
  );
});

for (const startProxy of [nginx, caddy]) {
  const { name } = startProxy;
  test.skipIf(lacks(name))(
    `behind ${name}, the forwarded address is the source (needs ${name})`,
    async () => {
      const home = await hostedHome(async ({ folder }) => {
        await writeCertificate(folder);
        return `${PUBLIC}[proxy]\ntrusted = ["127.0.0.1"]\n${FILES}`;
      });
      const port = home.ports.http + 20;
      const proxy = await startProxy({ folder: home.domain.folder, port, upstream: home.ports.http });
      const liar = (localAddress) => ({ localAddress, headers: { 'x-forwarded-for': '192.0.2.99' } });
      expect((await home.addUser()).inviteUrl).toMatch(`https://${NAME}/`);

      // Through the proxy and past it, a client's own header counts for nothing.
      const phones = [];
      for (const way of [port, home.ports.https]) {
        const { body } = await page(home, way, SOURCE_PATH, liar('127.0.0.7'));
        expect(JSON.parse(body)).toEqual({ address: '127.0.0.7', ignored: way !== port });
        phones.push(await phoneAt(home, 'wss', way, NAME, liar('127.0.0.7')));
        expect(phones.at(-1).registration.get('Via')).toContain('received=127.0.0.7');
      }
      expect((await talk(phones[1], phones[0])).answer.status).toBe(200);

      // One client's guesses count against that client, and nobody else.
      const guess = async (from) =>
        (await page(home, port, ROUTES.signIn, { method: 'POST', body: WRONG, ...liar(from) })).status;
      const guesses = await Promise.all(Array.from({ length: 10 }, () => guess('127.0.0.7')));
      expect(guesses).toEqual(Array(10).fill(403));
      expect([await guess('127.0.0.7'), await guess('127.0.0.8')]).toEqual([429, 403]);

      // Not even a failure makes the proxy write an address down.
      await home.stop();
      expect(await guess('127.0.0.7')).toBe(502);
      await proxy.stop();
      expect(proxy.output + home.logs.join('')).not.toContain('127.0.0.7');
    },
  );
}
