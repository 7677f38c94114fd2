import { Resolver } from 'node:dns/promises';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createAuthority, issueCertificate } from '../../server/base/certificates/authority.ts';
import { runKamailio } from '../privacy/kamailio.ts';
import { Daemon, type Domain, requireProgram, type Workspace } from '../support/index.ts';

const NAME = 'airstrip.test';

/** Kamailio as a SIP domain of its own, and dnsmasq with its SRV records. The first of them leads nowhere. */
export async function startOrdinaryDomain(workspace: Workspace, sotto: Domain) {
  const [folder, base] = [await workspace.folder(), await workspace.portBase()];
  const ports = { dead: base, tls: base + 1, tcp: base + 2, dns: base + 3 };
  const authority = await createAuthority(NAME);
  const caFile = join(folder, 'ca.crt');
  await writeFile(caFile, authority.cert);

  const config = [
    await readFile(new URL('ordinary.cfg', import.meta.url), 'utf8'),
    `route[AWAY] { $du = "sip:127.0.0.1:${sotto.ports.sips};transport=tls"; }`,
    `listen=tcp:127.0.0.1:${ports.tcp}`,
  ];
  // It names the domain and not the server, as RFC 5922 has it.
  const certificate = await issueCertificate(authority, [NAME]);
  const { messages } = await runKamailio(workspace, config, ports.tls, certificate);

  const dnsmasq = new Daemon(requireProgram('dnsmasq', 'dnsmasq-base'), [
    ...['--no-daemon', '--conf-file=/dev/null', '--no-resolv', '--no-hosts', '--local=/#/'],
    ...['--bind-interfaces', '--listen-address=127.0.0.1', `--port=${ports.dns}`],
    `--srv-host=_sips._tcp.${NAME},sip.${NAME},${ports.dead},10`,
    `--srv-host=_sips._tcp.${NAME},sip.${NAME},${ports.tls},20`,
    `--host-record=sip.${NAME},127.0.0.1`,
  ]);
  workspace.defer(() => dnsmasq.stop());
  const resolver = new Resolver({ timeout: 200, tries: 1 });
  resolver.setServers([`127.0.0.1:${ports.dns}`]);
  await dnsmasq.ready(() => resolver.resolve4(`sip.${NAME}`));
  return { name: NAME, ports, caFile, messages };
}
