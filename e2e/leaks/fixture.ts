/** Two domains that keep and say all they can, with Kamailio between them. Each browser has an address of its own. */
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Browser, type BrowserContext, chromium } from '@playwright/test';
import { startPushService } from '../../server/testing/push-service.ts';
import { startKamailio } from '../privacy/kamailio.ts';
import { launchOptions } from '../support/chromium.ts';
import { Domain, Person, type Workspace } from '../support/index.ts';
import { subscribeAt } from '../uptime/devtools.ts';
import { Network } from '../uptime/network.ts';
import { Secrets } from './secrets.ts';

/** A peer of the first domain, at a port where nothing listens. */
export const DEAD_PEER = 'minipax.test';

export interface Home {
  domain: Domain;
  metricsUrl: string;
  /** All that browsers have sent to it. */
  inbox: string[];
}

export type Fixture = Awaited<ReturnType<typeof setUp>>;

/** An init script. The private keys of accounts, links and lines are exported once, when they are made. */
function reportKeys(): void {
  const { subtle } = crypto;
  if (!subtle) return;
  const exportKey = subtle.exportKey.bind(subtle);
  subtle.exportKey = (async (format: 'jwk', key: CryptoKey) => {
    const exported = await exportKey(format, key);
    if (exported.kty === 'OKP' && exported.d) await Reflect.get(window, 'reportKey')(exported.d);
    return exported;
  }) as typeof subtle.exportKey;
}

/** Runs in the page. Both domains keep call records, so every call to the other one asks first. */
function agreeToRecords(): void {
  new MutationObserver(() => {
    for (const button of document.querySelectorAll('button'))
      if (button.textContent === 'Continue') button.click();
  }).observe(document, { subtree: true, childList: true });
}

export async function setUp(workspace: Workspace, browser: Browser) {
  const secrets = new Secrets();
  /** The bodies of all refusals that browsers got. */
  const refusals: string[] = [];
  const pushService = await startPushService();
  workspace.defer(pushService.close);

  async function found(name: string): Promise<Home> {
    const domain = await Domain.init(workspace, name);
    const port = domain.ports.http + 50;
    const settings = `[log]\nlevel = "info"\n[records]\nenabled = true\n[metrics]\nport = ${port}\n`;
    const push = `[push]\npermitted_origins = ["${pushService.origin}"]\n`;
    await appendFile(join(domain.data, 'sotto.toml'), settings + push);
    return { domain, metricsUrl: `http://127.0.0.1:${port}/metrics`, inbox: [] };
  }
  const [here, there] = await Promise.all([found('minitrue.test'), found('miniluv.test')]);
  const proxy = await startKamailio(workspace, [here.domain, there.domain]);
  await here.domain.run('peer', 'add', DEAD_PEER, '--url', `http://127.0.0.1:${await workspace.portBase()}`);
  await Promise.all([here, there].map(({ domain }) => domain.start([], { DEBUG: '*' })));
  for (const { domain } of [here, there]) await secrets.addKeysOf(domain.data);

  function watch(context: BrowserContext, { inbox }: Home): void {
    workspace.defer(() => context.close());
    context.on('request', (request) => {
      const body = request.postDataBuffer()?.toString('latin1') ?? '';
      inbox.push(request.url().split('#')[0] as string, JSON.stringify(request.headers()), body);
      if (body.startsWith('{')) secrets.addFromApi(body);
    });
    context.on('response', async (response) => {
      if (!response.url().includes('/api/')) return;
      // A page that has gone has no bodies any more.
      const body = await response.text().catch(() => '');
      if (!response.ok()) refusals.push(body);
      else if (body.startsWith('{')) secrets.addFromApi(body);
    });
    context.on('page', (page) =>
      page.on('websocket', (socket) => socket.on('framesent', ({ payload }) => inbox.push(String(payload)))),
    );
  }

  async function signUp(home: Home, name: string, source: string) {
    const context = await browser.newContext({ permissions: ['microphone', 'camera', 'notifications'] });
    watch(context, home);
    await context.exposeFunction('reportKey', (key: string) => secrets.add('private', key));
    await context.addInitScript(reportKeys);
    await context.addInitScript(agreeToRecords);
    await context.addInitScript(subscribeAt, `${pushService.origin}/${crypto.randomUUID()}`);
    const network = await Network.before(workspace, home.domain, secrets.add('address', source));
    const { address, inviteUrl } = await home.domain.addUser(name);
    secrets.addUser(address);
    const password = secrets.add('private', `coral paperweight ${source.slice(-2)}`);
    const invitation = { address, inviteUrl: network.via(inviteUrl) };
    return Object.assign(await Person.join(await context.newPage(), invitation, password), {
      network,
      password,
    });
  }
  const [ampleforth, rutherford, charrington] = await Promise.all([
    signUp(here, 'ampleforth', '127.0.0.77'),
    signUp(here, 'rutherford', '127.0.0.78'),
    signUp(there, 'charrington', '127.0.0.79'),
  ]);

  const profile = await workspace.folder();
  const guestNetwork = await Network.before(workspace, here.domain, secrets.add('address', '127.0.0.80'));
  /** A browser that keeps its profile on disk. */
  async function openGuest(): Promise<Person> {
    const context = await chromium.launchPersistentContext(profile, launchOptions());
    watch(context, here);
    return new Person(await context.newPage(), 'a guest');
  }

  const people = { ampleforth, rutherford, charrington };
  return { ...people, secrets, refusals, pushService, here, there, proxy, profile, guestNetwork, openGuest };
}
