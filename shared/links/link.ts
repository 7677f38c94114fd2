/** A call link: `<origin>/guest/#<domain>/<alias and key>`. A browser sends no fragment to any server. */
import { hex } from '@scure/base';
import { isDomain } from '../base/address.ts';
import { base64url, fromBase64url } from '../base/bytes.ts';
import { KEY_LENGTH, pack, unpack } from '../base/layout.ts';
import { percentDecoded } from '../base/percent-decoding.ts';
import { GUEST_PAGE } from './api.ts';

export const ALIAS_LENGTH = 16;

export interface Link {
  domain: string;
  alias: string;
  /** The Ed25519 key that signs the link's card. The home is told it only for a short address. */
  pin: string;
}

export const formatLink = (origin: string, { domain, alias, pin }: Link): string =>
  `${origin}${GUEST_PAGE}#${domain}/${pack(hex.decode(alias), fromBase64url(pin))}`;

/** Reads a fragment, with its `#`. Punctuation after it is ignored: a link ends in a letter. */
export function readLink(fragment: string): Link | undefined {
  const [, domain = '', packed = ''] = /^#([^/]+)\/([\w-]*[a-z\d])/i.exec(percentDecoded(fragment)) ?? [];
  try {
    const [alias, pin] = unpack(packed, ALIAS_LENGTH, KEY_LENGTH);
    return isDomain(domain) ? { domain, alias: hex.encode(alias), pin: base64url(pin) } : undefined;
  } catch {
    return undefined;
  }
}
