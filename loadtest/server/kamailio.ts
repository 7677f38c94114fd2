/** Sotto's edge and application against Kamailio's stateful proxy, on the same authenticated calls. */
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { drive, failureNotes, type Pace, type Run, warmUp } from '../generator/drive.ts';
import { LoadTestError } from '../generator/errors.ts';
import type { Registrar } from '../generator/home.ts';
import { LOOPBACK, type Meter, startHost } from '../generator/host.ts';
import { cpuMsOf, freeUdpPort, launch, makeFolder } from '../generator/programs.ts';
import type { TestSetup } from '../generator/setup.ts';
import { Traffic } from '../generator/traffic.ts';
import { atMost, type ScenarioOptions } from '../scenario.ts';
import { estimate, interleave, ratio } from '../statistics.ts';
import type { ProxyComparison } from './result.ts';

const DOMAIN = 'minitrue.test';
const ACCOUNTS = 1000;
const ROUNDS = 8;
const STEADY = { calls: 250, pace: { rate: 200 } };
const SATURATED = { calls: 800, pace: { queue: 20 } };
const START_MS = 2000;

/** One worker, so that 180 and 200 keep their order. All users share a password, so it looks none up. */
const configuration = (port: number, password: string) => `#!KAMAILIO
debug=-1
children=1
listen=udp:${LOOPBACK}:${port}
disable_tcp=yes
auto_aliases=no
dns=no
rev_dns=no
${['tm', 'sl', 'rr', 'pv', 'maxfwd', 'textops', 'siputils', 'sanity', 'usrloc', 'registrar', 'auth']
  .map((name) => `loadmodule "${name}.so"`)
  .join('\n')}
modparam("auth", "nonce_count", 1)
modparam("auth", "qop", "auth")

request_route {
  if (!mf_process_maxfwd_header("70") || !sanity_check()) exit;
  if (has_totag()) {
    if (loose_route()) t_relay();
    exit;
  }
  if (!pv_auth_check("$fd", "${password}", "0", "1")) {
    auth_challenge("$fd", "1");
    exit;
  }
  consume_credentials();
  if (is_method("REGISTER")) {
    save("location");
    exit;
  }
  record_route();
  if (lookup("location")) t_relay();
  else sl_send_reply("480", "Temporarily Unavailable");
}
`;

async function startKamailio(setup: TestSetup, program: string): Promise<{ home: Registrar; meter: Meter }> {
  const [folder, port, password] = [await makeFolder(setup), await freeUdpPort(), randomUUID()];
  const file = join(folder, 'kamailio.cfg');
  await writeFile(file, configuration(port, password));
  const { pid, exited } = launch(
    setup,
    program,
    ['-DD', '-m', 512, '-f', file, '-Y', folder, '-w', folder],
    folder,
  );
  if (!pid || (await Promise.race([exited.then(() => true), sleep(START_MS)]))) {
    throw new LoadTestError('server_failed', `${program} does not start. Install its standard modules.`);
  }
  const devices = Array.from({ length: ACCOUNTS }, (_, index) => ({
    username: `user${index}`,
    password,
    realm: DOMAIN,
  }));
  return {
    home: { domain: DOMAIN, host: LOOPBACK, ports: { udp: port }, devices },
    meter: { cpuMs: () => cpuMsOf(pid) },
  };
}

export async function compareWithKamailio(setup: TestSetup, program: string, { progress }: ScenarioOptions) {
  progress('Starting Kamailio');
  const host = await startHost(setup);
  const sotto = { home: await host.start({ name: DOMAIN, accounts: ACCOUNTS }), meter: host };
  const servers: { traffic: Traffic; meter: Meter; cpuMs: number }[] = [];
  for (const { home, meter } of [sotto, await startKamailio(setup, program)]) {
    const traffic = await Traffic.open(setup, { home, transport: 'udp' });
    await warmUp(setup, await traffic.calls(4000));
    servers.push({ traffic, meter, cpuMs: await meter.cpuMs() });
  }

  const runs: Run[] = [];
  async function compare({ calls, pace }: { calls: number; pace: Pace }): Promise<ProxyComparison> {
    const rounds = await interleave(servers, ROUNDS, async (server, round) => {
      progress(`Against Kamailio, round ${round + 1} of ${ROUNDS}`);
      runs.push(await drive(setup, await server.traffic.calls(calls), pace));
      // From the end of its previous round, so that timers and garbage collection in between count too.
      const before = server.cpuMs;
      server.cpuMs = await server.meter.cpuMs();
      return (server.cpuMs - before) / calls;
    });
    const [ours = [], theirs = []] = rounds.values();
    return {
      sottoCpuMsPerCall: estimate(ours),
      kamailioCpuMsPerCall: estimate(theirs),
      cpuRatio: ratio(ours, theirs),
    };
  }
  const [kamailio, kamailioSaturated] = [await compare(STEADY), await compare(SATURATED)];
  const goal = (when: string, { cpuRatio }: ProxyComparison) =>
    atMost(
      2.5,
      `CPU per call against Kamailio's stateful proxy, ${when}`,
      cpuRatio,
      'drachtio-server with a bare application: 3 to 5',
    );
  return {
    kamailio,
    kamailioSaturated,
    goals: [goal(`at ${STEADY.pace.rate} calls a second`, kamailio), goal('saturated', kamailioSaturated)],
    notes: failureNotes('Against Kamailio', runs),
  };
}
