/**
 * What a home tells a ringing browser about the caller's domain. If the browser had to ask, the home might have to
 * fetch that domain's document, and the caller would see that somebody is there.
 */
import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { base64url, utf8 } from '../base/bytes.ts';
import type { DomainDocument } from '../federation/domain-document.ts';

export const CALLING_DOMAIN_HEADER = 'Sotto-Calling-Domain';

export type CallingDomain = Pick<DomainDocument, 'domain' | 'signingKey' | 'recordDays'>;

/**
 * `secret` is the device's H(A1) for SHA-256, in hexadecimal. A visited proxy lacks it, so it can neither make the
 * header up nor move it to another offer.
 */
export function writeCallingDomain(calling: CallingDomain, secret: string, offer: string): string {
  const fields = `${calling.signingKey}.${calling.recordDays ?? 0}`;
  const text = ['sotto calling domain v1', calling.domain, fields, offer].join('\n');
  return `${fields}.${base64url(hmac(sha256, utf8(secret), utf8(text)))}`;
}

/** Nothing unless the home has written the header for this domain and this offer. */
export function readCallingDomain(
  header: string | undefined,
  domain: string,
  secret: string,
  offer: string,
): CallingDomain | undefined {
  const [signingKey = '', days] = header?.split('.') ?? [];
  const calling = { domain, signingKey, recordDays: Number(days) || undefined };
  return header === writeCallingDomain(calling, secret, offer) ? calling : undefined;
}
