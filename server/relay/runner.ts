/** Runs the addon's relay on an assignment, and keeps both ends up to date. Embedded or alone, it is the same. */

import { isIPv6, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { RELAY_LIMITS } from '../../shared/base/limits.ts';
import type { RenewingCertificate } from '../base/certificates/renewing-certificate.ts';
import { OperatorError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { type Assignment, idOf } from '../home/relay-plan/model.ts';
import { type Relay, type RelayConfig, RelayError, type RelayStats, startRelay } from './addon/relay.ts';

const SYNC_MS = 2000;
/** How soon the home hears that a path has come up or gone down. */
const WATCH_MS = 250;
/** What a probe is granted (RFC 5737, RFC 3849). Any relay can ask for a grant, and must not learn an address. */
const NOWHERE = { v4: '192.0.2.0', v6: '2001:db8::' };

/** An entry's relay has a secret from each of its homes. */
type Duty = Omit<Assignment, 'version' | 'secret'> & { secret: string | string[] };

export interface RunnerOptions {
  key: { privateKey: string; publicKey: string };
  assignment: Duty;
  /** The local addresses for TURN; `::` stands for IPv4 too. Links and relayed addresses take the first. */
  bind: [string, ...string[]];
  /** The port to bind for TURN over TLS, if it is not the one that browsers are told. */
  tlsPort?: number;
  certificates: RenewingCertificate | undefined;
  /** Reports to the home, and gives its answer, if any. */
  sync(reaches: string[]): Promise<Duty | undefined>;
  log: Log;
}

export interface RunningRelay {
  stats(): RelayStats;
  /** Takes over a connection from another port as TURN over TLS. Its handshake has not begun. */
  adopt(socket: Socket): void;
  /** From then on, credentials expire by that clock and not by this machine's. In seconds since 1970. */
  setHomeTime(time: number): void;
  /** Asks the home now, and applies its answer. */
  refresh(): Promise<void>;
  /** Safe to repeat. */
  close(): Promise<void>;
}

export function runRelay(options: RunnerOptions): RunningRelay {
  const relay = start(configOf(options));
  const closed = new AbortController();
  if (options.assignment.site.tls)
    options.certificates?.serve((certificate) => relay.update({ certificate }));
  let current = options.assignment;
  let last = { reaches: [] as string[], at: Number.NEGATIVE_INFINITY };
  let queue = Promise.resolve();

  const reaches = () =>
    Object.entries(relay.stats().paths)
      .flatMap(([id, path]) => (path.length < current.network.longestPath ? id : []))
      .sort();

  async function exchange(): Promise<void> {
    if (closed.signal.aborted) return;
    last = { reaches: reaches(), at: performance.now() };
    const next = await options.sync(last.reaches);
    if (!next || closed.signal.aborted || isDeepStrictEqual(next, current)) return;
    const { network, permittedPeers, secret, site } = next;
    relay.update({
      network,
      ...(site.roles.includes('exit') && { permittedPeers }),
      ...(site.roles.includes('access') && { secrets: [secret].flat() }),
    });
    current = next;
  }

  /** One at a time, so that an older answer never replaces a newer. */
  function refresh(): Promise<void> {
    queue = queue.then(exchange).catch((err) => options.log.error({ err }, 'The relay could not be updated'));
    return queue;
  }

  async function follow(): Promise<void> {
    while (!closed.signal.aborted) {
      if (performance.now() - last.at >= SYNC_MS || !isDeepStrictEqual(reaches(), last.reaches))
        await refresh();
      // It rejects only to say that the relay is closed.
      await sleep(WATCH_MS, undefined, { signal: closed.signal }).catch(() => {});
    }
  }
  void follow();

  return {
    stats: () => relay.stats(),
    adopt: (socket) => (closed.signal.aborted ? socket.destroy() : relay.adopt(socket)),
    setHomeTime: (homeTime) => void (closed.signal.aborted || relay.update({ homeTime })),
    refresh,
    async close() {
      closed.abort();
      relay.close();
      await queue;
    },
  };
}

/** The addon's `::` is IPv6 alone. The family in which others know the relay comes first. */
function expand(bind: RunnerOptions['bind'], address: string): RunnerOptions['bind'] {
  if (bind[0] !== '::') return bind;
  return isIPv6(address) ? ['::', '0.0.0.0'] : ['0.0.0.0', '::'];
}

function configOf({ key, assignment, certificates, ...options }: RunnerOptions): RelayConfig {
  const { site, network, secret, permittedPeers } = assignment;
  const bind = expand(options.bind, site.address);
  const { ports, tls } = site;
  const listen = bind.flatMap((host) => [
    { transport: 'udp' as const, host, port: ports.turn },
    { transport: 'tcp' as const, host, port: ports.turn },
    ...(tls ? [{ transport: 'tls' as const, host, port: options.tlsPort ?? tls.port }] : []),
  ]);
  const addresses = [{ bind: bind[0], advertise: site.address }];
  return {
    id: idOf(key.publicKey),
    privateKey: key.privateKey,
    network,
    linkListen: [{ host: bind[0], port: ports.link }],
    // A browser's probe ends at the access relay, in an exit role without ports, from which nothing can leave.
    ...(site.roles.includes('access') && {
      access: { listen, secrets: [secret].flat(), ...(tls && { certificate: certificates?.current }) },
      exit: { addresses: [{ bind: bind[0], advertise: isIPv6(bind[0]) ? NOWHERE.v6 : NOWHERE.v4 }] },
    }),
    ...(site.roles.includes('exit') && { exit: { addresses, ports: ports.media, permittedPeers } }),
    limits: { allocationsPerCredential: RELAY_LIMITS.allocationsPerCredential },
  };
}

function start(config: RelayConfig): Relay {
  try {
    return startRelay(config);
  } catch (error) {
    if (!(error instanceof RelayError) || error.code === 'relay_unavailable') throw error;
    const remedy =
      error.code === 'relay_listen'
        ? 'Stop the program that has the port, or choose other ports or another address to bind.'
        : "Correct the relay's settings.";
    throw new OperatorError(`The relay cannot start: ${error.message.replace(/\.$/, '')}. ${remedy}`);
  }
}
