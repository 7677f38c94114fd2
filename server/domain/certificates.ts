import { X509Certificate } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { createSecureContext } from 'node:tls';
import { OperatorError } from '../errors.ts';
import { type Certified, createAuthority, issueCertificate, mayCertify } from './authority.ts';
import { CONFIG_FILE, type Config, hostOf, LOOPBACK } from './config.ts';

export const AUTHORITY_FILE = 'ca.crt';
const AUTHORITY_KEY_FILE = 'ca.key';

export interface ServerCertificate extends Certified {
  /** The private authority that issued it, unless it is the operator's own. */
  ca?: string;
}

export async function writeAuthority(folder: string, domain: string): Promise<void> {
  const { cert, key } = await createAuthority(domain);
  await writeFile(join(folder, AUTHORITY_KEY_FILE), key, { mode: 0o600, flush: true });
  await writeFile(join(folder, AUTHORITY_FILE), cert, { flush: true });
}

/** The operator's certificate, or else a new one for this run, so that it always has today's addresses. */
export async function serverCertificate(
  folder: string,
  config: Config,
  lan?: string,
): Promise<ServerCertificate> {
  const { certificate, key, key_type } = config.tls;
  if (certificate && key) return readCertified(folder, certificate, key);
  const hosts = [...new Set([config.domain, 'localhost', LOOPBACK, hostOf(config), lan ?? LOOPBACK])];
  const foreign = hosts.find((host) => !mayCertify(config.domain, host));
  if (foreign) {
    throw new OperatorError(
      `The local CA cannot vouch for ${foreign}. Name a certificate under [tls] in ${CONFIG_FILE}.`,
    );
  }
  const authority = await readCertified(folder, AUTHORITY_FILE, AUTHORITY_KEY_FILE);
  return { ...(await issueCertificate(authority, hosts, key_type)), ca: authority.cert };
}

/** The authorities whose certificates admit a client to SIP over TLS, if the operator asks for any. */
export async function clientAuthorities(folder: string, { tls }: Config): Promise<string | undefined> {
  if (tls.client_ca === undefined) return undefined;
  const path = resolve(folder, tls.client_ca);
  try {
    const pem = await readFile(path, 'utf8');
    new X509Certificate(pem);
    return pem;
  } catch {
    throw new OperatorError(`${path} is not a readable certificate in PEM. Correct tls.client_ca.`);
  }
}

export async function readCertified(folder: string, certFile: string, keyFile: string): Promise<Certified> {
  const [certPath, keyPath] = [resolve(folder, certFile), resolve(folder, keyFile)];
  try {
    const certified = { cert: await readFile(certPath, 'utf8'), key: await readFile(keyPath, 'utf8') };
    createSecureContext(certified);
    return certified;
  } catch {
    throw new OperatorError(
      `${certPath} and ${keyPath} are not a readable certificate and its key. Both must be PEM.`,
    );
  }
}
