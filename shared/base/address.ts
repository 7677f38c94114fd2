import { ACCOUNT_LIMITS } from './limits.ts';

/** RFC 1035 section 2.3.4, written without the root's dot. */
export const MAX_DOMAIN_LENGTH = 253;

const USER = new RegExp(`^[a-z0-9._+-]{1,${ACCOUNT_LIMITS.userLength}}$`);
const LABEL = /^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/;

export interface Address {
  user: string;
  domain: string;
}

export const isUser = (text: string): boolean => USER.test(text);

/** A lower-case ASCII name. An IP address is not a domain. */
export const isDomain = (text: string): boolean =>
  text.length <= MAX_DOMAIN_LENGTH &&
  text.split('.').every((label) => LABEL.test(label)) &&
  !/(?:^|\.)(?:\d+|0x[\da-f]*)$/.test(text);

/** Reads a user ID as a person typed it. */
export function readUser(typed: string): string | undefined {
  const user = typed.trim().toLowerCase();
  return isUser(user) ? user : undefined;
}

/** Reads a domain as a person typed it; an international name becomes A-labels. */
export function readDomain(typed: string): string | undefined {
  const name = typed.trim().replace(/\.$/, '');
  const url = `https://${name}`;
  if (/[\s/\\:?#@%]/.test(name) || !URL.canParse(url)) return undefined;
  const domain = new URL(url).hostname;
  return isDomain(domain) ? domain : undefined;
}

/** Reads `user@domain` or `sip:user@domain`. A bare user is at `home`. */
export function readAddress(typed: string, home: string): Address | undefined {
  const [name = '', host = home, ...rest] = typed.replace(/^\s*sips?:/i, '').split('@');
  const user = readUser(name);
  const domain = readDomain(host);
  return user && domain && rest.length === 0 ? { user, domain } : undefined;
}

export const formatAddress = ({ user, domain }: Address): string => `${user}@${domain}`;
