/** The ACME account and its last certificate, in one file, so that a key never lies beside another's certificate. */
import { X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import { z } from 'zod';
import type { Certified } from '../../base/certificates/authority.ts';
import { validityOf } from '../../base/certificates/renewing-certificate.ts';
import { type Config, certifiedNames } from '../../base/config/config.ts';
import { readSecrets, writeSecrets } from '../../base/secret-files.ts';

const ACME_FILE = 'acme.json';

const schema = z.object({
  version: z.literal(1),
  directory: z.string(),
  accountKey: z.string(),
  certificate: z
    .object({ cert: z.string().min(1), key: z.string().min(1) })
    // It throws if the two are damaged or do not belong together.
    .refine((pair) => createSecureContext(pair))
    .optional(),
});
type State = z.infer<typeof schema>;

/** What another directory gave, such as a CA's staging one, counts for nothing. */
export async function readAcmeState(folder: string, { acme }: Config): Promise<State | undefined> {
  const state = await readSecrets(join(folder, ACME_FILE), schema);
  return state?.directory === acme?.directory ? state : undefined;
}

export const writeAcmeState = (folder: string, state: State): Promise<void> =>
  writeSecrets(join(folder, ACME_FILE), state);

/** Nothing if it has expired, or lacks a name that the configuration has gained. */
export async function storedCertificate(folder: string, config: Config): Promise<Certified | undefined> {
  const stored = (await readAcmeState(folder, config))?.certificate;
  if (!stored || validityOf(stored).to <= Date.now()) return undefined;
  const leaf = new X509Certificate(stored.cert);
  return certifiedNames(config).every((name) => leaf.checkHost(name)) ? stored : undefined;
}
