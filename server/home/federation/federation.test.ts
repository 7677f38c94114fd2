import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createAuthority } from '../../app/index.ts';
import { startHome } from '../../testing/home.ts';
import { talk } from '../../testing/phone.ts';

let home;
let other;
let caller;
let callee;
beforeAll(async () => {
  [home, other] = [await startHome('minitrue.test'), await startHome('miniluv.test')];
  await other.domain.peers.add(home.name, { url: home.url });
  [caller, callee] = [await home.phone(), await other.registered()];
});
afterAll(() => Promise.all([home.close(), other.close()]));

const outcome = async (to = callee) => (await (await caller.call(to)).final()).status;
const documentOf = (domain) =>
  home.api(`/api/v1/domains/${domain}`, { method: 'GET', as: caller.credentials });

test('a domain that cannot be found is unreachable', async () => {
  expect(await outcome()).toBe(502);
  expect(await (await documentOf(other.name)).json()).toMatchObject({ error: 'domain_unreachable' });
});

test('a peer on HTTPS is reached only with its CA, and at once when that is added', async () => {
  const url = `https://localhost:${other.ports.https}`;
  for (const ca of [undefined, (await createAuthority(other.name)).cert]) {
    await home.domain.peers.add(other.name, { url, ca });
    expect(await outcome()).toBe(502);
  }
  await home.domain.peers.add(other.name, { url, ca: other.ca });
  expect((await talk(caller, callee)).answer.status).toBe(200);
  expect(await (await documentOf(other.name)).json()).toEqual(other.document);
});

test.each(['udp', 'tcp'])('the operator may choose a next hop on %s', async (transport) => {
  await home.domain.peers.add(other.name, {
    url: other.url,
    via: `sip:127.0.0.1:${other.ports.sip};transport=${transport}`,
  });
  expect((await talk(caller, callee)).invite.get('Sotto-Provenance')).toBe('signed');
});

test('a next hop that is down is unreachable', async () => {
  await home.domain.peers.add(other.name, { url: other.url, via: `sips:127.0.0.1:${other.ports.http + 50}` });
  expect(await outcome()).toBe(502);
});

test("a redirect, an upgrade, a flood, junk and another domain's document are all refused", async () => {
  const answers = {
    redirect: (response) =>
      response.writeHead(302, { location: `${other.url}/.well-known/sotto.json` }).end(),
    upgrade: (response) => response.writeHead(101, { connection: 'upgrade', upgrade: 'other' }).end(),
    flood: (response) => response.write(' '.repeat(100_000)),
    junk: (response) => response.end('<html>'),
    wrong: (response) => response.end(JSON.stringify(home.document)),
  };
  const server = createServer((request, response) => answers[request.url.split('/')[1]](response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  for (const path of Object.keys(answers)) {
    await home.domain.peers.add(other.name, { url: `http://127.0.0.1:${server.address().port}/${path}` });
    expect((await documentOf(other.name)).status).toBe(502);
  }
  server.close();
});

test.each([
  [{ url: 'http://miniluv.test' }, '--url'],
  [{ url: 'miniluv.test' }, '--url'],
  [{ url: 'https://miniluv.test', via: 'proxy.test' }, '--via'],
  [{ url: 'https://miniluv.test', via: 'sip:proxy.test;transport=sctp' }, '--via'],
  [{ url: 'https://miniluv.test', ca: 'text' }, '--ca'],
])('a peer with %j is refused, naming %s', async (options, flag) => {
  await expect(home.domain.peers.add(other.name, options)).rejects.toThrow(flag);
});
