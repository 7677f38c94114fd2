import { unescape as percentDecode } from 'node:querystring';
import type { Address } from '../../../shared/base/address.ts';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';

/** The user and host of a SIP URI, as it came. The user may be a pseudonym, and nothing is verified yet. */
export type Party = Address;

/** The root's dot (RFC 3261 section 25.1, `hostname`) is left off, so that a domain has one spelling. */
const SIP_URI =
  /^sips?:(?:([^@:]*)(?::[^@]*)?@)?([a-z\d.-]{0,252}[a-z\d]|\[[a-f\d:.]{2,45}\])\.?(?:[:;?]|$)/i;
/** All but those characters of RFC 3261's `user` that mean nothing to a parser. */
const UNSAFE = /[^\w.!~*'()+$&=-]+/g;

/** Only what this gives is ever copied into another request. A user has one spelling, with all that is unsafe escaped. */
export function readParty(uri: string): Party | undefined {
  const [, written = '', host] = SIP_URI.exec(uri) ?? [];
  const user =
    written.search(UNSAFE) < 0 ? written : percentDecode(written).replace(UNSAFE, encodeURIComponent);
  return host && user.length <= CALL_LIMITS.userPartLength ? { user, domain: host.toLowerCase() } : undefined;
}

export const uriOf = ({ user, domain }: Party): string => (user ? `sip:${user}@${domain}` : `sip:${domain}`);
