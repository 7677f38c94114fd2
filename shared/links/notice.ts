/**
 * Tells a device which link rang. An alias lasts, and may be on a poster, so a proxy before the device
 * must not read it. The key comes from the device's Digest secret, which only it and its home have.
 */
import { hex } from '@scure/base';
import { concat, utf8 } from '../base/bytes.ts';
import { SEALED_LENGTHS } from './api.ts';
import { lock, reading, unlock } from './box.ts';

const PURPOSE = 'sotto link notice v2';
/** Room for all three fields, and the spaces between them. */
const NOTICE_BYTES = 32 + 32 + SEALED_LENGTHS.bar + 2;

export interface LinkNotice {
  alias: string;
  line: string | null;
  /** With it, a line's member can have the home bar this caller. It differs for each call, and only the home can read it. */
  bar?: string | undefined;
}

/** `secret` is H(A1) for SHA-256, in hexadecimal. The notice opens only with the same `offer`, so for one call. */
export const sealNotice = (
  { alias, line, bar }: LinkNotice,
  secret: string,
  offer: string,
): Promise<string> =>
  lock(PURPOSE, keyOf(secret, offer), `${alias} ${line ?? ''} ${bar ?? ''}`, NOTICE_BYTES);

export const openNotice = (box: string, secret: string, offer: string): Promise<LinkNotice> =>
  reading('bad_notice', async () => {
    const [alias = '', line = null, bar] = (await unlock(PURPOSE, keyOf(secret, offer), box)).split(' ');
    return { alias, line, bar };
  });

const keyOf = (secret: string, offer: string) => concat(hex.decode(secret), utf8(offer));
