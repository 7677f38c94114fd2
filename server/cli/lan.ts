import { X509Certificate } from 'node:crypto';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { renderUnicodeCompact } from 'uqr';
import { mayCertify } from '../base/certificates/authority.ts';
import { AUTHORITY_FILE } from '../base/certificates/certificates.ts';
import { OperatorError } from '../base/errors.ts';
import { readText } from '../base/files.ts';

/** Bridges and tunnels, which a phone on the same Wi-Fi cannot reach. */
const VIRTUAL = /^(?:docker|br-|virbr|vmnet|bridge|u?tun|wg|tailscale)/;

/** This machine's address on the local network: the one asked for, or the likeliest. */
export function lanAddress(wanted: string | true): string {
  const candidates = Object.entries(networkInterfaces())
    .sort(([a], [b]) => Number(VIRTUAL.test(a)) - Number(VIRTUAL.test(b)))
    .flatMap(([, addresses = []]) => addresses)
    .filter(({ internal, address }) => !internal && mayCertify('localhost', address))
    .map(({ address }) => address);
  if (candidates[0] === undefined) {
    throw new OperatorError(
      'This machine has no private IPv4 address. Join a local network, or leave --lan out.',
    );
  }
  if (wanted === true) return candidates[0];
  if (!candidates.includes(wanted))
    throw new OperatorError(`--lan takes one of this machine's addresses: ${candidates.join(', ')}.`);
  return wanted;
}

export const qrCode = (url: string): string => renderUnicodeCompact(url, { border: 2 }).replace(/^/gm, '  ');

export async function trustSteps(folder: string, origin: string): Promise<string> {
  const { fingerprint256 } = new X509Certificate(await readText(join(folder, AUTHORITY_FILE)));
  const url = `${origin}/${AUTHORITY_FILE}`;
  return `First, once on each phone, trust this server's certificate:

${qrCode(url)}
  1. Open ${url}, go past the warning, and download it.
  2. iPhone:  Settings > Profile Downloaded > Install, then turn it on under
              Settings > General > About > Certificate Trust Settings.
     Android: search Settings for "CA certificate", and install the file.
  3. Check that its SHA-256 fingerprint is
     ${fingerprint256}
     It can vouch only for this domain and for private addresses.
`;
}
