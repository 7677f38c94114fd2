import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createAuthority, issueCertificate } from '../../server/domain/authority.ts';
import { Daemon, type Domain, requirePeer, requireProgram, type Workspace } from '../support/index.ts';
import { connectTls } from './connect-tls.ts';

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

/** Puts Kamailio between the domains, under a CA of its own, and makes each the others' peer through it. */
export async function startKamailio(workspace: Workspace, domains: Domain[]): Promise<Kamailio> {
  const program = requireKamailio();
  const [folder, port] = [await workspace.folder(), await workspace.portBase()];
  const write = async (name: string, text: string) => {
    await writeFile(join(folder, name), text);
    return join(folder, name);
  };

  const authority = await createAuthority('transit.test');
  const { cert, key } = await issueCertificate(authority, ['127.0.0.1']);
  const nextHops = domains.map(
    ({ name, ports }) =>
      `if ($rd == "${name}" || $rp == ${ports.sips}) $du = "sip:127.0.0.1:${ports.sips};transport=tls";`,
  );
  const config = [
    await readFile(new URL('kamailio.cfg', import.meta.url), 'utf8'),
    `route[NEXT_HOP] {\n${nextHops.join('\n')}\n}`,
    `listen=tls:127.0.0.1:${port}`,
    `modparam("tls", "certificate", "${await write('proxy.crt', cert)}")`,
    `modparam("tls", "private_key", "${await write('proxy.key', key)}")`,
  ];
  const file = await write('kamailio.cfg', config.join('\n'));
  const daemon = new Daemon(program, ['-DD', '-E', '-f', file, '-L', MODULES, '-Y', folder, '-w', folder]);
  workspace.defer(() => daemon.stop());
  await daemon.ready(async () => (await connectTls(port, authority.cert)).end());

  for (const peer of domains) {
    const ca = await write(`${peer.name}.crt`, (await readFile(peer.caFile, 'utf8')) + authority.cert);
    const others = domains.filter((domain) => domain !== peer);
    await Promise.all(
      others.map((domain) => domain.addPeer(peer, { via: `sip:127.0.0.1:${port};transport=tls`, ca })),
    );
  }

  return {
    messages: () =>
      Array.from(daemon.output.matchAll(/recorded\[(.*)\]/g), ([, text = '']) =>
        Buffer.from(text, 'base64').toString(),
      ),
  };
}
