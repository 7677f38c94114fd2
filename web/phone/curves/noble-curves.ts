/**
 * X25519 and Ed25519 from `@noble/curves`, behind the methods of WebCrypto. Sotto, `hpke` and `jose` all call
 * those, and so need no second path. It has only the formats that they use.
 */

import { ed25519, x25519 } from '@noble/curves/ed25519.js';
import { base64url, fromBase64url } from '../../../shared/base/bytes.ts';

const CURVES = { X25519: x25519, Ed25519: ed25519 };
type Curve = keyof typeof CURVES;

const KEY_LENGTH = 32;
/** RFC 8410 section 7: a private key in PKCS #8 is a fixed prefix, and then the raw key. */
const PKCS8_LENGTH = 16 + KEY_LENGTH;

class Key {
  readonly [Symbol.toStringTag] = 'CryptoKey';
  readonly algorithm: { name: Curve };
  readonly type: 'public' | 'private';
  readonly extractable: boolean;
  readonly usages: KeyUsage[];
  readonly #bytes: Uint8Array;

  constructor(name: Curve, type: Key['type'], bytes: Uint8Array, extractable: boolean, usages: KeyUsage[]) {
    if (bytes.length !== KEY_LENGTH) throw new DOMException('A key has 32 bytes', 'DataError');
    this.algorithm = { name };
    this.type = type;
    this.extractable = extractable;
    this.usages = usages;
    this.#bytes = bytes;
  }

  /** Throws unless this is that kind of key. */
  bytesAs(name: Curve, type: Key['type']): Uint8Array {
    if (name !== this.algorithm.name || type !== this.type)
      throw new DOMException('The key is of another kind', 'InvalidAccessError');
    return this.#bytes;
  }
}

const copyOf = (data: BufferSource) =>
  new Uint8Array(
    ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : data,
  ).slice();

const bufferOf = (bytes: Uint8Array) => bytes.slice().buffer;

function curveOf(algorithm: AlgorithmIdentifier): Curve | undefined {
  const name = typeof algorithm === 'string' ? algorithm : algorithm.name;
  return Object.hasOwn(CURVES, name) ? (name as Curve) : undefined;
}

const unsupported = () => new DOMException('This format is not supported', 'NotSupportedError');

/** Each gives nothing for another algorithm, which the browser's own method then gets. */
const METHODS = {
  generateKey(algorithm: AlgorithmIdentifier, extractable: boolean, usages: KeyUsage[]) {
    const name = curveOf(algorithm);
    if (!name) return undefined;
    const { secretKey, publicKey } = CURVES[name].keygen();
    return {
      privateKey: new Key(name, 'private', secretKey, extractable, usages),
      publicKey: new Key(name, 'public', publicKey, true, name === 'Ed25519' ? ['verify'] : []),
    };
  },

  importKey(
    format: KeyFormat,
    data: BufferSource | JsonWebKey,
    algorithm: AlgorithmIdentifier,
    extractable: boolean,
    usages: KeyUsage[],
  ) {
    const name = curveOf(algorithm);
    if (!name) return undefined;
    const key = (type: Key['type'], bytes: Uint8Array) => new Key(name, type, bytes, extractable, usages);
    if (format === 'jwk') {
      const { d, x = '' } = data as JsonWebKey;
      return key(d ? 'private' : 'public', fromBase64url(d ?? x));
    }
    const bytes = copyOf(data as BufferSource);
    if (format === 'raw') return key('public', bytes);
    if (format === 'pkcs8' && bytes.length === PKCS8_LENGTH) return key('private', bytes.slice(-KEY_LENGTH));
    throw unsupported();
  },

  exportKey(format: KeyFormat, key: unknown) {
    if (!(key instanceof Key)) return undefined;
    if (!key.extractable) throw new DOMException('The key is not extractable', 'InvalidAccessError');
    const { name } = key.algorithm;
    if (format === 'raw') return bufferOf(key.bytesAs(name, 'public'));
    if (format !== 'jwk') throw unsupported();
    const secret = key.bytesAs(name, 'private');
    const [x, d] = [CURVES[name].getPublicKey(secret), secret].map((bytes) => base64url(bytes.slice()));
    return { kty: 'OKP', crv: name, x, d };
  },

  /** Like WebCrypto, the library refuses a share of small order. */
  deriveBits({ public: share }: { public: Key }, key: unknown) {
    if (!(key instanceof Key)) return undefined;
    return x25519.getSharedSecret(key.bytesAs('X25519', 'private'), share.bytesAs('X25519', 'public')).buffer;
  },

  sign(_: unknown, key: unknown, data: BufferSource) {
    if (!(key instanceof Key)) return undefined;
    return bufferOf(ed25519.sign(copyOf(data), key.bytesAs('Ed25519', 'private')));
  },

  verify(_: unknown, key: unknown, signature: BufferSource, data: BufferSource) {
    if (!(key instanceof Key)) return undefined;
    const publicKey = key.bytesAs('Ed25519', 'public');
    // The strict rules of RFC 8032, as in WebCrypto.
    return (
      signature.byteLength === 2 * KEY_LENGTH &&
      ed25519.verify(copyOf(signature), copyOf(data), publicKey, { zip215: false })
    );
  },
};

type Method = (...args: unknown[]) => unknown;

export function addCurves(subtle: SubtleCrypto): void {
  const methods = subtle as unknown as Record<keyof typeof METHODS, Method>;
  for (const name of Object.keys(METHODS) as (keyof typeof METHODS)[]) {
    const browsers = methods[name].bind(subtle);
    methods[name] = async (...args) => (METHODS[name] as Method)(...args) ?? browsers(...args);
  }
}
