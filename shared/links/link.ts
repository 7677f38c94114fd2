/**
 * A call link: `<origin>/guest/#<domain>/<alias and key>`. A browser sends no fragment to any server.
 * Through an entry, it is `<entry>/guest/#<domain>/<the home's key>/<alias and key>`.
 */

import { hex } from '@scure/base';
import { formatPinnedHome, splitPinnedHome } from '../api/entry.ts';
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
  /** Only a link through an entry has it. */
  homeKey?: string | undefined;
}

export function formatLink(origin: string, { domain, alias, pin, homeKey }: Link): string {
  const home = homeKey ? formatPinnedHome({ domain, key: homeKey }) : `${domain}/`;
  return `${origin}${GUEST_PAGE}#${home}${pack(hex.decode(alias), fromBase64url(pin))}`;
}

/** Reads a fragment, with its `#`. Punctuation after it is ignored: a link ends in a letter. */
export function readLink(fragment: string): Link | undefined {
  const text = percentDecoded(fragment);
  const [home, rest] = splitPinnedHome(text.slice(1));
  const direct = home ? `#${home.domain}/${rest}` : text;
  const [, domain = '', packed = ''] = /^#([^/]+)\/([\w-]*[a-z\d])/i.exec(direct) ?? [];
  try {
    const [alias, pin] = unpack(packed, ALIAS_LENGTH, KEY_LENGTH);
    const link = {
      domain,
      alias: hex.encode(alias),
      pin: base64url(pin),
      ...(home && { homeKey: home.key }),
    };
    return isDomain(domain) ? link : undefined;
  } catch {
    return undefined;
  }
}
