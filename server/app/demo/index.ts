/** Two domains in one process, and between them a proxy, a chain of relays and an entry that show all they see. */
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AUTHORITY_FILE } from '../../base/certificates/certificates.ts';
import { startAll } from '../../base/closers.ts';
import { LOOPBACK } from '../../base/config/config.ts';
import { makeTemporaryFolder } from '../../base/temporary-folders.ts';
import type { Invitation } from '../../home/accounts/accounts.ts';
import { isRelayAvailable } from '../../relay/addon/relay.ts';
import {
  createAuthority,
  type Domain,
  initDomain,
  issueCertificate,
  type Log,
  openDomain,
  startService,
} from '../index.ts';
import { startDemoEntry } from './entry.ts';
import { Feed } from './feed.ts';
import { startPage } from './page.ts';
import { startProxy } from './proxy.ts';
import { checkAddresses, ENTRY, inviteChain, startChain, untilRouted } from './relays.ts';

/** Ports are offsets from the port base. A domain takes ten, and each relay those of an embedded one. */
const HOMES = [
  { user: 'smith', name: 'minitrue.test', offset: 0 },
  { user: 'obrien', name: 'miniluv.test', offset: 10 },
];
const TRANSIT = { name: 'transit.test', sip: 20, page: 21 };

export interface DemoOptions {
  /** The demo makes a folder in here, and removes it when it closes. */
  data: string;
  portBase: number;
  log: Log;
}

export interface Demo {
  /** Without the addon there is no entry. */
  users: (Invitation & { entryInviteUrl: string | undefined })[];
  transitUrl: string;
  /** Safe to repeat. */
  close(): Promise<void>;
}

/** Takes something to be closed with the demo, before all that was taken earlier. */
type Own = <T extends { close(): Promise<void> }>(part: T) => T;

export const startDemo = (options: DemoOptions): Promise<Demo> =>
  startAll((defer) =>
    assemble(options, (part) => {
      defer(() => part.close());
      return part;
    }),
  );

async function assemble({ data, portBase, log }: DemoOptions, own: Own): Promise<Omit<Demo, 'close'>> {
  if (isRelayAvailable()) await checkAddresses();
  await mkdir(data, { recursive: true, mode: 0o700 });
  const root = own(await makeTemporaryFolder(data, 'demo-')).path;

  const homes = [];
  for (const { user, name, offset } of HOMES) {
    const folder = join(root, name);
    await initDomain(folder, { domain: name, portBase: portBase + offset });
    const domain = own(await openDomain(folder));
    domain.config.relay.embedded = false;
    const ca = await readFile(join(folder, AUTHORITY_FILE), 'utf8');
    homes.push({ name, domain, ca, ports: domain.config.ports, invitation: await domain.accounts.add(user) });
  }

  // The proxy has an authority of its own, and gets nothing from the domains but their CA certificates.
  const authority = await createAuthority(TRANSIT.name);
  const self = { host: LOOPBACK, port: portBase + TRANSIT.sip };
  const feed = new Feed();
  own(
    await startProxy({
      self,
      neighbours: homes.map(({ name, ports }) => ({ domain: name, host: LOOPBACK, port: ports.sips })),
      tls: { ...(await issueCertificate(authority, [LOOPBACK])), ca: homes.map(({ ca }) => ca) },
      onMessage: (text) => feed.publish(text),
    }),
  );

  const domains = homes.map(({ domain }) => domain) as [Domain, Domain];
  const tokens = isRelayAvailable() ? await inviteChain(domains, portBase) : undefined;
  for (const { name, domain } of homes) {
    for (const peer of homes.filter((home) => home.name !== name)) {
      await domain.peers.add(peer.name, {
        url: `https://${LOOPBACK}:${peer.ports.https}`,
        via: `sip:${self.host}:${self.port};transport=tls`,
        ca: peer.ca + authority.cert,
      });
    }
    own(await startService(domain, { log: log.child({ domain: name }) }));
  }

  if (!tokens) log.warn('The demo has no relays without the addon. Install Rust and run "npm run build".');
  const entry = tokens && (await startDemoEntry(domains, { root, portBase, log, own }));
  const relays = tokens ? await startChain(domains, { root, tokens, log, own }) : () => [];
  if (entry) await untilRouted(domains, ENTRY.name);
  const figures = { relays, entry: () => entry?.read() ?? null };
  const page = own(await startPage({ host: LOOPBACK, port: portBase + TRANSIT.page }, feed, figures));

  const users = homes.map(({ name, invitation }) => ({
    ...invitation,
    entryInviteUrl: entry?.invite(name, invitation.inviteUrl),
  }));
  return { users, transitUrl: page.url };
}
