import { isIP } from 'node:net';
import { hostOfUrl, isPublicAddress, isPublicName } from '../../base/network/address-guard.ts';

export interface Endpoint {
  url: URL;
  /** The operator has named its origin, so it may be anywhere. */
  configured: boolean;
}

/**
 * A user chooses the endpoint, so it must be HTTPS on port 443 of a public host, unless its origin is `permitted`.
 * What a name resolves to is checked at each push.
 */
export function readEndpoint(text: string, permitted: readonly string[]): Endpoint | undefined {
  if (!URL.canParse(text)) return undefined;
  const url = new URL(text);
  if (url.username || url.password || !/^https?:$/.test(url.protocol)) return undefined;
  if (permitted.includes(url.origin)) return { url, configured: true };
  const host = hostOfUrl(url).replace(/\.$/, '');
  const isPublic = isIP(host) ? isPublicAddress(host) : isPublicName(host);
  return url.protocol === 'https:' && url.port === '' && isPublic ? { url, configured: false } : undefined;
}
