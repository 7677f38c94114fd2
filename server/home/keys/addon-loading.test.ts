import { existsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { domain, keyPairs, now, read, sealWith } from '../../../shared/sealed-id/testing/fixtures.ts';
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

test('an addon that does not load is an error, not a reason to fall back', async () => {
  vi.mocked(existsSync).mockReturnValue(true);
  await expect(createOpener(domain, keyPairs)).rejects.toMatchObject({
    code: 'addon_unloadable',
    cause: { message: 'invalid ELF header' },
  });
});
