/** A server behind NAT that forwards TCP 443 and nothing else, set up with the commands of `docs/hosting.md`. */
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createAuthority, issueCertificate } from '../../server/domain/authority.ts';
import type { DeviceCredentials } from '../../shared/api.ts';
import { moveIn, pathOf } from '../location/browser.ts';
import { type Host, Region } from '../location/lab.ts';
import { expectToHear } from '../speech/hearing.ts';
import { VOICES } from '../speech/voices.ts';
import { expect, type Invitation, requireProgram, sotto, test, type Workspace } from '../support/index.ts';

const NAME = 'minitrue.test';
const NAMES = [NAME, `sip.${NAME}`, `turn.${NAME}`];
/** Only the router knows what to do with it. */
const OUTER = '198.51.100.7';

/** `ip netns exec` puts this file in the place of `/etc/hosts`. */
async function teachNames(workspace: Workspace, { name }: Host): Promise<void> {
  const folder = join('/etc/netns', name);
  await mkdir(folder, { recursive: true });
  workspace.defer(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'hosts'), `127.0.0.1 localhost\n${OUTER} ${NAMES.join(' ')}\n`);
}

test('behind NAT with TCP 443 alone, browsers talk through a renewal and a phone registers', async ({
  workspace,
}) => {
  const [nft, baresip] = [requireProgram('nft', 'nftables'), requireProgram('baresip', 'baresip-core')];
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
    (await moveIn(workspace, outside, await run<Invitation>('user', 'add', user), VOICES[voice])).person;
  const [smith, julia] = await Promise.all([arrive('smith', 'caller'), arrive('julia', 'callee')]);

  await test.step('the call is relayed over TLS, and outlasts a new certificate', async () => {
    await smith.call(julia);
    await renew();
    await expect.poll(() => daemon.output).toContain('The certificate is renewed');
    await expectToHear(julia.page, { other: VOICES.caller, own: VOICES.callee });
    for (const { page } of [smith, julia]) {
      const url = `turns:turn.${NAME}:443?transport=tcp`;
      expect((await pathOf(page)).local).toMatchObject({ relayProtocol: 'tls', url, address: OUTER });
    }
    await smith.hangUp(julia);
  });

  await test.step('baresip registers over TLS', async () => {
    const { username, password } = await run<DeviceCredentials>('device', 'add', 'smith');
    const outbound = `outbound="sip:${OUTER}:443;transport=tls"`;
    await writeFile(
      join(files, 'accounts'),
      `<sip:${username}@${NAME};transport=tls>;auth_pass=${password};${outbound}\n`,
    );
    await writeFile(
      join(files, 'config'),
      `module_path /usr/lib/baresip/modules\nmodule_app account.so\nsip_cafile ${ca}\n`,
    );
    const phone = outside.spawn(baresip, '-f', files);
    await phone.ready(() => phone.output.includes('200 OK'));
  });
});
