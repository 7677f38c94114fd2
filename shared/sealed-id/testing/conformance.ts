import { hex } from '@scure/base';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { base64url, randomBytes } from '../../base/bytes.ts';
import { decodeEnvelope, type Envelope } from '../format.ts';
import type { KeyPair, Opener } from '../open.ts';
import { bindingOf } from '../seal.ts';
import * as fixtures from './fixtures.ts';

const { claims, decrypt, domain, keyPairs, keys, now, read, SEEDED, sealWith, secret } = fixtures;

/** What every opener must do. */
export function testOpener(create: (domain: string, keys: KeyPair[]) => Promise<Opener>): void {
  const claim = { user: 'smith', expires: now + 1 };
  let opener: Opener;
  beforeAll(async () => {
    opener = await create(domain, keyPairs);
  });

  test.each(fixtures.valid)('opens the $suite vector of purpose $purpose', async (vector) => {
    const binding = vector.method ? await bindingOf(vector.method, vector.body) : undefined;
    expect(await decrypt(opener, vector.sealed)).toEqual(hex.decode(vector.plaintext));
    expect(await read(opener, vector.sealed, binding)).toMatchObject({
      user: vector.id,
      expires: vector.expires,
    });
  });

  test.each(fixtures.invalid)('refuses the vector: $why', async ({ sealed }) => {
    expect(await read(opener, sealed)).toBeUndefined();
  });

  describe.each(fixtures.SUITES)('%s', (suite) => {
    test('opens whatever is sealed to it', () =>
      fc.assert(
        fc.asyncProperty(claims, async (any) => {
          expect(await read(opener, await sealWith(suite, any), any.binding)).toEqual(any);
        }),
        SEEDED,
      ));

    test('opens nothing for another domain that has the same keys', async () => {
      const other = await create('miniluv.org', keyPairs);
      expect(await decrypt(other, await sealWith(suite, claim))).toBeUndefined();
    });
  });

  test('opens an aes ID only with the secret of its device', async () => {
    const envelope = decodeEnvelope(await sealWith('aes', claim)) as Envelope;
    for (const wrong of [undefined, randomBytes(0), randomBytes(32), randomBytes(1000)]) {
      expect(await opener.open(envelope, wrong)).toBeUndefined();
    }
    expect(await opener.open(envelope, secret)).toBeDefined();
  });

  test('finds a key by suite and id while keys overlap, and not once it is retired', async () => {
    const next = { ...keys.ecies, id: keys.rsa.id, privateKey: base64url(randomBytes(32)) };
    const overlapping = await create(domain, [next, ...keyPairs]);
    const rotated = await create(domain, [next]);
    for (const sealed of [await sealWith('rsa', claim), await sealWith('ecies', claim)]) {
      expect(await read(overlapping, sealed)).toEqual(claim);
      expect(await read(rotated, sealed)).toBeUndefined();
    }
  });

  test.each(keyPairs)('rejects a malformed $suite key when it is loaded', async (pair) => {
    await expect(create(domain, [{ ...pair, privateKey: 'AAAA' }])).rejects.toThrow();
  });
}
