import { expect, test, vi } from 'vitest';
import { ROUTES } from '../../shared/api/home.ts';
import { confinedTo } from '../phone/home/entry-relay.ts';
import { iceServerOf } from '../phone/relay/probe.ts';
import { Socket } from '../phone/sip/socket.ts';
import { pinHome, socketUrlOf } from './homes.ts';
import { request } from './request.ts';

test('at an entry, nothing for a home goes in the clear, to another home, or to another site', async () => {
  const [fetched, opened] = [vi.fn(), []];
  vi.stubGlobal('location', { origin: 'https://porch.test' });
  vi.stubGlobal('fetch', fetched);
  vi.stubGlobal(
    'WebSocket',
    class extends EventTarget {
      constructor(url) {
        super();
        opened.push(url);
        queueMicrotask(() => this.dispatchEvent(new Event('close')));
      }
      close() {}
    },
  );
  for (const domain of ['minitrue.test', 'miniluv.test']) pinHome({ domain, key: `${'B'.repeat(42)}A` });
  const deviceOf = (realm) => ({ device: { username: 'smith', password: 'secret', realm } });
  const open = (to) => Socket.open(to, new AbortController().signal, () => {});
  const refused = { code: 'server_unreachable' };

  for (const options of [{}, { home: 'minipax.test' }, deviceOf('minipax.test')])
    await expect(request('POST', ROUTES.signIn, options)).rejects.toMatchObject(refused);
  for (const to of ['wss://minitrue.test/sip', { credentials: {} }])
    await expect(open(to)).rejects.toMatchObject(refused);
  expect(opened).toEqual([]);

  await expect(request('GET', ROUTES.vault, deviceOf('minitrue.test'))).rejects.toMatchObject(refused);
  await expect(open(socketUrlOf('miniluv.test'))).rejects.toMatchObject(refused);
  expect(opened).toEqual(['minitrue', 'miniluv'].map((name) => `wss://porch.test/sip?channel=${name}.test`));
  expect(fetched).not.toHaveBeenCalled();
});

test("a home's grant cannot name a relay, not even inside a credential, and cannot offer a direct call", () => {
  const login = { username: 'u', credential: 'c', urls: 'stun:minitrue.test' };
  const listed = { urls: ['turn:minitrue.test'], probe: login, call: login, path: 'chain' };
  const { access } = confinedTo(['turn:porch.test'], { access: [listed, listed] });
  const servers = access.flatMap(({ urls, probe, call }) =>
    urls.flatMap((url) => [probe, call].map((one) => iceServerOf(url, one))),
  );
  expect(servers).toEqual(Array(2).fill({ urls: 'turn:porch.test', username: 'u', credential: 'c' }));
  expect(confinedTo(['turn:porch.test'], { access: [], relayless: true })).toEqual({ access: [] });
});
