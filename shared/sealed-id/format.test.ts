import { hex } from '@scure/base';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeClaim, decodeEnvelope, encodeClaim, encodeEnvelope, encodeHeader, suiteOf } from './format.ts';
import { bindingOf } from './seal.ts';
import { claims, now, SEEDED, valid } from './testing/fixtures.ts';

describe('a claim', () => {
  test.each(valid)('has the bytes of the $suite vector of purpose $purpose', async (vector) => {
    const binding = vector.method ? await bindingOf(vector.method, vector.body) : undefined;
    expect(hex.encode(encodeClaim({ user: vector.id, expires: vector.expires, binding }))).toBe(
      vector.plaintext,
    );
  });

  test.each([
    [0, false],
    [1, true],
    [600, true],
    [601, false],
  ])('that expires in %i seconds is accepted: %s', (ahead, accepted) => {
    const claim = { user: 'smith', expires: now + ahead };
    expect(decodeClaim(encodeClaim(claim), now)).toEqual(accepted ? claim : undefined);
  });

  test('is accepted only in its own place, and a target only with its own request', () => {
    const [zero, one] = [new Uint8Array(16), new Uint8Array(16).fill(1)];
    const self = { user: 'smith', expires: now + 1 };
    const target = { ...self, binding: zero };
    expect(decodeClaim(encodeClaim(target), now, zero)).toEqual(target);
    expect(decodeClaim(encodeClaim(target), now, one)).toBeUndefined();
    expect(decodeClaim(encodeClaim(target), now)).toBeUndefined();
    expect(decodeClaim(encodeClaim(self), now, zero)).toBeUndefined();
  });

  test('has no second encoding', () => {
    const change = fc.tuple(fc.nat(69), fc.integer({ min: 1, max: 255 }));
    fc.assert(
      fc.property(claims, change, (claim, [at, bits]) => {
        const changed = encodeClaim(claim).map((byte, i) => (i === at ? byte ^ bits : byte));
        expect(decodeClaim(changed, now, claim.binding)).not.toEqual(claim);
      }),
      { ...SEEDED, numRuns: 2000 },
    );
  });

  test.each([0, 69, 71])('of %i bytes is refused', (length) => {
    const plaintext = encodeClaim({ user: 'smith', expires: now + 1 });
    const resized = Uint8Array.from({ length }, (_, i) => plaintext[i] ?? 0);
    expect(decodeClaim(resized, now)).toBeUndefined();
  });

  test.each(['', 'Smith', 'x'.repeat(49)])('cannot be made for the user "%s"', (user) => {
    expect(() => encodeClaim({ user, expires: now })).toThrow(RangeError);
  });
});

describe('an envelope', () => {
  const body = new Uint8Array(118).fill(0xff);
  const header = encodeHeader('ecies', 0xfedc);
  const sealed = encodeEnvelope(header, body);

  test('comes apart as it was put together', () => {
    expect(header).toEqual(Uint8Array.of(2, 0xfe, 0xdc));
    expect(decodeEnvelope(sealed)).toEqual({ suite: 'ecies', keyId: 0xfedc, header, body });
  });

  test.each([
    ['nothing in it', '~'],
    ['no tilde', sealed.slice(1)],
    ['padding', `${sealed}==`],
    ['white space', `${sealed}\n`],
    ['the other base64 alphabet', sealed.replaceAll('_', '/')],
    ['an unknown suite', encodeEnvelope(Uint8Array.of(4, 0, 0), body)],
    ["another suite's length", encodeEnvelope(encodeHeader('aes', 0), body)],
  ])('with %s is refused', (_, text) => {
    expect(decodeEnvelope(text)).toBeUndefined();
  });
});

test.each(valid)(
  'the length of the $suite vector of purpose $purpose tells its suite',
  ({ suite, sealed }) => {
    expect([sealed, `${sealed}A`, `a${sealed.slice(1)}`].map(suiteOf)).toEqual([suite, undefined, undefined]);
  },
);
