/** A contact link carries an address and its keys past the servers, in a fragment, which reaches none of them. */

import { formatAddress, readAddress } from '../base/address.ts';
import { base64url, fromBase64url, fromUtf8, utf8 } from '../base/bytes.ts';
import { KEY_LENGTH, pack, unpackWithRest } from '../base/layout.ts';
import { percentDecoded } from '../base/percent-decoding.ts';
import type { Holder } from './certificate.ts';

const MARK = '#contact=';
/** Both keys and the longest address. */
const MAX_LENGTH = 490;
/**
 * An address ends in a letter or a digit, and then its base64url does too. Only punctuation or a query may follow:
 * the first part of a link that was split could be read as another address.
 */
const PACKED = /^[\w-]*[a-z\d](?=[?&]|(?:%[\da-f]{2}|[^a-z\d])*$)/i;

export function contactLink(origin: string, { address, keys }: Holder): string {
  const fields = [fromBase64url(keys.sealing), fromBase64url(keys.signing), utf8(formatAddress(address))];
  return `${origin}/${MARK}${pack(...fields)}`;
}

export const isContactLink = (text: string): boolean => percentDecoded(text).includes(MARK);

/** Whatever stands before the fragment is ignored, so a link can be pasted at any server. */
export function readContactLink(link: string): Holder | undefined {
  const [packed = ''] = PACKED.exec(percentDecoded(link).split(MARK)[1] ?? '') ?? [];
  if (packed.length > MAX_LENGTH) return undefined;
  try {
    const [sealing, signing, text] = unpackWithRest(packed, KEY_LENGTH, KEY_LENGTH);
    const address = readAddress(fromUtf8(text), '');
    return address && { address, keys: { sealing: base64url(sealing), signing: base64url(signing) } };
  } catch {
    return undefined;
  }
}
