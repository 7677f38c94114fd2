/** What a new relay is handed: where its home is, how to know it, and a secret that works once. */
import { X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import { AUTHORITY_FILE } from '../base/certificates/certificates.ts';
import { secureOriginOf, usesLocalAuthority } from '../base/config/config.ts';
import { OperatorError } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import type { Domain } from '../home/domain.ts';
import { baseUrl } from '../home/federation/peers.ts';

const PREFIX = 'sotto1';

export const homeSchema = z.object({ url: z.string(), ca: z.string().nullable() });

export interface Token {
  /** `ca` is the home's local CA, unless its certificate is from a public one. */
  home: z.infer<typeof homeSchema>;
  invitation: string;
}

/** How a relay reaches this domain. `url` is for a home that it reaches by another way, as under `--lan`. */
export async function homeOf({ config, folder }: Domain, url?: string): Promise<Token['home']> {
  return {
    url: baseUrl(url ?? secureOriginOf(config)),
    ca: usesLocalAuthority(config) && !config.proxy ? await readText(join(folder, AUTHORITY_FILE)) : null,
  };
}

export const formatToken = ({ home: { url, ca }, invitation }: Token): string =>
  [
    PREFIX,
    invitation,
    Buffer.from(url).toString('base64url'),
    ca ? new X509Certificate(ca).raw.toString('base64url') : 'public',
  ].join('.');

export function readToken(text: string): Token {
  try {
    const [prefix, invitation = '', url = '', ca = ''] = text.trim().split('.');
    if (prefix !== PREFIX) throw new TypeError('Not a token');
    const home = {
      url: baseUrl(Buffer.from(url, 'base64url').toString()),
      ca: ca === 'public' ? null : new X509Certificate(Buffer.from(ca, 'base64url')).toString(),
    };
    return { home, invitation };
  } catch {
    throw new OperatorError(
      'That is not a whole token. Copy all of the line that "sotto relay add" printed.',
    );
  }
}
