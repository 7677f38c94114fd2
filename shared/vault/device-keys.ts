/**
 * How a renewed vault key reaches the browsers that stay signed in. Each has a secret of its own. The home keeps it
 * encrypted under the password, so only someone who types that can seal a key to it.
 */
import { type Bytes, concat, utf8, viewOf } from '../base/bytes.ts';
import { decrypt, encrypt } from '../base/cipher.ts';
import { KEY_LENGTH, split } from '../base/layout.ts';

/** With `renewals`, a browser never goes back to an earlier vault key. */
export interface Counted {
  secret: Bytes;
  renewals: number;
}

function box(purpose: string) {
  return {
    seal(key: CryptoKey, device: string, { secret, renewals }: Counted): Promise<string> {
      const count = new Uint8Array(4);
      viewOf(count).setUint32(0, renewals);
      return encrypt(key, concat(secret, count), utf8(`${purpose}\0${device}`));
    },
    async open(key: CryptoKey, device: string, sealed: string): Promise<Counted> {
      const [secret, count] = split(await decrypt(key, sealed, utf8(`${purpose}\0${device}`)), KEY_LENGTH, 4);
      return { secret, renewals: viewOf(count).getUint32(0) };
    },
  };
}

/** A browser's secret, under the password's key. It names the device, so the home cannot pass a removed one off as another. */
export const deviceRecord = box('sotto device record v1');

/** The vault's secret, under a browser's own. */
export const handedKey = box('sotto handed key v1');
