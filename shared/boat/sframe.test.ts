import { existsSync, readFileSync } from 'node:fs';
import { hex } from '@scure/base';
import { describe, expect, test } from 'vitest';
import { randomBytes, utf8 } from '../base/bytes.ts';
import { decodeHeader, deriveFrameKey, encodeHeader, openFrame, sealFrame } from './sframe.ts';

const FILE = new URL('../../../shared/vectors/sframe-rfc9605.json', import.meta.url);

describe('the vectors of RFC 9605', () => {
  function load(skip) {
    skip(!existsSync(FILE), 'they may not be copied, and ../shared/vectors/sframe-rfc9605.json is absent');
    // Some numbers exceed 2^53.
    return JSON.parse(readFileSync(FILE, 'utf8').replace(/("(?:kid|ctr)":\s*)(\d+)/g, '$1"$2"'));
  }

  test('headers', ({ skip }) => {
    const { header } = load(skip);
    expect(header).toHaveLength(289);
    for (const { kid, ctr, encoded } of header) {
      const expected = { kid: BigInt(kid), counter: BigInt(ctr), length: encoded.length / 2 };
      expect(hex.encode(encodeHeader(expected.kid, expected.counter))).toBe(encoded);
      expect(decodeHeader(hex.decode(encoded))).toEqual(expected);
      expect(decodeHeader(hex.decode(encoded.slice(0, -2)))).toBeUndefined();
    }
  });

  test('AES_128_GCM_SHA256_128', async ({ skip }) => {
    const vector = load(skip).sframe.find(({ cipher_suite }) => cipher_suite === 4);
    const [base, metadata, pt, ct] = ['base_key', 'metadata', 'pt', 'ct'].map((name) =>
      hex.decode(vector[name]),
    );
    const key = await deriveFrameKey(base, BigInt(vector.kid));
    expect(await sealFrame(key, BigInt(vector.ctr), pt, metadata)).toEqual(ct);
    expect(await openFrame(key, decodeHeader(ct), ct, metadata)).toEqual(pt);
  });
});

test('a frame with any byte changed stays shut', async () => {
  const key = await deriveFrameKey(randomBytes(32), 2n ** 24n);
  const frame = await sealFrame(key, 2n ** 24n, utf8('speech'));
  const header = decodeHeader(frame);
  expect(await openFrame(key, header, frame)).toEqual(utf8('speech'));
  for (const [index, byte] of frame.entries()) {
    expect(await openFrame(key, header, frame.with(index, byte ^ 1))).toBeUndefined();
  }
});
