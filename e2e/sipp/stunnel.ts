import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Daemon, type Domain, findProgram, requirePeer, type Workspace } from '../support/index.ts';
import type { NextHop } from './sipp.ts';

/** Debian builds SIPp without TLS, so stunnel carries its TCP to the domain, checking chain and name. */
export async function startTunnel(workspace: Workspace, domain: Domain): Promise<NextHop> {
  const program = findProgram('stunnel4', 'stunnel');
  requirePeer(program, 'stunnel is not installed (apt-get install stunnel4)');
  const port = await workspace.portBase();
  const config = join(await workspace.folder(), 'stunnel.conf');
  await writeFile(
    config,
    `foreground = yes
     syslog = no
     debug = info
     [sip]
     client = yes
     accept = 127.0.0.1:${port}
     connect = 127.0.0.1:${domain.ports.sips}
     verifyChain = yes
     CAfile = ${domain.caFile}
     checkHost = ${domain.name}
     sni = ${domain.name}`,
  );
  const tunnel = new Daemon(program, [config]);
  workspace.defer(() => tunnel.stop());
  await tunnel.ready(() => tunnel.output.includes('bound to'));
  return { transport: 'tcp', port };
}
