/** Checks the generator: SIPp places the same plain calls, and the server must find them no different. */
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { DeviceCredentials } from '../../shared/api/home.ts';
import { measure, warmUp } from '../generator/drive.ts';
import type { Registrar } from '../generator/home.ts';
import { LOOPBACK, startHost } from '../generator/host.ts';
import { OFFER } from '../generator/offer.ts';
import { freePort, launch, makeFolder } from '../generator/programs.ts';
import type { TestSetup } from '../generator/setup.ts';
import { pickFrom, Traffic } from '../generator/traffic.ts';
import type { ScenarioOptions } from '../scenario.ts';
import { interleave, mean, ratio, sum } from '../statistics.ts';
import type { GeneratorCheck } from './result.ts';

const RATE = 200;

function scenario({ username, realm }: DeviceCredentials): string {
  const callee = `sip:[service]@${realm}`;
  const send = (method: string, cseq: number, branch: string, uri: string, rest: string, attributes = '') => `
<send ${attributes}><![CDATA[
${method} ${uri} SIP/2.0
Via: SIP/2.0/UDP [local_ip]:[local_port];rport;branch=z9hG4bK-[pid]-[call_number]-${branch}
Max-Forwards: 70
From: <sip:${username}@${realm}>;tag=[pid]-[call_number]
To: <${callee}>${method === 'INVITE' ? '' : '[peer_tag_param]'}
Call-ID: [call_id]
CSeq: ${cseq} ${method}
${rest}
]]></send>`;
  const empty = 'Content-Length: 0\n';
  const offer = `Contact: <sip:line@[local_ip]:[local_port]>
Content-Type: application/sdp
Content-Length: [len]

${OFFER.replaceAll('\r', '')}`;
  return `<?xml version="1.0"?>
<scenario name="call">
${send('INVITE', 1, 'a', callee, offer, 'start_rtd="1"')}
<recv response="100" optional="true"/>
<recv response="407" auth="true"/>
${send('ACK', 1, 'a', callee, empty)}
${send('INVITE', 2, 'b', callee, `[authentication]\n${offer}`)}
<recv response="100" optional="true"/>
<recv response="180"/>
<recv response="200" rrs="true" rtd="1"/>
${send('ACK', 2, 'c', '[next_url]', empty)}
${send('BYE', 3, 'd', '[next_url]', empty)}
<recv response="200"/>
</scenario>`;
}

/** Gives the delays of the calls that rang, and how many went as the scenario has it to the end. */
async function runSipp(setup: TestSetup, program: string, home: Registrar, callee: string, calls: number) {
  const [folder, device] = [await makeFolder(setup), pickFrom(home.devices)];
  await writeFile(join(folder, 'call.xml'), scenario(device));
  const args = [
    [`${LOOPBACK}:${home.ports.udp}`, '-sf', 'call.xml', '-s', callee, '-r', RATE, '-m', calls],
    ['-au', device.username, '-ap', device.password, '-timeout', '30s', '-nostdin'],
    // SIPp opens sockets for control and media too, by default on fixed ports of every interface.
    [
      '-i',
      LOOPBACK,
      '-p',
      await freePort('udp'),
      '-bind_local',
      '-ci',
      LOOPBACK,
      '-cp',
      await freePort('udp'),
    ],
    ['-mi', LOOPBACK, '-mp', await freePort('udp')],
    ['-trace_rtt', '-rtt_freq', 1, '-trace_stat', '-stf', 'stat.csv'],
  ];
  await launch(setup, program, args.flat(), folder).exited;
  const column = async (suffix: string, name: string) => {
    const file = (await readdir(folder)).find((entry) => entry.endsWith(suffix));
    const text = file ? await readFile(join(folder, file), 'utf8') : '';
    const [head = [], ...rows] = text
      .trim()
      .split('\n')
      .map((line) => line.split(';'));
    return rows.map((row) => Number(row[head.indexOf(name)]));
  };
  const succeeded = (await column('stat.csv', 'SuccessfulCall(C)')).at(-1) ?? 0;
  return { delaysMs: await column('rtt.csv', 'response_time_ms'), failed: calls - succeeded };
}

export async function checkAgainstSipp(
  setup: TestSetup,
  program: string,
  { quick, progress }: ScenarioOptions,
): Promise<GeneratorCheck> {
  const [count, calls] = quick ? [2, 50] : [6, 250];
  const host = await startHost(setup);
  const home = await host.start({ name: 'minitrue.test', accounts: 1000 });
  const traffic = await Traffic.open(setup, { home, transport: 'udp' });
  await warmUp(setup, await traffic.calls(2 * count * calls));

  const rounds = await interleave(['generator', 'SIPp'], count, async (caller, round) => {
    progress(`Against SIPp, round ${round + 1} of ${count}: ${caller}`);
    if (caller === 'generator') {
      const run = await measure(setup, host, await traffic.calls(calls), { rate: RATE });
      return { ...run, failed: run.failures.length };
    }
    const before = await host.cpuMs();
    const run = await runSipp(setup, program, home, pickFrom(traffic.callees.users), calls);
    return { ...run, cpuMsPerCall: ((await host.cpuMs()) - before) / calls };
  });
  const [ours = [], theirs = []] = rounds.values();
  const cpuOf = (runs: typeof ours) => runs.map((run) => run.cpuMsPerCall);
  const totalOf = (runs: typeof ours) => ({
    calls: count * calls,
    failed: sum(runs.map((run) => run.failed)),
    meanMs: mean(runs.flatMap((run) => run.delaysMs)),
    cpuMsPerCall: mean(cpuOf(runs)),
  });
  return { generator: totalOf(ours), sipp: totalOf(theirs), cpuRatio: ratio(cpuOf(ours), cpuOf(theirs)) };
}
