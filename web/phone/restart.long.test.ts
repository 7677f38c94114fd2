/**
 * An office behind one address, and a server with its public limits that restarts. Each browser is the client's own phone,
 * vault and API code. Only what a browser provides is stood in for: its sockets, its locks and its store.
 */
import { AsyncLocalStorage } from 'node:async_hooks';
import { once } from 'node:events';
import { appendFile } from 'node:fs/promises';
import { Agent, request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext } from 'node:tls';
import { expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';
import { sottoDaemon } from '../../e2e/support/cli.ts';
import { startHome } from '../../server/testing/home.ts';
import { randomBytes } from '../../shared/base/bytes.ts';
import { importAesKey } from '../../shared/base/cipher.ts';
import { homeOf } from '../features/account/api.ts';
import { AccountData } from '../features/contacts/account-data.ts';
import { HeldEdits } from '../features/contacts/held-edits.ts';
import { browserStore } from '../features/contacts/testing/browsers.ts';
import { Vault } from '../features/vault/vault.ts';
import { DEFAULT_PREFERENCES } from './home/preferences.ts';
import { Phone } from './phone.ts';

const BROWSERS = 300;
const DEADLINE_SECONDS = 15;
const OFFICE = '127.0.0.2';
const PUBLIC = '[public]\nhost = "127.0.0.1"\nbind = "127.0.0.1"\n';

/** The HTTP connections of the browser whose code is running. No two browsers share one. */
const pools = new AsyncLocalStorage();

function standInForBrowsers(origin, tls) {
  vi.stubGlobal('location', { origin });
  vi.stubGlobal('document', { hidden: false });
  vi.stubGlobal('navigator', { locks: { request: async (_name, _options, granted) => granted({}) } });
  vi.stubGlobal(
    'WebSocket',
    class extends WebSocket {
      constructor(url, protocols) {
        super(url, protocols, tls);
        this.on('error', () => {});
      }
    },
  );
  vi.stubGlobal('fetch', async (path, { method, headers = [], body, signal }) => {
    const options = { method, headers: Object.fromEntries(headers), signal, agent: pools.getStore() };
    const [response] = await once(
      request(origin + path, options)
        .on('error', () => {})
        .end(body),
      'response',
    );
    return new Response((await text(response)) || null, { status: response.statusCode });
  });
  onTestFinished(() => void vi.unstubAllGlobals());
}

async function openBrowser(home, tls) {
  const { inviteUrl } = await home.addUser();
  const device = await home.domain.accounts.accept(inviteUrl.split('=')[1], 'k'.repeat(43));
  const [key, store] = [await importAesKey(randomBytes(32)), browserStore()];
  const data = new AccountData(new Vault(device, key, store), new HeldEdits(store, key), device.realm);
  const onChanged = (tag) => pools.run(pool, () => data.announce(tag));
  const pool = new Agent({ ...tls, keepAlive: true, maxSockets: 6 });
  const phone = pools.run(pool, () => new Phone({ ...homeOf(device), onChanged }, data, DEFAULT_PREFERENCES));
  onTestFinished(() => void [phone.close(), data.close()]);
  await vi.waitUntil(() => phone.state.homeConnection.status === 'ready', { timeout: 30_000, interval: 5 });
  return phone;
}

test(`${BROWSERS} browsers behind one address are back within ${DEADLINE_SECONDS} s of a restart`, async () => {
  // Loopback is exempt until the domain is public, so the office opens without delay.
  const home = await startHome('minitrue.test');
  onTestFinished(home.close);
  const tls = { secureContext: createSecureContext({ ca: home.ca }), localAddress: OFFICE };
  const { fetch } = globalThis;
  standInForBrowsers(`https://127.0.0.1:${home.ports.https}`, tls);
  const phones = [];
  while (phones.length < BROWSERS) phones.push(await openBrowser(home, tls));
  const ready = () => phones.filter(({ state }) => state.homeConnection.status === 'ready').length;
  await appendFile(join(home.domain.folder, 'sotto.toml'), PUBLIC);

  let server = home;
  // After the longer pause, every browser is at the slowest step of its back-off.
  for (const pauseSeconds of [0, 30]) {
    await server.stop();
    await vi.waitUntil(() => ready() === 0, 30_000);
    await sleep(pauseSeconds * 1000);
    const started = sottoDaemon(['serve', '--data', home.domain.folder]);
    onTestFinished(() => started.stop());
    server = started;
    await started.ready(async () => (await fetch(`${home.url}/healthz`)).ok);

    const since = performance.now();
    const seconds = () => (performance.now() - since) / 1000;
    await vi.waitUntil(() => ready() === BROWSERS || seconds() > DEADLINE_SECONDS, 60_000);
    process.stdout.write(
      `After a pause of ${pauseSeconds} s, ${ready()} were back in ${seconds().toFixed(1)} s\n`,
    );
    expect.soft(ready()).toBe(BROWSERS);
  }
});
