import { expect, test } from 'vitest';
import { base64url, equalBytes, fromBase64url, utf8, viewOf } from './bytes.ts';

test('base64url is unpadded, and each value has one text', () => {
  expect(base64url(Uint8Array.of(0xfb, 0xff))).toBe('-_8');
  expect(fromBase64url('-_8')).toEqual(Uint8Array.of(0xfb, 0xff));
  for (const text of ['-_9', '-_8=', '+/8', '-_8 ', 'A']) expect(() => fromBase64url(text), text).toThrow();
});

test('equalBytes sees a difference anywhere, and in length', () => {
  const same = ['abc', 'xbc', 'abx', 'ab', 'abc\0', ''].filter((text) => equalBytes(utf8(text), utf8('abc')));
  expect(same).toEqual(['abc']);
});

test('viewOf keeps to a part of a larger buffer', () => {
  const view = viewOf(Uint8Array.of(1, 2, 3, 4).subarray(1, 3));
  expect([view.byteLength, view.getUint16(0)]).toEqual([2, 0x0203]);
});
