import { existsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { domain, keyPairs, now, read, sealWith } from '../../../shared/sealed-id/testing/fixtures.ts';
import { signerOf, verifierOf } from '../../base/ed25519.ts';
import { createOpener } from './opener.ts';

vi.mock('node:fs', () => ({ existsSync: vi.fn() }));
vi.mock('node:module', () => ({
  createRequire: () => () => {
    throw new Error('invalid ELF header');
  },
}));

test('WebCrypto opens IDs where the addon was never built', async () => {
  vi.mocked(existsSync).mockReturnValue(false);
  const opener = await createOpener(domain, keyPairs);
  const claim = { user: 'smith', expires: now + 1 };
  expect(opener.kind).toBe('webcrypto');
  expect(await read(opener, await sealWith('ecies', claim))).toEqual(claim);
});

test('Node signs and verifies where the addon was never built', async () => {
  vi.mocked(existsSync).mockReturnValue(false);
  const { privateKey, publicKey } = await crypto.subtle.generateKey('Ed25519', false, ['sign', 'verify']);
  const signature = signerOf(privateKey).sign(Buffer.from('this'));
  const verifies = (text) => verifierOf(publicKey).verify(Buffer.from(text), signature);
  expect([verifies('this'), verifies('that')]).toEqual([true, false]);
});

test('an addon that does not load is an error, not a reason to fall back', async () => {
  vi.mocked(existsSync).mockReturnValue(true);
  await expect(createOpener(domain, keyPairs)).rejects.toMatchObject({
    code: 'addon_unloadable',
    cause: { message: 'invalid ELF header' },
  });
});
