import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { concat } from '../../../shared/base/bytes.ts';
import { decodeEnvelope, type Envelope, encodeEnvelope } from '../../../shared/sealed-id/format.ts';
import { createWebCryptoOpener } from '../../../shared/sealed-id/open.ts';
import { testOpener } from '../../../shared/sealed-id/testing/conformance.ts';
import * as fixtures from '../../../shared/sealed-id/testing/fixtures.ts';
import { createOpener } from './opener.ts';

const { claims, decrypt, domain, keyPairs, now, SEEDED, SUITES, sealWith, secret } = fixtures;

const addon = await createOpener(domain, keyPairs);
const webCrypto = await createWebCryptoOpener(domain, keyPairs);
const skip = addon.kind !== 'native' && process.env.CI !== 'true';

const envelopeOf = (sealed: string) => decodeEnvelope(sealed) as Envelope;

test('the addon is built', (context) => {
  context.skip(skip, 'it is not, so its tests are skipped; install Rust and run `npm run build`');
  expect(addon.kind).toBe('native');
});

describe.skipIf(skip)('the addon', () => {
  testOpener(createOpener);

  describe.each(SUITES)('and WebCrypto, with %s,', (suite) => {
    test('open an ID to the same bytes, and both refuse any change to it', () =>
      fc.assert(
        fc.asyncProperty(claims, fc.nat(), fc.nat(7), async (claim, position, bit) => {
          const sealed = await sealWith(suite, claim);
          expect(await decrypt(addon, sealed)).toEqual(await decrypt(webCrypto, sealed));

          const { header, body } = envelopeOf(sealed);
          const bytes = concat(header, body);
          const flip = (byte: number, i: number) =>
            i === position % bytes.length ? byte ^ (1 << bit) : byte;
          const changed = encodeEnvelope(bytes.map(flip));
          expect(await decrypt(addon, changed)).toBeUndefined();
          expect(await decrypt(webCrypto, changed)).toBeUndefined();
        }),
        { ...SEEDED, numRuns: 200 },
      ));

    test('both refuse a body of any bytes and any length', async () => {
      const envelope = envelopeOf(await sealWith(suite, { user: 'smith', expires: now + 1 }));
      const { length } = envelope.body;
      // Zeros are a point of small order to X25519, and ones exceed any RSA modulus.
      const edges = [new Uint8Array(0), new Uint8Array(length), new Uint8Array(length).fill(0xff)];
      const bodies = fc.oneof(fixtures.bytesOfLength(length), fc.uint8Array({ maxLength: 600, size: 'max' }));
      await fc.assert(
        fc.asyncProperty(bodies, async (bytes) => {
          const forged = { ...envelope, body: concat(bytes) };
          expect(await addon.open(forged, secret)).toBeUndefined();
          expect(await webCrypto.open(forged, secret)).toBeUndefined();
        }),
        { ...SEEDED, examples: edges.map((body) => [body]) },
      );
    });
  });

  test.each([
    ['rsa', false],
    ['ecies', true],
    ['aes', true],
  ] as const)('opens %s within the turn of the event loop: %s', async (suite, expected) => {
    const envelope = envelopeOf(await sealWith(suite, { user: 'smith', expires: now + 1 }));
    let settled = false;
    const opening = addon.open(envelope, secret).then(() => {
      settled = true;
    });
    for (let microtasks = 0; microtasks < 20; microtasks++) await Promise.resolve();
    expect(settled).toBe(expected);
    await opening;
  });

  test('keeps RSA IDs in flight apart, even when their bytes are overwritten', async () => {
    const many = fc.sample(claims, { ...SEEDED, numRuns: 32 });
    const seals = await Promise.all(many.map((claim) => sealWith('rsa', claim)));
    const envelopes = seals.map(envelopeOf);
    const opening = Promise.all(envelopes.map((envelope) => addon.open(envelope)));
    for (const { body } of envelopes) body.fill(0);
    expect(await opening).toEqual(await Promise.all(seals.map((sealed) => decrypt(webCrypto, sealed))));
  });
});
