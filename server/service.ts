/** Puts a running domain together. Nothing else knows all of its parts. */
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { createCertifier } from './accounts/certifier.ts';
import { TicketOffice } from './accounts/tickets.ts';
import { AccountWatch } from './accounts/watch.ts';
import { FAREWELL_MS, startOperations } from './admin/operations.ts';
import { type Defer, startAll } from './closers.ts';
import { startNode } from './cluster/node.ts';
import { readAuthorities } from './domain/certificates.ts';
import { type Config, hostOf, LOOPBACK, originOf, outerPortOf, sipsOf } from './domain/config.ts';
import type { Domain } from './domain/domain.ts';
import { importSigningKey } from './domain/keys.ts';
import { type Edge, type EdgeOptions, Guard, startEdge } from './edge/index.ts';
import { Directory } from './federation/directory.ts';
import { openOrdinaryDomains } from './federation/ordinary.ts';
import { publishDocument } from './federation/own-document.ts';
import { createHttpApp } from './http/app.ts';
import { openWebPorts } from './http/ports.ts';
import { Proxies } from './http/proxy.ts';
import { Generations } from './keys/generations.ts';
import { openKeyring } from './keys/keyring.ts';
import type { Log } from './log.ts';
import type { createOpener } from './native/index.ts';
import { createWaker } from './push/waker.ts';
import { Recorder } from './records/recorder.ts';
import { startRelays } from './relay/embedded.ts';
import { withVisitors } from './roaming/proxy.ts';
import { Application } from './sip/application.ts';
import type { Context } from './sip/context.ts';
import { type EngineAddress, EngineConnection } from './sip/engine-connection.ts';
import { DatedReplayMemory } from './state/dated-replay.ts';
import { createQuotas, sparing } from './state/quotas.ts';
import { startCertificates } from './tls/start.ts';

/** How often a node that is stopping sends idle clients away, to be reached at another. */
const SHED_MS = 250;

export interface ServiceOptions {
  log: Log;
  /** A drachtio-server to run on, in place of the embedded edge. */
  drachtio?: EngineAddress | undefined;
  /** An address of this machine on which to serve HTTPS and the relay too. */
  lan?: string | undefined;
  /** In place of the domain's own. The load test repeats decryptions with it. */
  opener?: Awaited<ReturnType<typeof createOpener>>;
}

export interface Service {
  url: string;
  /** What is alive now. When no call is, all fall to zero but the connections. */
  stats(): { calls: number } & Partial<ReturnType<Edge['stats']>>;
  /** Refuses new calls, and resolves when the others have ended or `calls.drain_seconds` have passed. */
  drain(): Promise<void>;
  /** Hangs every call up. Safe to repeat. The domain stays open. */
  close(): Promise<void>;
}

export const startService = (domain: Domain, options: ServiceOptions): Promise<Service> =>
  startAll((onClose) => assemble(domain, options, onClose));

async function assemble(
  domain: Domain,
  { log, drachtio, lan, ...options }: ServiceOptions,
  onClose: Defer,
): Promise<Omit<Service, 'close'>> {
  const { config, keys, devices } = domain;
  if (config.log.level) log.level = config.log.level;
  const clientCa = await readAuthorities(domain.folder, config.tls.client_ca, 'tls.client_ca');
  const { certificates, challenges, ca } = await startCertificates({ ...domain, lan, log }, onClose);
  const keyring = await openKeyring(config.domain, new Generations(domain));
  const opener = options.opener ?? keyring.opener;
  if (opener.kind === 'webcrypto') {
    log.warn(
      'The native addon is not built, so IDs are opened more slowly. Install Rust and run "npm run build".',
    );
  }
  const signingKey = await importSigningKey(keys);
  const certify = createCertifier(domain, signingKey);
  const node = await startNode(domain, ca, log, onClose);
  const exemptions = { spareLoopback: !config.public, exempt: config.limits.exempt };
  const quotas = createQuotas(exemptions, node.createLimiter);
  // A proxy's own connections carry everyone's traffic.
  const [spared, proxies] = [sparing(exemptions), new Proxies(config.proxy?.trusted)];
  const guard = new Guard((address) => spared(address) || proxies.trusts(address));
  onClose(() => guard.close());
  const directory = new Directory(domain.peers, quotas, log, await openOrdinaryDomains(domain, quotas));
  onClose(directory.followPeers());
  const tickets = new TicketOffice(keyring);
  const recorder = config.records.enabled ? new Recorder(domain, keyring, log) : undefined;

  const secret = randomBytes(32).toString('base64url');
  const tls = { ...certificates.current, clientCa };
  const dial: EdgeOptions['dial'] = async (hop) => node.hops?.dial(hop) ?? directory.dial(hop);
  const edge = drachtio ? undefined : await startEmbeddedEdge(config, { secret, tls, dial, guard }, log);
  onClose(() => edge?.close());
  certificates.serve((certificate) => edge?.useCertificate(certificate));

  const connection = new EngineConnection(log, drachtio && dial);
  const { db, vaults } = domain;
  const { registrations } = node;
  const watch = new AccountWatch({ db, realm: config.domain, engine: connection.engine, registrations });
  // Should this fail, the chore that checks all users tells them.
  vaults.onWritten = (user) => void watch.check(user).catch(() => {});
  const context: Context = {
    config,
    node: node.id,
    hops: node.hops,
    opener,
    signingKey,
    publicKey: keys.signing.publicKey,
    certify,
    replyToLookup: keyring.replyToLookup,
    tickets,
    devices,
    watch,
    links: domain.links,
    lines: domain.lines,
    passes: domain.passes,
    queues: node.queues,
    waker: createWaker(domain.push, config, quotas, log),
    directory,
    registrations,
    replay: node.replay,
    dated: new DatedReplayMemory(node.replay, domain.db),
    quotas,
    spared,
    log,
    guard: drachtio && guard,
    record: recorder?.add,
    transportOf: (request) => connection.transportOf(request),
  };
  const application = new Application(connection.engine, context);
  guard.onRefusal = (method) => application.countRefusal(method, 503);

  const stats = () => ({ calls: application.calls, ...edge?.stats() });
  const outages = () => [...(connection.connected ? [] : ['SIP engine']), ...node.outages()];
  const up = () => outages().length === 0;
  const unreachablePeers = () => directory.outages.list();
  const { health, healthy, drain } = await startOperations(
    { domain, keyring, recorder, application, watch, stats, up, unreachablePeers, log },
    onClose,
  );

  const { office, turn } = await startRelays(
    { domain, directory, signingKey, certificates, lan, log },
    onClose,
  );

  const app = await createHttpApp({
    office,
    domain,
    opener: opener.kind,
    certify,
    signingKey,
    ownDocument: publishDocument(domain, keyring, signingKey, ca, () => office.exits()),
    directory,
    tickets,
    quotas,
    ca,
    health,
    healthy,
    outages,
    log,
  });
  const upgrade = withVisitors(context, edge?.upgrade ?? connection.bridge.upgrade);
  const served = { request: app.routing, upgrade, sip: edge?.adopt, turn };
  await openWebPorts({ config, lan, certificates, challenges, guard, ...served }, onClose);

  onClose(() => connection.close());
  await connection.open(drachtio ?? { host: LOOPBACK, port: config.ports.control, secret }, log, () =>
    application.endCalls(),
  );
  onClose(async () => {
    if (application.calls === 0) return;
    application.endCalls();
    await sleep(FAREWELL_MS);
  });

  if (config.cluster) {
    // Again and again, because a client comes back until the balancer has noticed.
    const shedding = setInterval(() => application.draining && edge?.shed(), SHED_MS);
    onClose(() => clearInterval(shedding));
  }

  return { url: originOf(config), stats, drain };
}

function startEmbeddedEdge(
  config: Config,
  parts: Pick<EdgeOptions, 'secret' | 'tls' | 'dial' | 'guard'>,
  log: Log,
): Promise<Edge> {
  const { ports } = config;
  return startEdge({
    ...parts,
    controlPort: ports.control,
    host: config.public?.bind ?? LOOPBACK,
    advertisedHost: hostOf(config),
    advertisedTls: sipsOf(config),
    ports: { udp: ports.sip, tcp: ports.sip, tls: ports.sips, ws: ports.http, wss: outerPortOf(config) },
    onError: (err) => log.error({ err }, 'The edge failed on a message'),
  });
}
