/** `sotto entry`: serves the client, carries its sealed channels to several homes, and is its access relay. */
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { EntryService, SeenChannel } from '../../../shared/api/entry.ts';
import { AUTHORITY_FILE, writeAuthority } from '../../base/certificates/certificates.ts';
import { type Defer, startAll } from '../../base/closers.ts';
import { type Config, originOf, usesLocalAuthority } from '../../base/config/config.ts';
import { OperatorError } from '../../base/errors.ts';
import type { Log } from '../../base/log.ts';
import type { Site } from '../../home/relay-plan/model.ts';
import { startCertificates } from '../../http/acme/start-certificates.ts';
import { createEntryApp } from '../../http/entry-app.ts';
import { openWebPorts } from '../../http/ports/ports.ts';
import { Proxies } from '../../http/ports/proxy.ts';
import { isRelayAvailable, type RelayStats } from '../../relay/addon/relay.ts';
import { runRelay } from '../../relay/runner.ts';
import { bindOf, siteOf, urlsOf } from '../../relay/site.ts';
import { OverloadGuard } from '../../sip/edge/index.ts';
import { exemptionsOf } from '../../storage/state/quotas.ts';
import { Forwarder } from './forwarder.ts';
import { Homes } from './homes.ts';
import { networkOfEntry } from './network.ts';
import { readState } from './state.ts';

export interface EntryOptions {
  data: string;
  /** Only its ports, its relay's address and how the world reaches it count. Its `domain` is the entry's host. */
  config: Config;
  /** The relay's local address, if it is not that of the pages. */
  relayBind?: string;
  log: Log;
}

export interface RunningEntry {
  url: string;
  site: Site;
  homes(): string[];
  seen(): SeenChannel[];
  relayStats(): RelayStats;
  /** Safe to repeat. */
  close(): Promise<void>;
}

export const startEntry = (options: EntryOptions): Promise<RunningEntry> =>
  startAll((onClose) => assemble(options, onClose));

async function assemble(options: EntryOptions, onClose: Defer): Promise<Omit<RunningEntry, 'close'>> {
  const { data, config, relayBind, log } = options;
  if (!isRelayAvailable())
    throw new OperatorError(
      'An entry needs the relay, which is not built. Install Rust and run "npm run build".',
    );
  const { key, homes: listed } = await readState(data);
  if (usesLocalAuthority(config) && !existsSync(join(data, AUTHORITY_FILE)))
    await writeAuthority(data, config.domain);
  const { certificates, challenges, ca } = await startCertificates(
    { folder: data, config, lan: undefined, log },
    onClose,
  );

  const homes = new Homes(data, listed, log);
  onClose(() => homes.close());
  // A home says neither where this relay listens nor what it does, so none can make it an exit.
  const site: Site = { ...(await siteOf(config, undefined)), roles: ['access'] };
  /** The relay needs a secret even while no home has given one. */
  const unknownSecret = randomBytes(32).toString('base64url');
  const assignmentNow = () => ({
    site,
    network: networkOfEntry(key.publicKey, homes.wishes),
    secret: [unknownSecret, ...homes.wishes.map(({ secret }) => secret)],
    permittedPeers: [],
  });
  const relay = runRelay({
    key,
    assignment: assignmentNow(),
    bind: relayBind ? [relayBind] : bindOf(config, undefined),
    tlsPort: config.ports.turns,
    certificates,
    sync: (reaches) => homes.follow(reaches).then(assignmentNow),
    log,
  });
  onClose(relay.close);
  homes.onWish = relay.refresh;

  const isExempt = exemptionsOf({ exemptLoopback: !config.public, exempt: config.limits.exempt });
  const proxies = new Proxies(config.proxy?.trusted);
  const guard = new OverloadGuard((address) => isExempt(address) || proxies.trusts(address));
  const forwarder = new Forwarder(() => homes.listed, isExempt);
  homes.onRemoved = (domain) => forwarder.drop(domain);
  for (const part of [guard, forwarder]) onClose(() => part.close());

  const service = (): EntryService => ({
    homes: homes.listed.map(({ domain, key }) => ({ domain, key })),
    relayUrls: urlsOf(site),
  });
  const app = await createEntryApp({ service, ca, log });
  const served = { request: app.routing, upgrade: forwarder.upgrade, turn: relay.adopt };
  await openWebPorts({ config, certificates, challenges, guard, ...served }, onClose);

  return {
    url: originOf(config),
    site,
    homes: () => homes.listed.map(({ domain }) => domain),
    seen: () => forwarder.seen(),
    relayStats: relay.stats,
  };
}
