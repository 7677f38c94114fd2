import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { connect } from 'node:tls';
import {
  type Certified,
  createAuthority,
  issueCertificate,
} from '../../server/base/certificates/authority.ts';
import { Daemon, type Domain, requirePeer, requireProgram, type Workspace } from '../support/index.ts';

const MODULES = `/usr/lib/${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-linux-gnu/kamailio/modules`;

export interface Kamailio {
  /** Every message that has reached the proxy, from either side. */
  messages(): string[];
}

export function requireKamailio(): string {
  const program = requireProgram('kamailio');
  requirePeer(
    existsSync(join(MODULES, 'tls.so')),
    'Kamailio has no TLS (apt-get install kamailio-tls-modules)',
  );
  return program;
}

/** Runs Kamailio with these lines of configuration, and a TLS socket on loopback. */
export async function runKamailio(
  workspace: Workspace,
  lines: string[],
  port: number,
  { cert, key }: Certified,
): Promise<Kamailio> {
  const program = requireKamailio();
  const folder = await workspace.folder();
  const config = [
    ...lines,
    `listen=tls:127.0.0.1:${port}`,
    `modparam("tls", "certificate", "${await write(folder, 'proxy.crt', cert)}")`,
    `modparam("tls", "private_key", "${await write(folder, 'proxy.key', key)}")`,
  ];
  const file = await write(folder, 'kamailio.cfg', config.join('\n'));
  const daemon = new Daemon(program, ['-DD', '-E', '-f', file, '-L', MODULES, '-Y', folder, '-w', folder]);
  workspace.defer(() => daemon.stop());
  await daemon.ready(async () => {
    const probe = connect({ port, host: '127.0.0.1', rejectUnauthorized: false });
    return once(probe, 'secureConnect').finally(() => probe.end());
  });
  return {
    messages: () =>
      Array.from(daemon.output.matchAll(/recorded\[(.*)\]/g), ([, text = '']) =>
        Buffer.from(text, 'base64').toString(),
      ),
  };
}

async function write(folder: string, name: string, text: string): Promise<string> {
  await writeFile(join(folder, name), text);
  return join(folder, name);
}

/** Puts Kamailio between the domains, under a CA of its own, and makes each the others' peer through it. */
export async function startKamailio(workspace: Workspace, domains: Domain[]): Promise<Kamailio> {
  const [folder, port] = [await workspace.folder(), await workspace.portBase()];
  const authority = await createAuthority('transit.test');
  const nextHops = domains.map(
    ({ name, ports }) =>
      `if ($rd == "${name}" || $rp == ${ports.sips}) $du = "sip:127.0.0.1:${ports.sips};transport=tls";`,
  );
  const config = [
    await readFile(new URL('kamailio.cfg', import.meta.url), 'utf8'),
    `route[NEXT_HOP] {\n${nextHops.join('\n')}\n}`,
  ];
  const kamailio = await runKamailio(
    workspace,
    config,
    port,
    await issueCertificate(authority, ['127.0.0.1']),
  );

  for (const peer of domains) {
    const ca = await write(
      folder,
      `${peer.name}.crt`,
      (await readFile(peer.caFile, 'utf8')) + authority.cert,
    );
    const others = domains.filter((domain) => domain !== peer);
    await Promise.all(
      others.map((domain) => domain.addPeer(peer, { via: `sip:127.0.0.1:${port};transport=tls`, ca })),
    );
  }
  return kamailio;
}
