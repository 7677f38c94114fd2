/** Let's Encrypt's test CA, on loopback, with a DNS server by which every name is 127.0.0.1. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { authority, page, writeCertificate } from '../../../testing/hosting.ts';
import { runProgram } from '../../../testing/programs.ts';
import { startFront } from './front.ts';

export const LIFETIME_SECONDS = 90;

/** Takes five ports from `first`. It validates at `httpPort` and `tlsPort`, in place of 80 and 443. */
export async function startPebble(folder, first, { httpPort, tlsPort }) {
  const [acme, management, dns, dnsManagement] = [0, 1, 2, 3].map((n) => `127.0.0.1:${first + n}`);
  await writeCertificate(folder);
  await writeFile(join(folder, 'pebble-ca.pem'), authority.cert);
  const pebble = {
    listenAddress: acme,
    managementListenAddress: management,
    certificate: join(folder, 'cert.pem'),
    privateKey: join(folder, 'key.pem'),
    httpPort,
    tlsPort,
    // Pebble 2.4 reads the first, and later releases the second.
    certificateValidityPeriod: LIFETIME_SECONDS,
    profiles: { default: { validityPeriod: LIFETIME_SECONDS } },
  };
  const file = join(folder, 'pebble.json');
  await writeFile(file, JSON.stringify({ pebble }));
  const off = ['http01', 'https01', 'tlsalpn01', 'defaultIPv6'].map((name) => `-${name}=`);
  const [daemon] = await Promise.all([
    runProgram('pebble', ['-config', file, '-dnsserver', dns], first, {
      PEBBLE_VA_NOSLEEP: '1',
      PEBBLE_AUTHZREUSE: '0',
    }),
    runProgram('pebble-challtestsrv', [...off, '-dns01', dns, '-management', dnsManagement], first + 3),
  ]);
  const root = await daemon.ready(
    async () => (await page({ ca: authority.cert }, first + 1, '/roots/0')).body,
  );
  const front = await startFront(folder, first + 4, first);
  return {
    daemon,
    front,
    root,
    settings: `[acme]\ndirectory = "${front.directory}"\nca = "pebble-ca.pem"\n`,
  };
}
