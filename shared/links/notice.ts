/**
 * Tells a device which link rang. An alias lasts, and may be on a poster, so a proxy before the device
 * must not read it. The key comes from the device's Digest secret, which only it and its home have.
 */
import { hex } from '@scure/base';
import { lock, reading, unlock } from './box.ts';

const PURPOSE = 'sotto link notice v1';
/** An alias, a space and a line's id. */
const NOTICE_BYTES = 65;

export interface LinkNotice {
  alias: string;
  line: string | null;
}

/** `secret` is H(A1) for SHA-256, in hexadecimal. */
export const sealNotice = ({ alias, line }: LinkNotice, secret: string): Promise<string> =>
  lock(PURPOSE, new Uint8Array(hex.decode(secret)), `${alias} ${line ?? ''}`, NOTICE_BYTES);

export const openNotice = (box: string, secret: string): Promise<LinkNotice> =>
  reading('bad_notice', async () => {
    const [alias = '', line = null] = (await unlock(PURPOSE, new Uint8Array(hex.decode(secret)), box)).split(
      ' ',
    );
    return { alias, line };
  });
