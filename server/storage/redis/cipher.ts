import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';

const CIPHER = 'aes-256-gcm';
const SALT_BYTES = 16;
const TAG_BYTES = 16;
/** Each message has a key of its own, so its nonce can be fixed, and no count of messages is too many. */
const NONCE = Buffer.alloc(12);
/** Sealed values grow in steps of this many bytes, so that their length does not give a name's away. */
const STEP_BYTES = 128;

/** Hides what the nodes of a domain leave in Redis, or send to each other, from all who lack the domain's keys. */
export class RedisCipher {
  readonly #naming: Buffer;
  readonly #sealing: Buffer;

  constructor(secret: string) {
    const derive = (use: string) =>
      Buffer.from(hkdfSync('sha256', secret, '', `sotto cluster v1\0${use}`, 32));
    this.#naming = derive('naming');
    this.#sealing = derive('sealing');
  }

  /** 32 bytes that are the same on every node, and tell nothing of `value`. `kind` has no space. */
  derive(kind: string, value = ''): Buffer {
    return createHmac('sha256', this.#naming).update(`${kind} ${value}`).digest();
  }

  /** The same, as a short text. */
  blind(kind: string, value = ''): string {
    return this.derive(kind, value).toString('base64url', 0, 16);
  }

  /** It opens only in the same `context`. */
  seal(value: object, context: string): string {
    const json = Buffer.from(JSON.stringify(value));
    const padded = Buffer.alloc(Math.ceil(json.length / STEP_BYTES) * STEP_BYTES, ' ');
    json.copy(padded);
    const salt = randomBytes(SALT_BYTES);
    const cipher = createCipheriv(CIPHER, this.#keyOf(salt), NONCE).setAAD(Buffer.from(context));
    return Buffer.concat([salt, cipher.update(padded), cipher.final(), cipher.getAuthTag()]).toString(
      'base64url',
    );
  }

  /** Only a node can have sealed it, so its form is not checked again. */
  open<T>(sealed: string, context: string): T | undefined {
    const bytes = Buffer.from(sealed, 'base64url');
    try {
      const key = this.#keyOf(bytes.subarray(0, SALT_BYTES));
      const decipher = createDecipheriv(CIPHER, key, NONCE, { authTagLength: TAG_BYTES });
      decipher.setAAD(Buffer.from(context)).setAuthTag(bytes.subarray(-TAG_BYTES));
      const padded = Buffer.concat([
        decipher.update(bytes.subarray(SALT_BYTES, -TAG_BYTES)),
        decipher.final(),
      ]);
      return JSON.parse(padded.toString());
    } catch {
      // Why it does not open makes no difference to the answer.
      return undefined;
    }
  }

  /** HKDF-Expand (RFC 5869 section 2.3) of one block, with the salt as its `info`. */
  #keyOf(salt: Buffer): Buffer {
    return createHmac('sha256', this.#sealing).update(salt).update(Buffer.of(1)).digest();
  }
}
