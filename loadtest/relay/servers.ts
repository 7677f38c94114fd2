/** The two sides of the comparison, on loopback: three relays in a row, and coturn. */
import { fork, spawn, spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Defer, type Endpoint, generateRelayKey, type RelayConfig } from '../../server/app/index.ts';
import { LOOPBACK } from '../generator/host.ts';
import { cpuMsOf, freePort } from '../generator/programs.ts';
import type { Order, Report } from './relay-process.ts';
import type { Role } from './result.ts';

const PATIENCE_MS = 20_000;

export interface Server {
  turn: Endpoint;
  /** The microseconds that each of its processes has used so far. */
  cpu(): Promise<number[]>;
}

async function startProcess(id: Role, roles: () => Partial<RelayConfig>, defer: Defer) {
  const child = fork(new URL('relay-process.js', import.meta.url), { execArgv: [] });
  defer(() => child.kill());
  async function ask(order: Order) {
    child.send(order);
    const [report] = (await once(child, 'message', { signal: AbortSignal.timeout(PATIENCE_MS) })) as [Report];
    if ('error' in report) throw new Error(report.error);
    return report;
  }
  const { privateKey, publicKey } = generateRelayKey();
  const start = () =>
    ask({ start: { id, privateKey, linkListen: [{ host: LOOPBACK, port: 0 }], ...roles() } });
  // The exit's ports are drawn at random, and one may be taken.
  const { listening } = await start().catch(start).catch(start);
  return { ask, listening, node: { id, publicKey, address: listening.link[0] } };
}

/** Its processes are in the order of `ROLES`. */
export async function startRelays(secret: string, allocations: number, defer: Defer): Promise<Server> {
  const exit = (first = randomInt(11_000, 16_000)) => ({
    exit: {
      addresses: [{ bind: LOOPBACK }],
      ports: { first, last: first + allocations - 1 },
      permittedPeers: [LOOPBACK],
    },
  });
  const relays = await Promise.all([
    startProcess(
      'access',
      () => ({ access: { listen: [{ transport: 'udp', host: LOOPBACK, port: 0 }], secrets: [secret] } }),
      defer,
    ),
    startProcess('middle', () => ({}), defer),
    startProcess('exit', exit, defer),
  ]);
  const links = ['access', 'exit'].map((end) => ({ between: [end, 'middle'] as [string, string], cost: 1 }));
  await Promise.all(
    relays.map(({ ask }) => ask({ network: { relays: relays.map(({ node }) => node), links } })),
  );
  const [access] = relays;
  const signal = AbortSignal.timeout(PATIENCE_MS);
  while (!(await access.ask({ read: true })).reaches.includes('exit')) await sleep(20, undefined, { signal });
  return {
    turn: access.listening.turn[0] as Endpoint,
    cpu: () => Promise.all(relays.map(async ({ ask }) => (await ask({ read: true })).cpu)),
  };
}

/** Why coturn cannot be measured here, if it cannot. */
export function coturnObstacle(): string | undefined {
  if (spawnSync('turnserver', ['--version']).error)
    return 'turnserver is not installed (apt-get install coturn)';
  if (!existsSync('/proc/self/schedstat')) return "reading another program's CPU time needs Linux";
  return undefined;
}

/** With one relay thread, like Sotto's relay, and no log. */
export async function startCoturn(secret: string, defer: Defer): Promise<Server> {
  const port = await freePort('udp');
  const folder = mkdtempSync(join(tmpdir(), 'sotto-coturn-'));
  defer(() => rmSync(folder, { recursive: true, force: true }));
  const flags = [
    ...[`listening-ip=${LOOPBACK}`, `relay-ip=${LOOPBACK}`, `listening-port=${port}`, 'allow-loopback-peers'],
    ...['no-tcp', 'no-tls', 'no-dtls', 'no-cli', 'no-rfc5780', 'relay-threads=1', 'log-file=stdout'],
    ...['use-auth-secret', `static-auth-secret=${secret}`, 'realm=turn'],
    ...[`pidfile=${join(folder, 'pid')}`, `db=${join(folder, 'db')}`],
  ];
  const child = spawn('turnserver', ['-n', ...flags.map((flag) => `--${flag}`)], { stdio: 'ignore' });
  const exited = once(child, 'exit');
  defer(() => child.kill('SIGKILL') && exited);
  return { turn: { host: LOOPBACK, port }, cpu: async () => [1000 * (await cpuMsOf(child.pid as number))] };
}
