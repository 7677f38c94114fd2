/** Puts a running domain together. Nothing else knows all of its parts. */

import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { readAuthorities } from '../../base/certificates/certificates.ts';
import { type Defer, startAll } from '../../base/closers.ts';
import { type Config, hostOf, LOOPBACK, originOf, outerPortOf, sipsOf } from '../../base/config/config.ts';
import type { Log } from '../../base/log.ts';
import { entryPrefixOf } from '../../base/network/channel-sources.ts';
import { createCertifier } from '../../home/accounts/certifier.ts';
import { Logins } from '../../home/accounts/logins.ts';
import { TicketIssuer } from '../../home/accounts/tickets.ts';
import type { Domain } from '../../home/domain.ts';
import { Directory } from '../../home/federation/directory.ts';
import { openOrdinaryDomains } from '../../home/federation/ordinary.ts';
import { publishDocument } from '../../home/federation/own-document.ts';
import { channelKeysOf } from '../../home/keys/channel-keys.ts';
import { openKeyring } from '../../home/keys/keyring.ts';
import { importSigningKey } from '../../home/keys/keys-file.ts';
import type { createOpener } from '../../home/keys/opener.ts';
import { Bars } from '../../home/links/bars.ts';
import { Shifts } from '../../home/links/shifts.ts';
import { createPushSender } from '../../home/push/push-sender.ts';
import { Recorder } from '../../home/records/recorder.ts';
import { startCertificates } from '../../http/acme/start-certificates.ts';
import { createHttpApp } from '../../http/app.ts';
import { withChannels } from '../../http/channel/accept.ts';
import { openWebPorts } from '../../http/ports/ports.ts';
import { Proxies } from '../../http/ports/proxy.ts';
import { startRelays } from '../../relay/embedded.ts';
import { type Edge, type EdgeOptions, OverloadGuard, startEdge } from '../../sip/edge/index.ts';
import { type EngineAddress, EngineConnection } from '../../sip/engine/engine-connection.ts';
import { formatFlow } from '../../sip/protocol/hop.ts';
import { createQuotas, exemptionsOf, inMemory } from '../../storage/state/quotas.ts';
import { startNode } from './node.ts';
import { LAST_BYE_MS, startOperations } from './operations.ts';
import { createSipApplication } from './sip-application.ts';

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
  /** Counts what is open now. Without calls, everything but the connections falls to zero. */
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
  const { config, keys } = domain;
  if (config.log.level) log.level = config.log.level;
  // There is little young garbage to collect. Waking V8's helper threads for it costs a tenth of a call's CPU.
  setFlagsFromString('--no-parallel-scavenge');
  const clientCa = await readAuthorities(domain.folder, config.tls.client_ca, 'tls.client_ca');
  const { certificates, challenges, ca } = await startCertificates({ ...domain, lan, log }, onClose);
  const keyring = await openKeyring(domain);
  const opener = options.opener ?? keyring.opener;
  if (opener.kind === 'webcrypto') {
    log.warn(
      'The native addon is not built, so IDs are opened more slowly. Install Rust and run "npm run build".',
    );
  }
  const signingKey = await importSigningKey(keys);
  const certify = createCertifier(domain, signingKey);
  const node = await startNode(domain, ca, log, onClose);
  const exemptions = { exemptLoopback: !config.public, exempt: config.limits.exempt };
  const quotas = createQuotas(exemptions, node.createLimiter);
  // A reverse proxy carries everyone's traffic, so its own connections are not limited.
  const proxies = new Proxies(config.proxy?.trusted);
  const guard = new OverloadGuard((address) => quotas.isExempt(address) || proxies.trusts(address));
  onClose(() => guard.close());
  const directory = new Directory(domain.peers, quotas, log, await openOrdinaryDomains(domain, quotas));
  onClose(directory.followPeers());
  const tickets = new TicketIssuer(keyring);
  const recorder = config.records.enabled ? new Recorder(domain, keyring, log) : undefined;

  const tls = { ...certificates.current, clientCa };
  const dial: EdgeOptions['dial'] = async (hop) => node.nodeHop?.dial(hop) ?? directory.dial(hop);
  const onWebSocketClosed: EdgeOptions['onWebSocketClosed'] = (peer) =>
    node.registrations.closed(formatFlow(peer));
  const edge = drachtio
    ? undefined
    : await startEmbeddedEdge(config, { tls, dial, guard, onWebSocketClosed }, log);
  onClose(() => edge?.close());
  certificates.serve((certificate) => edge?.useCertificate(certificate));

  const connection = new EngineConnection(log, drachtio && dial);
  connection.bridge.onClosed = onWebSocketClosed;
  const push = createPushSender(domain.push, config, quotas, log);
  const shifts = new Shifts({ db: domain.db, registrations: node.registrations, queues: node.queues });
  // On a public server, loopback is a proxy that the operator has not named.
  const isVouchedFor = exemptionsOf({ ...exemptions, exemptLoopback: Boolean(config.public) });
  const bars = new Bars({
    memory: node.replay,
    createLimiter: node.createLimiter ?? inMemory,
    isShared: (address) =>
      Boolean(entryPrefixOf(address)) || proxies.trusts(address) || isVouchedFor(address),
  });
  const shared = { domain, certify, signingKey, tickets, directory, quotas, push, shifts, bars, log };
  const { application, watch, acceptVisitors } = createSipApplication({
    ...shared,
    node,
    connection,
    keyring,
    opener,
    recorder,
    guard: drachtio && guard,
  });
  guard.onRefusal = (method) => application.countRefusal(method, 503);

  const stats = () => ({ calls: application.calls, ...edge?.stats() });
  const outages = () => [...(connection.connected ? [] : ['SIP engine']), ...node.outages()];
  const up = () => outages().length === 0;
  const unreachablePeers = () => directory.outages.list();
  const { health, healthy, drain } = await startOperations(
    { domain, keyring, recorder, application, watch, shifts, push, stats, up, unreachablePeers, log },
    onClose,
  );

  const { coordinator, turn } = await startRelays(
    { domain, directory, signingKey, certificates, lan, log },
    onClose,
  );

  const channelKeys = await channelKeysOf(keys);
  const app = await createHttpApp({
    ...shared,
    channelKey: channelKeys.publicKey,
    coordinator,
    logins: new Logins(domain, node.replay),
    helloSecretsOf: keyring.helloSecretsOf,
    opener: opener.kind,
    ownDocument: publishDocument(domain, keyring, signingKey, ca, () => coordinator.exits()),
    ca,
    health,
    healthy,
    outages,
  });
  const { upgrade: direct, carry } = edge ?? connection.bridge;
  const upgrade = withChannels({ domain, channelKeys, app, carry, log }, acceptVisitors(direct), onClose);
  const served = { request: app.routing, upgrade, sip: edge?.adopt, turn };
  await openWebPorts({ config, lan, certificates, challenges, guard, ...served }, onClose);

  onClose(() => connection.close());
  if (edge) connection.attach(edge);
  if (drachtio) await connection.open(drachtio, log, () => application.endCalls());
  onClose(async () => {
    if (application.calls === 0) return;
    application.endCalls();
    await sleep(LAST_BYE_MS);
  });

  if (config.cluster) {
    // This repeats, because a client comes back here until the load balancer has noticed the drain.
    const shedding = setInterval(() => application.draining && edge?.shed(), SHED_MS);
    onClose(() => clearInterval(shedding));
  }

  return { url: originOf(config), stats, drain };
}

function startEmbeddedEdge(
  config: Config,
  parts: Pick<EdgeOptions, 'tls' | 'dial' | 'guard' | 'onWebSocketClosed'>,
  log: Log,
): Promise<Edge> {
  const { ports } = config;
  return startEdge({
    ...parts,
    host: config.public?.bind ?? LOOPBACK,
    advertisedHost: hostOf(config),
    advertisedTls: sipsOf(config),
    ports: { udp: ports.sip, tcp: ports.sip, tls: ports.sips, ws: ports.http, wss: outerPortOf(config) },
    onError: (err) => log.error({ err }, 'The edge failed on a message'),
  });
}
