/** coturn's client against an access relay, a middle relay and an exit. */
import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { selfSigned } from '../../sip/edge/testing/certificates.ts';
import * as kit from './testing/relays.ts';

const { HOST, SECRET } = kit;
const missing = spawnSync('turnutils_uclient').error !== undefined && process.env.CI !== 'true';
const certificate = selfSigned('relay.test');
const listen = (['udp', 'tcp', 'tls'] as const).map((transport) => ({ transport, host: HOST, port: 0 }));

describe.skipIf(kit.unbuilt)('turnutils_uclient', () => {
  test('gets every packet back, over UDP, TCP and TLS', async (context) => {
    context.skip(missing, 'it is not installed (apt-get install coturn)');
    const access = kit.start('access', { access: { listen, secrets: [SECRET], certificate } });
    const [middle, exit] = [kit.start('middle'), kit.startWithPorts('exit', 24, [HOST])];
    await kit.join(
      [access, middle, exit],
      [
        [access, middle],
        [middle, exit],
      ],
    );
    const echo = await kit.udpSocket();
    echo.on('message', (packet, from) => echo.send(packet, from.port, from.address));

    const run = async (transport: 'udp' | 'tcp' | 'tls', mode: string[]) => {
      const [, grant] = kit.login('exit', { outside: true }).username.split(':');
      const { stdout } = await promisify(execFile)(
        'turnutils_uclient',
        [
          ...{ udp: [], tcp: ['-t'], tls: ['-t', '-S'] }[transport],
          ...mode,
          // 201 bytes need padding on a stream. The client puts an expiry before the grant, and signs.
          ...['-c', '-n', '20', '-l', '201', '-W', SECRET, '-u', grant],
          ...[
            '-L',
            HOST,
            '-e',
            HOST,
            '-r',
            `${echo.at.port}`,
            '-p',
            `${kit.listener(access, transport).port}`,
            HOST,
          ],
        ],
        { timeout: 25_000 },
      );
      return /.*tot_send_msgs=(\d+), tot_recv_msgs=(\d+)/s.exec(stdout)?.slice(1).join('/') ?? stdout;
    };
    const overChannelsAndIndications = listen.flatMap(({ transport }) => [
      run(transport, []),
      run(transport, ['-s']),
    ]);
    expect(await Promise.all(overChannelsAndIndications)).toEqual(Array(6).fill('20/20'));
  });
});
