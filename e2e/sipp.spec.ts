/** SIPp, which shares no code with Sotto, as a plain SIP phone at both ends of a call. */
import { type NextHop, SippPhone, type SippRun } from './sipp/sipp.ts';
import { startTunnel } from './sipp/stunnel.ts';
import { Domain, expect, sharedWorkspace, test, type Workspace } from './support/index.ts';

const shared = sharedWorkspace();
let domain: Domain;

test.beforeAll(async () => {
  domain = await Domain.start(shared, 'minitrue.org');
});

type Transport = 'udp' | 'tcp' | 'tls';

async function phoneOf(workspace: Workspace, user: string, transport: Transport, password?: string) {
  const hop: NextHop =
    transport === 'tls' ? await startTunnel(workspace, domain) : { transport, port: domain.ports.sip };
  await domain.addUser(user);
  const device = await domain.addDevice(user);
  return new SippPhone(workspace, { ...device, password: password ?? device.password }, hop);
}

/** The status codes and methods received. Whether 100 Trying is sent is a matter of timing. */
const flowOf = (run: SippRun) =>
  run
    .received()
    .map((message) => message.match(/^(?:SIP\/2\.0 )?(\w+)/)?.[1])
    .filter((kind) => kind !== '100');

const algorithmsOffered = (run: SippRun) =>
  Array.from(
    run
      .received()
      .join()
      .matchAll(/-Authenticate: .*algorithm=([\w-]+)/gi),
    ([, name]) => name,
  );

const CALLS: [Transport, Transport][] = [
  ['udp', 'udp'],
  ['tcp', 'tcp'],
  ['tls', 'tls'],
  ['tls', 'udp'],
];

for (const [from, to] of CALLS) {
  test(`SIPp registers over ${to}, and is called over ${from}`, async ({ workspace }) => {
    const julia = await phoneOf(workspace, `julia.${from}.${to}`, to);
    const smith = await phoneOf(workspace, `smith.${from}.${to}`, from);

    const callee = await julia.registerAndAnswer();
    await expect.poll(() => flowOf(callee)).toEqual(['401', '200']);
    const caller = await smith.callAndHangUp(`julia.${from}.${to}`);

    for (const run of [caller, callee]) {
      const { passed, report } = await run.result;
      expect(passed, report).toBe(true);
      // SIPp answers the first challenge only, and knows no SHA-256.
      expect(algorithmsOffered(run)).toEqual(['MD5', 'SHA-256']);
    }
    expect(flowOf(caller)).toEqual(['407', '180', '200', '200']);
    expect(flowOf(callee)).toEqual(['401', '200', 'INVITE', 'ACK', 'BYE']);
    expect(callee.received().join()).toContain('s=offer');
    expect(caller.received().join()).toContain('s=answer');
  });
}

test('SIPp with a wrong password can neither register nor call', async ({ workspace }) => {
  const phone = await phoneOf(workspace, 'parsons', 'udp', 'doubleplusungood');
  const [registration, call] = [await phone.registerAndAnswer(), await phone.callAndHangUp('parsons')];
  await Promise.all([registration.result, call.result]);

  expect(flowOf(registration)).toEqual(['401', '403']);
  expect(flowOf(call).slice(0, 2)).toEqual(['407', '403']);
});
