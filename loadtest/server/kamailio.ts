/** Sotto against Kamailio on the same plain calls: as a bare proxy, and doing the same work. */
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { createAuthority, HASHES, issueCertificate } from '../../server/app/index.ts';
import { digestSecret } from '../../shared/sip/digest.ts';
import type { Registrar } from '../generator/home.ts';
import { LOOPBACK, type Meter, startHost, together } from '../generator/host.ts';
import { cpuMsOf, freePort, launch, makeFolder } from '../generator/programs.ts';
import type { TestSetup } from '../generator/setup.ts';
import { registerCallees, Traffic } from '../generator/traffic.ts';
import { atMost, judge, type ScenarioOptions } from '../scenario.ts';
import { ACCOUNTS, DOMAINS, onOwnDomains } from './fixture.ts';
import { bareProxy, fullProxy, type KamailioDomain, tlsProfiles } from './kamailio-config.ts';
import type { ServerResult } from './result.ts';
import { compareInTurns, type Server, STEADY } from './turns.ts';

const LOADS = [STEADY, { calls: 500, pace: { queue: 20 } }];
/** Under TLS, Kamailio would spend two thirds of its time in its default one. */
const ALLOCATOR = ['-x', 'tlsf', '-X', 'tlsf'];
const START_MS = 2000;

const devicesOf = (realm: string, password: string) =>
  Array.from({ length: ACCOUNTS }, (_, index) => ({ username: `user${index}`, password, realm }));

/** Gives nothing if it exits, as it does for want of a module. */
async function startKamailio(
  setup: TestSetup,
  program: string,
  folder: string,
  files: Record<string, string>,
): Promise<Meter | undefined> {
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text);
  const options = [
    '-DD',
    '-m',
    512,
    ...ALLOCATOR,
    '-f',
    join(folder, 'kamailio.cfg'),
    '-Y',
    folder,
    '-w',
    folder,
  ];
  const { pid, exited } = launch(setup, program, options, folder);
  const failed = !pid || (await Promise.race([exited.then(() => true), sleep(START_MS)]));
  return failed ? undefined : { cpuMs: () => cpuMsOf(pid) };
}

export async function compareWithBareKamailio(
  setup: TestSetup,
  program: string,
  options: ScenarioOptions,
): Promise<Partial<ServerResult>> {
  const [[domain], folder, port, password] = [
    DOMAINS,
    await makeFolder(setup),
    await freePort('udp'),
    randomUUID(),
  ];
  const meter = await startKamailio(setup, program, folder, { 'kamailio.cfg': bareProxy(port, password) });
  if (!meter) return { skipped: ['Kamailio does not start as a bare proxy. Install its standard modules.'] };
  const overUdp = async (home: Registrar, meter: Meter): Promise<Server> => ({
    traffic: await Traffic.open(setup, { home, transport: 'udp' }),
    meter,
    mode: 'plain',
  });
  const host = await startHost(setup);
  const ours = await overUdp(await host.start({ name: domain, accounts: ACCOUNTS }), host);
  const theirs = await overUdp(
    { domain, host: LOOPBACK, ports: { udp: port }, devices: devicesOf(domain, password) },
    meter,
  );

  const result = await compareInTurns(setup, 'Kamailio as a bare UDP proxy', [ours, theirs], LOADS, options);
  const goals = result.comparisons.map(({ name, cpuRatio }) =>
    atMost(2, `CPU per call against ${name}`, cpuRatio, 'drachtio-server with a bare application: 3 to 5'),
  );
  return { ...result, goals };
}

/** The columns of Kamailio's `subscriber` table that Digest reads. */
function writeUsers(file: string, devices: Registrar['devices']): void {
  const db = new Sqlite(file);
  db.exec('create table subscriber (username varchar(64) primary key, ha1 varchar(128))');
  const insert = db.prepare('insert into subscriber values (?, ?)');
  db.transaction(() => {
    for (const { username, realm, password } of devices)
      insert.run(username, digestSecret(HASHES.MD5, username, realm, password));
  })();
  db.close();
}

async function startTwoDomains(setup: TestSetup, program: string): Promise<Server | undefined> {
  const authority = await createAuthority('kamailio.test');
  const { key, cert } = await issueCertificate(authority, [LOOPBACK]);
  const place = async (name: string, mask: string): Promise<KamailioDomain> => ({
    name,
    mask,
    ports: { wss: await freePort('tcp'), tls: await freePort('tcp') },
  });
  async function start(own: KamailioDomain, peer: KamailioDomain) {
    const [folder, devices] = [await makeFolder(setup), devicesOf(own.name, randomUUID())];
    writeUsers(join(folder, 'users.db'), devices);
    const meter = await startKamailio(setup, program, folder, {
      'kamailio.cfg': fullProxy(folder, own, peer),
      'tls.cfg': tlsProfiles(folder, own),
      'key.pem': key,
      'cert.pem': cert,
      'ca.pem': authority.cert,
    });
    const home = { domain: own.name, host: LOOPBACK, ports: own.ports, ca: authority.cert, devices };
    return meter && { meter, way: { home, transport: 'wss' as const } };
  }

  const [first, second] = [await place(DOMAINS[0], '127.0.0.8'), await place(DOMAINS[1], '127.0.0.9')];
  const [from, to] = await Promise.all([start(first, second), start(second, first)]);
  if (!from || !to) return undefined;
  const traffic = await Traffic.open(setup, from.way, await registerCallees(setup, to.way));
  return { traffic, meter: together([from.meter, to.meter]), mode: 'plain' };
}

export async function compareWithFullKamailio(
  setup: TestSetup,
  program: string,
  options: ScenarioOptions,
): Promise<Partial<ServerResult>> {
  const theirs = await startTwoDomains(setup, program);
  if (!theirs) {
    return {
      skipped: ["Kamailio does not start with Sotto's work. Install its TLS, WebSocket and SQLite modules."],
    };
  }
  const ours: Server = { ...(await onOwnDomains(setup)), mode: 'plain' };
  const result = await compareInTurns(setup, 'Kamailio doing the same work', [ours, theirs], LOADS, options);
  const goals = result.comparisons.map(({ name, cpuRatio }) =>
    judge(`CPU per call against ${name}`, cpuRatio, 'under', 1, ''),
  );
  return { ...result, goals };
}
