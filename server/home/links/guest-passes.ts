import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { fromBase64url } from '../../../shared/base/bytes.ts';
import { NONCE_LENGTH, split, TAG_LENGTH } from '../../../shared/base/layout.ts';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { ALIAS_LENGTH } from '../../../shared/links/link.ts';
import { now } from '../../base/clock.ts';

const CIPHER = 'aes-256-gcm';
const CONTENT_LENGTH = ALIAS_LENGTH + 4;

export interface Pass {
  alias: string;
  expires: number;
  password: string;
}

/**
 * A guest's SIP credentials. The username is an alias and an expiry, encrypted, and the password is its
 * HMAC. So nothing is stored about a guest, any node can check one, and no pass is ever a device.
 */
export class GuestPasses {
  readonly #realm: string;
  readonly #nameKey: Buffer;
  readonly #passwordKey: Buffer;

  constructor(realm: string, secret: string) {
    const keys = Buffer.from(hkdfSync('sha256', secret, '', 'sotto guest pass v1', 64));
    this.#realm = realm;
    this.#nameKey = keys.subarray(0, 32);
    this.#passwordKey = keys.subarray(32);
  }

  issue(alias: string): DeviceCredentials {
    const content = Buffer.alloc(CONTENT_LENGTH);
    content.write(alias, 'hex');
    content.writeUInt32BE(now() + CALL_LIMITS.guestPassSeconds, ALIAS_LENGTH);
    const nonce = randomBytes(NONCE_LENGTH);
    const cipher = createCipheriv(CIPHER, this.#nameKey, nonce);
    const sealed = Buffer.concat([nonce, cipher.update(content), cipher.final(), cipher.getAuthTag()]);
    const username = sealed.toString('base64url');
    return { username, password: this.#passwordOf(username), realm: this.#realm };
  }

  read(username: string): Pass | undefined {
    let content: Buffer;
    try {
      const [nonce, sealed, tag] = split(fromBase64url(username), NONCE_LENGTH, CONTENT_LENGTH, TAG_LENGTH);
      const decipher = createDecipheriv(CIPHER, this.#nameKey, nonce).setAuthTag(tag);
      content = Buffer.concat([decipher.update(sealed), decipher.final()]);
    } catch {
      return undefined;
    }
    const expires = content.readUInt32BE(ALIAS_LENGTH);
    const alias = content.toString('hex', 0, ALIAS_LENGTH);
    return expires > now() ? { alias, expires, password: this.#passwordOf(username) } : undefined;
  }

  #passwordOf(username: string): string {
    return createHmac('sha256', this.#passwordKey).update(username).digest('base64url');
  }
}
