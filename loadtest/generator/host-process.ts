/**
 * The process in which the load test runs its domains, as `sotto serve` would. It answers its parent's
 * questions, and erases its data when the parent lets go of it or dies.
 */

import { randomInt } from 'node:crypto';
import { rmSync } from 'node:fs';
import { appendFile, mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  channelKeysOf,
  createAuthority,
  createLog,
  type createOpener,
  type Domain,
  formatToken,
  homeOf,
  initDomain,
  type KeyType,
  openDomain,
  openKeyring,
  portsFrom,
  type ServiceOptions,
  startEdge,
  startService,
} from '../../server/app/index.ts';

/** Below the ports that systems give to outgoing connections, and above those that browsers refuse. */
const PORTS = { first: 11_000, end: 19_900, attempts: 20 };
/** What the last BYE of a round needs to reach its callee. */
const SETTLE_MS = 15;

export interface DomainSettings {
  name: string;
  accounts: number;
  keyType?: KeyType;
  /** In PEM. Makes SIP over TLS ask for a client's certificate. */
  clientCa?: string | undefined;
  /** For calls that carry sound. */
  relay?: boolean;
  drachtio?: ServiceOptions['drachtio'];
  /** Further sections of `sotto.toml`. */
  sections?: string;
}

const root = await mkdtemp(join(tmpdir(), 'sotto-load-'));
const log = createLog();
log.level = 'error';
const domains: Domain[] = [];
let decryptions = 1;

async function repeatingOpener(domain: Domain): ReturnType<typeof createOpener> {
  const { opener } = await openKeyring(domain);
  const repeat: typeof opener.open = async (envelope, secret) => {
    for (let extra = 1; extra < decryptions; extra++) await opener.open(envelope, secret);
    return opener.open(envelope, secret);
  };
  return {
    ...opener,
    open: (envelope, secret) => (decryptions > 1 ? repeat : opener.open)(envelope, secret),
  };
}

async function serve(folder: string, relay: boolean, drachtio: ServiceOptions['drachtio']): Promise<Domain> {
  for (let attempt = 1; ; attempt++) {
    const domain = await openDomain(folder, randomInt(PORTS.first, PORTS.end));
    domain.config.relay.embedded = relay;
    try {
      await startService(domain, { log, drachtio, opener: await repeatingOpener(domain) });
      return domain;
    } catch (error) {
      await domain.close();
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE' || attempt === PORTS.attempts) throw error;
    }
  }
}

const commands = {
  async start(domainSettings: DomainSettings) {
    const {
      name,
      accounts,
      keyType = 'rsa',
      clientCa,
      relay = false,
      drachtio,
      sections = '',
    } = domainSettings;
    const folder = join(root, name);
    await initDomain(folder, { domain: name });
    if (clientCa) await writeFile(join(folder, 'clients.pem'), clientCa);
    const settings = `[tls]\nkey_type = "${keyType}"\n${clientCa ? 'client_ca = "clients.pem"\n' : ''}`;
    await appendFile(join(folder, 'sotto.toml'), settings + sections);
    const domain = await serve(folder, relay, drachtio);
    domains.push(domain);
    return {
      ports: domain.config.ports,
      ca: await readFile(join(folder, 'ca.crt'), 'utf8'),
      devices: await domain.devices.provision(Array.from({ length: accounts }, (_, index) => `user${index}`)),
    };
  },

  /** The edge alone, for a domain in another process. */
  async startEdge({
    secret,
    ports,
  }: {
    secret: string;
    ports: Record<'control' | 'sip' | 'sips' | 'ws', number>;
  }) {
    await startEdge({
      control: { port: ports.control, secret },
      host: '127.0.0.1',
      advertisedHost: '127.0.0.1',
      ports: { udp: ports.sip, tcp: ports.sip, tls: ports.sips, ws: ports.ws, wss: ports.ws },
      tls: await createAuthority('edge.test'),
      dial: async () => undefined,
      onError: (err) => log.error({ err }, 'The edge failed on a message'),
    });
  },

  /** To the first domain. */
  invite: (name: string) => (domains[0] as Domain).accounts.add(name),

  /** To the first domain. */
  async inviteEntry({ url, portBase }: { url: string; portBase: number }) {
    const domain = domains[0] as Domain;
    const { turn, link, media } = portsFrom(portBase);
    const site = { address: '127.0.0.1', ports: { turn, link, media }, entry: url };
    const invitation = await domain.relays.invite(`entry-${portBase}`, { ...site, roles: ['access'] });
    const home = { domain: domain.config.domain, key: (await channelKeysOf(domain.keys)).publicKey };
    return { token: formatToken({ home: await homeOf(domain), invitation }), home };
  },

  async addPeer({ name, url, ca }: { name: string; url: string; ca: string | undefined }) {
    for (const domain of domains) await domain.peers.add(name, { url, ca });
  },

  /** The paper's worst case: every pseudonym is decrypted this many times. */
  async setDecryptions(times: number) {
    decryptions = times;
  },

  /** User and system time of all threads, since the process began. */
  async cpuMs() {
    await sleep(SETTLE_MS);
    const { user, system } = process.cpuUsage();
    return (user + system) / 1000;
  },

  async residentBytes() {
    globalThis.gc?.();
    // The collector hands pages back from another thread.
    await sleep(500);
    return process.memoryUsage.rss();
  },
};

export type Commands = typeof commands;

// Ctrl+C reaches the whole process group, and it is for the parent to say when this ends.
process.on('SIGINT', () => {});
for (const event of ['disconnect', 'SIGTERM', 'SIGHUP']) process.on(event, () => process.exit());
process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
process.on('message', async ([name, argument]: [keyof Commands, never]) => {
  const result = await commands[name](argument);
  if (process.connected) process.send?.({ result });
});
if (process.connected) process.send?.({});
else process.exit();
