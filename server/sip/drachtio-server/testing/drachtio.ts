import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Daemon } from '../../../../e2e/support/daemon.ts';
import { configureDrachtio, type DrachtioSettings } from '../../../../loadtest/server/drachtio-config.ts';
import { type Certified, issueCertificate } from '../../../base/certificates/authority.ts';

/** From the CA of the domain in that data folder. */
export async function certificateIn(data: string): Promise<Certified> {
  const read = (file: string) => readFile(join(data, file), 'utf8');
  return issueCertificate({ cert: await read('ca.crt'), key: await read('ca.key') }, ['127.0.0.1'], 'ecdsa');
}

/** A domain's own SIP ports, and two that are free in its block. */
export function portsBeside({ http, sip, sips }: Record<'http' | 'sip' | 'sips', number>) {
  return { sip, sips, control: http + 9, ws: http + 10 };
}

/**
 * Starts a drachtio-server on loopback for the domain in that data folder. As in the manual, it has no TLS listener,
 * unless `tls` is given.
 */
export async function startDrachtio(
  program: string,
  data: string,
  ports: DrachtioSettings['ports'],
  tls?: Certified,
) {
  const secret = 'doubleplusgood';
  const daemon = new Daemon(program, await configureDrachtio(data, { secret, ports, tls }));
  await daemon.ready(async () => {
    // The listener that is the last to open.
    const probe = connect(tls ? ports.sips : ports.ws, '127.0.0.1');
    return once(probe, 'connect').finally(() => probe.destroy());
  });
  return { daemon, address: { host: '127.0.0.1', port: ports.control, secret } };
}
