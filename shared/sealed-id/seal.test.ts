import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bindingOf } from './seal.ts';
import { claims, now, SEEDED, SUITES, sealWith } from './testing/fixtures.ts';

const LENGTHS = { rsa: 347, ecies: 163, aes: 179 };

describe.each(SUITES)('seal with %s', (suite) => {
  test('gives one length, whatever the user and the purpose', () =>
    fc.assert(
      fc.asyncProperty(claims, async (claim) => {
        const sealed = await sealWith(suite, claim);
        expect(sealed).toHaveLength(LENGTHS[suite]);
        // RFC 3261 section 25.1: all unreserved, so no proxy has a reason to escape any.
        expect(sealed).toMatch(/^~[\w-]+$/);
      }),
      SEEDED,
    ));

  test('never gives the same text twice', async () => {
    const claim = { user: 'smith', expires: now + 1 };
    const seals = await Promise.all(Array.from({ length: 100 }, () => sealWith(suite, claim)));
    expect(new Set(seals).size).toBe(seals.length);
  });
});

describe('bindingOf', () => {
  test('depends on the method, the body and where one ends', async () => {
    const binding = await bindingOf('INVITE', 'v=0');
    expect(await bindingOf('INVITE', 'v=0')).toEqual(binding);
    expect(await bindingOf('MESSAGE', 'v=0')).not.toEqual(binding);
    expect(await bindingOf('INVITE', 'v=1')).not.toEqual(binding);
    expect(await bindingOf('INVITEv', '=0')).not.toEqual(binding);
  });

  test('refuses an empty body, which anyone could repeat', async () => {
    await expect(bindingOf('INVITE', '')).rejects.toThrow(RangeError);
  });
});
