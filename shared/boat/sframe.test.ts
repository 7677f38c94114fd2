import { createCipheriv, hkdfSync } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { hex } from '@scure/base';
import { describe, expect, test } from 'vitest';
import { concat, randomBytes, utf8 } from '../base/bytes.ts';
import { decodeHeader, deriveFrameKey, openFrame, sealFrame } from './sframe.ts';

const FILE = new URL('../../../shared/vectors/sframe-rfc9605.json', import.meta.url);

const AES_GCM = { suite: 4, cipher: 'aes-128-gcm', keyLength: 16 };
const CHACHA = { suite: 0xf000, cipher: 'chacha20-poly1305', keyLength: 32 };

const bytesOf = (value, length) =>
  hex.decode(
    BigInt(value)
      .toString(16)
      .padStart(2 * length, '0'),
  );

/** Section 4.4 for any suite, on OpenSSL. No vector has Sotto's suite, so the vectors check this, and this checks Sotto. */
function reference({ suite, cipher, keyLength }, { base, kid, counter, header, metadata, plaintext }) {
  const info = (name) => concat(utf8(`SFrame 1.0 Secret ${name} `), bytesOf(kid, 8), bytesOf(suite, 2));
  const expand = (name, length) => new Uint8Array(hkdfSync('sha256', base, '', info(name), length));
  const nonce = expand('salt', 12).map((byte, at) => byte ^ bytesOf(counter, 12)[at]);
  const aead = createCipheriv(cipher, expand('key', keyLength), nonce).setAAD(concat(header, metadata));
  return concat(header, aead.update(plaintext), aead.final(), aead.getAuthTag());
}

describe('the vectors of RFC 9605', () => {
  function load(skip) {
    skip(!existsSync(FILE), 'they may not be copied, and ../shared/vectors/sframe-rfc9605.json is absent');
    return JSON.parse(readFileSync(FILE, 'utf8'));
  }

  test('headers with four bytes for each number are read, and no others', ({ skip }) => {
    const { header } = load(skip);
    expect(header).toHaveLength(289);
    for (const { kid, ctr, encoded } of header) {
      const frame = concat(hex.decode(encoded), new Uint8Array(24));
      expect(decodeHeader(frame)).toEqual(encoded.startsWith('bb') ? { kid, counter: ctr } : undefined);
    }
  });

  test('the reference gives those of AES_128_GCM_SHA256_128', ({ skip }) => {
    const vector = load(skip).sframe.find(({ cipher_suite }) => cipher_suite === AES_GCM.suite);
    const [base, metadata, plaintext, ct] = ['base_key', 'metadata', 'pt', 'ct'].map((name) =>
      hex.decode(vector[name]),
    );
    const header = ct.slice(0, -plaintext.length - 16);
    expect(
      reference(AES_GCM, { base, kid: vector.kid, counter: vector.ctr, header, metadata, plaintext }),
    ).toEqual(ct);
  });
});

test.each([
  [2 ** 24, 2 ** 24, 0, 155],
  [0x03fedcba, 0xf1e2d3c4, 1, 3001],
])('a frame under key %i and counter %i is that of the reference', (kid, counter, ...lengths) => {
  const [base, metadata, plaintext] = [32, ...lengths].map(randomBytes);
  const header = concat(Uint8Array.of(0xbb), bytesOf(kid, 4), bytesOf(counter, 4));
  const frame = reference(CHACHA, { base, kid, counter, header, metadata, plaintext });
  const key = deriveFrameKey(base, kid);
  expect(sealFrame(key, counter, plaintext, metadata)).toEqual(frame);
  expect(openFrame(key, frame, metadata)).toEqual(plaintext);
});

test('a frame with any byte changed stays shut', () => {
  const key = deriveFrameKey(randomBytes(32), 2 ** 24);
  const frame = sealFrame(key, 2 ** 24, utf8('speech'));
  expect(openFrame(key, frame)).toEqual(utf8('speech'));
  for (const [index, byte] of frame.entries())
    expect(openFrame(key, frame.with(index, byte ^ 1))).toBeUndefined();
});
