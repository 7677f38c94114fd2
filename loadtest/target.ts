/** `--target`, `--credentials` and `--ca`. */

import { X509Certificate } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { z } from 'zod';
import { OperatorError } from '../server/app/index.ts';
import { FILE_LIMITS } from '../shared/base/limits.ts';
import type { Target } from './scenario.ts';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

const field = z.string().regex(/^[^\s"\\]{1,256}$/);
const credentialsOf = z.object({ username: field, password: field, realm: field });

export interface TargetOptions {
  target?: string;
  credentials?: string;
  ca?: string;
}

export function originOf(target: string): string {
  const url = URL.canParse(target) ? new URL(target) : undefined;
  // Tickets are fetched with the password, in Basic authentication.
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && LOOPBACK.test(url.hostname)))
    return url.origin;
  throw new OperatorError(
    '--target needs an https URL, such as https://example.org:8443. Plain http is for loopback.',
  );
}

async function load<T>(path: string, parse: (text: string) => T, expected: string): Promise<T> {
  const file = await stat(path);
  const text = file.isFile() && file.size <= FILE_LIMITS.targetFileBytes ? await readFile(path, 'utf8') : '';
  try {
    return parse(text);
  } catch {
    // A parser's message would quote the password.
    throw new OperatorError(`${path} cannot be used. Give ${expected}.`);
  }
}

export async function readTarget({ target, credentials, ca }: TargetOptions): Promise<Target | undefined> {
  if (target === undefined && credentials === undefined && ca === undefined) return undefined;
  if (target === undefined)
    throw new OperatorError('--credentials and --ca are for a server of your own. Add --target.');
  const device = 'a file with the output of "sotto device add NAME --json"';
  if (!credentials) throw new OperatorError(`--target needs --credentials: ${device}.`);
  return {
    url: originOf(target),
    credentials: await load(credentials, (text) => credentialsOf.parse(JSON.parse(text)), device),
    ca: ca && (await load(ca, (text) => new X509Certificate(text) && text, "the CA's certificate in PEM")),
  };
}
