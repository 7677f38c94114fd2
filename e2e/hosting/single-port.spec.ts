/** A server behind NAT that forwards TCP 443 and nothing else, set up with the commands of `docs/hosting.md`. */
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createAuthority, issueCertificate } from '../../server/base/certificates/authority.ts';
import type { DeviceCredentials } from '../../shared/api/home.ts';
import { launchBrowserOn, pathOf } from '../location/browser.ts';
import { type Host, Region } from '../location/lab.ts';
import { expectToHear } from '../speech/hearing.ts';
import { VOICES } from '../speech/voices.ts';
import { expect, type Invitation, requireProgram, sotto, test, type Workspace } from '../support/index.ts';

const NAME = 'minitrue.test';
const NAMES = [NAME, `sip.${NAME}`, `turn.${NAME}`];
/** Only the router knows what to do with it. */
const OUTER = '198.51.100.7';
const TUNNEL = '127.0.0.1:5070';
const REGISTER = fileURLToPath(new URL('../sipp/register.xml', import.meta.url));

/** `ip netns exec` puts these files in the place of those in `/etc`. */
async function teachNames(workspace: Workspace, { name }: Host): Promise<void> {
  const folder = join('/etc/netns', name);
  await mkdir(folder, { recursive: true });
  workspace.defer(() => rm(folder, { recursive: true }));
  // For TURN, Chromium asks for the name with a final dot.
  const names = NAMES.flatMap((each) => [each, `${each}.`]);
  await writeFile(join(folder, 'hosts'), `127.0.0.1 localhost\n${OUTER} ${names.join(' ')}\n`);
  await writeFile(join(folder, 'resolv.conf'), 'nameserver 127.0.0.1\n');
}

test('behind NAT with TCP 443 alone, browsers talk through a renewal and a phone registers', {
  tag: '@long',
}, async ({ workspace }) => {
  const nft = requireProgram('nft', 'nftables');
  const [sipp, stunnel] = [requireProgram('sipp', 'sip-tester'), requireProgram('stunnel4')];
  const region = new Region(workspace);
  const [server, outside] = [region.host(), region.host()];
  const forward = `ip daddr ${OUTER} tcp dport 443 dnat to ${server.address}:8443`;
  region.run(nft, `table ip nat { chain in { type nat hook prerouting priority -100; ${forward}; }; }`);
  server.block('iifname eth0 meta l4proto != tcp', 'iifname eth0 tcp dport != 8443');
  await Promise.all([server, outside].map((host) => teachNames(workspace, host)));

  const [data, files, authority] = [
    await workspace.folder(),
    await workspace.folder(),
    await createAuthority(NAME),
  ];
  const [ca, cert, key] = [join(files, 'ca.pem'), join(files, 'cert.pem'), join(files, 'key.pem')];
  async function renew(): Promise<void> {
    const issued = await issueCertificate(authority, NAMES, 'ecdsa');
    await Promise.all([
      writeFile(ca, authority.cert),
      writeFile(cert, issued.cert),
      writeFile(key, issued.key),
    ]);
  }
  await renew();

  const run = <T>(...args: string[]) => sotto<T>(...args, '--data', data);
  const hosting = ['--public', '--single-port', '--outer-port', '443', '--port-base', '8442'];
  await run('init', '--domain', NAME, ...hosting, '--cert', cert, '--key', key);
  const { daemon, ready } = await server.sotto('serve', '--data', data);
  expect(ready).toEqual({ domain: NAME, url: `https://${NAME}` });

  const arrive = async (user: string, voice: keyof typeof VOICES) =>
    launchBrowserOn(workspace, outside, await run<Invitation>('user', 'add', user), VOICES[voice]);
  const [{ person: smith, frames }, { person: julia }] = await Promise.all([
    arrive('smith', 'caller'),
    arrive('julia', 'callee'),
  ]);

  await test.step('the call is relayed over TLS, and outlasts a new certificate', async () => {
    await smith.call(julia);
    await renew();
    await expect.poll(() => daemon.output).toContain('The certificate is renewed');
    await expectToHear(julia.page, { other: VOICES.caller, own: VOICES.callee });
    for (const { page } of [smith, julia]) {
      const url = `turns:turn.${NAME}:443?transport=tcp`;
      expect((await pathOf(page)).local).toMatchObject({ relayProtocol: 'tls', url });
    }
    expect(frames.join()).toContain(`c=IN IP4 ${OUTER}`);
    await smith.hangUp(julia);
  });

  await test.step('SIPp registers over TLS, which stunnel makes for it', async () => {
    await run('user', 'add', 'desk');
    const { username, password } = await run<DeviceCredentials>('device', 'add', 'desk');
    const [settings, trace] = [join(files, 'stunnel.conf'), join(files, 'messages.log')];
    const peer = `connect = ${OUTER}:443\nsni = sip.${NAME}\ncheckHost = sip.${NAME}\nverifyChain = yes\nCAfile = ${ca}`;
    await writeFile(
      settings,
      `foreground = yes\nsyslog = no\ndebug = info\n[sip]\nclient = yes\naccept = ${TUNNEL}\n${peer}`,
    );
    const tunnel = outside.spawn(stunnel, settings);
    await tunnel.ready(() => tunnel.output.includes('bound to'));
    const phone = outside.spawn(
      ...[sipp, TUNNEL, '-t', 't1', '-i', '127.0.0.1', '-sf', REGISTER, '-m', '1', '-nostdin'],
      ...['-key', 'user', username, '-key', 'domain', NAME, '-au', username, '-ap', password],
      ...['-trace_msg', '-message_file', trace],
    );
    await phone.ready(async () => (await readFile(trace, 'utf8')).includes('SIP/2.0 200'));
    expect(await readFile(trace, 'utf8')).toContain(`received=${outside.address}`);
    await phone.kill();
  });
});
