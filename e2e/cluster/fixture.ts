/** Two nodes, their stores, a standalone relay and HAProxy, on addresses of their own, set up as `docs/cluster.md` says. */
import { appendFile, cp, readFile, rm, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { issueCertificate } from '../../server/base/certificates/authority.ts';
import { MISSING_SERVERS, type Server, startPostgres, startRedis } from '../../server/testing/servers.ts';
import {
  Daemon,
  Domain,
  requirePeer,
  requireProgram,
  sottoDaemon,
  type Workspace,
} from '../support/index.ts';

const NAMES = ['home', 'east'] as const;
export type NodeName = (typeof NAMES)[number];

const ADDRESSES = { home: '127.0.0.11', east: '127.0.0.12', relay: '127.0.0.13' };
/** The balancer's, and the source of all that it sends. */
const FRONT = '127.0.0.1';

export interface Fixture {
  domain: Domain;
  nodes: Record<NodeName, { daemon: Daemon; url: string; start(): Promise<void>; health(): Promise<string> }>;
  stores: Record<'postgres' | 'redis', Server>;
  /** Lets the balancer give new tabs to one node alone, or to both. */
  steer(to?: NodeName): Promise<void>;
  /** A command of HAProxy's runtime API. */
  balancer(command: string): Promise<string>;
  /** All that the nodes and the balancer have printed. */
  output(): string;
}

export async function setUp(workspace: Workspace): Promise<Fixture> {
  const haproxy = requireProgram('haproxy');
  requirePeer(!MISSING_SERVERS, MISSING_SERVERS ?? '');
  const [postgres, redis, domain] = await Promise.all([
    startPostgres(),
    startRedis(),
    Domain.init(workspace, 'minitrue.test'),
  ]);
  workspace.defer(() => Promise.all([postgres.close(), redis.close()]));
  const { ports, data } = domain;
  const daemons: Daemon[] = [];
  const own = (daemon: Daemon) => {
    daemons.push(daemon);
    workspace.defer(() => daemon.stop());
    return daemon;
  };

  await domain.configureRelay('embedded = false');
  await appendFile(
    join(data, 'sotto.toml'),
    `[public]\nhost = "${FRONT}"\nport = ${ports.https}\nbind = "${ADDRESSES.home}"\n` +
      `[proxy]\ntrusted = ["${FRONT}"]\n` +
      `[cluster]\npostgres = "${postgres.url}"\nredis = "${redis.url}"\naddress = "${ADDRESSES.home}"\n`,
  );
  await domain.run('cluster', 'move');
  await rm(join(data, 'sotto.db.moved'));

  async function startNode(name: NodeName, index: number) {
    const folder = await workspace.folder();
    await cp(data, folder, { recursive: true });
    // This one is on 127.0.0.1, which the nodes share here.
    const http = ports.http + 10 + index;
    const env = {
      SOTTO_PUBLIC_BIND: ADDRESSES[name],
      SOTTO_CLUSTER_ADDRESS: ADDRESSES[name],
      SOTTO_PORTS_HTTP: String(http),
    };
    const url = `http://127.0.0.1:${http}`;
    const health = async () => (await (await fetch(`${url}/healthz`)).text()).trim();
    async function run() {
      const daemon = own(sottoDaemon(['serve', '--data', folder], env));
      await daemon.ready(async () => (await health()) === 'ok');
      return daemon;
    }
    const node = {
      daemon: await run(),
      url,
      health,
      async start() {
        node.daemon = await run();
      },
    };
    return node;
  }
  const place = ['--address', ADDRESSES.relay, '--port-base', String(ports.http)];
  const [home, east, { token }, balancerFile] = await Promise.all([
    startNode('home', 0),
    startNode('east', 1),
    domain.run<{ token: string }>('relay', 'add', 'out', '--roles', 'access,exit', ...place),
    writeBalancer(domain),
  ]);
  const balancer = own(new Daemon(haproxy, ['-db', '-f', balancerFile]));
  await balancer.ready(() => tell(domain, 'show info'));
  const relay = own(
    sottoDaemon(['relay', '--data', await workspace.folder(), '--join', token], {
      NODE_EXTRA_CA_CERTS: domain.caFile,
    }),
  );
  await relay.ready(() => relay.stdout);

  return {
    domain,
    nodes: { home, east },
    stores: { postgres, redis },
    async steer(to) {
      for (const name of NAMES)
        await tell(domain, `set server nodes/${name} state ${!to || name === to ? 'ready' : 'drain'}`);
    },
    balancer: (command) => tell(domain, command),
    output: () => daemons.flatMap((daemon) => (daemon === relay ? [] : daemon.output)).join(''),
  };
}

const controlOf = ({ data }: Domain) => join(data, 'haproxy.socket');

const tell = (domain: Domain, command: string) => text(connect(controlOf(domain)).end(`${command}\n`));

async function writeBalancer(domain: Domain): Promise<string> {
  const { data, ports, caFile } = domain;
  const authority = {
    cert: await readFile(caFile, 'utf8'),
    key: await readFile(join(data, 'ca.key'), 'utf8'),
  };
  const { cert, key } = await issueCertificate(authority, [FRONT], 'ecdsa');
  await writeFile(join(data, 'front.pem'), cert + key);

  const page = await readFile(new URL('../../docs/cluster.md', import.meta.url), 'utf8');
  const settings = (/```haproxy\n(.*?)```/s.exec(page)?.[1] ?? '')
    .replace('/etc/haproxy/example.org.pem', join(data, 'front.pem'))
    .replace('/etc/ssl/certs/ca-certificates.crt', caFile)
    .replace('example.org', domain.name)
    .replaceAll('bind :', `bind ${FRONT}:`)
    .replaceAll('10.0.0.11', ADDRESSES.home)
    .replaceAll('10.0.0.12', ADDRESSES.east)
    .replace(/:8?443\b/g, `:${ports.https}`)
    .replaceAll(':5061', `:${ports.sips}`);
  const file = join(data, 'haproxy.cfg');
  await writeFile(
    file,
    `global\n    maxconn 200\n    stats socket ${controlOf(domain)} level admin\n${settings}`,
  );
  return file;
}
