import { createPrivateKey, X509Certificate } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { createSecureContext } from 'node:tls';
import { CONFIG_FILE, type Config, certifiedNames, LOOPBACK } from '../config/config.ts';
import { OperatorError } from '../errors.ts';
import { readText } from '../files.ts';
import { readKeyFile, writeKeyFile } from '../secret-files.ts';
import { type Certified, createAuthority, issueCertificate, mayCertify } from './authority.ts';
import { certificatesIn, tidyPem } from './pem.ts';

export const AUTHORITY_FILE = 'ca.crt';
const AUTHORITY_KEY_FILE = 'ca.key';

export async function writeAuthority(folder: string, domain: string): Promise<void> {
  const { cert, key } = await createAuthority(domain);
  await writeKeyFile(join(folder, AUTHORITY_KEY_FILE), key);
  await writeFile(join(folder, AUTHORITY_FILE), cert, { flush: true });
}

/** A new one from the local CA, so that it always has today's addresses. */
export async function localCertificate(
  folder: string,
  config: Config,
  lan?: string,
): Promise<{ certificate: Certified; ca: string }> {
  const hosts = [
    ...new Set([config.domain, 'localhost', LOOPBACK, ...certifiedNames(config), lan ?? LOOPBACK]),
  ];
  const foreign = hosts.find((host) => !mayCertify(config.domain, host));
  if (foreign) {
    throw new OperatorError(
      `The local CA cannot vouch for ${foreign}. Name a certificate under [tls] in ${CONFIG_FILE}, or a CA under [acme].`,
    );
  }
  const authority = await readCertified(folder, AUTHORITY_FILE, AUTHORITY_KEY_FILE);
  return { certificate: await issueCertificate(authority, hosts, config.tls.key_type), ca: authority.cert };
}

/** The CAs in the file that the key `setting` names, if it names one. */
export async function readAuthorities(
  folder: string,
  file: string | undefined,
  setting: string,
): Promise<string | undefined> {
  if (file === undefined) return undefined;
  const path = resolve(folder, file);
  try {
    const pem = tidyPem(await readText(path));
    certificatesIn(pem);
    return pem;
  } catch (error) {
    if (error instanceof OperatorError) throw error;
    throw new OperatorError(
      `${path} is not a readable certificate in PEM, or one in it is damaged. Correct ${setting}.`,
    );
  }
}

export async function readCertified(folder: string, certFile: string, keyFile: string): Promise<Certified> {
  const [certPath, keyPath] = [resolve(folder, certFile), resolve(folder, keyFile)];
  const cert = await readPem(certPath, 'a certificate', (pem) => new X509Certificate(pem));
  // Any other key is the operator's own file, which Sotto never locks.
  const read = keyFile === AUTHORITY_KEY_FILE ? readKeyFile : readText;
  const key = await readPem(keyPath, 'a private key without a passphrase', createPrivateKey, read);
  if (!cert.parsed.checkPrivateKey(key.parsed)) {
    throw new OperatorError(
      `${keyPath} is not the key of the first certificate in ${certPath}. Give the two that belong together.`,
    );
  }
  const certified = { cert: cert.pem, key: key.pem };
  try {
    createSecureContext(certified);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new OperatorError(`TLS cannot use the chain in ${certPath} (${code}). Get it from its CA again.`);
  }
  try {
    certificatesIn(cert.pem);
  } catch {
    throw new OperatorError(
      `A certificate of the chain in ${certPath} is damaged. Get it from its CA again.`,
    );
  }
  return certified;
}

async function readPem<T>(path: string, what: string, parse: (pem: string) => T, read = readText) {
  const pem = await read(path).then(tidyPem, (error) => {
    if (error instanceof OperatorError) throw error;
    throw new OperatorError(
      `${path} cannot be read (${error.code}). Check the path, and that this user may read it.`,
    );
  });
  try {
    return { pem, parsed: parse(pem) };
  } catch {
    throw new OperatorError(`${path} is not ${what}, in PEM. Give a file that is.`);
  }
}
