import { expect, test } from 'vitest';
import { randomBytes } from '../base/bytes.ts';
import { importAesKey } from '../base/cipher.ts';
import { makeRoom } from './padding.ts';
import { lengthOf, newVault, sealVault } from './vault.ts';

const key = await importAesKey(randomBytes(32));

test('a write has the same size whether or not it pins a caller, as the vault fills and doubles', async () => {
  const vault = await newVault();
  const sizes = new Set();
  for (let call = 1; lengthOf(vault) < 34_000; call++) {
    makeRoom(vault, () => call % 30 === 0);
    const hidden = await sealVault(vault, key);
    vault.contacts[`someone${call}@minitrue.org`] = { keys: vault.keys.public, verified: false };
    expect((await sealVault(vault, key)).length).toBe(hidden.length);
    sizes.add(vault.paddedTo);
  }
  expect([...sizes]).toEqual([32_768, 65_536]);
});

test('a vault with room does not grow, and none shrinks or passes the limit', async () => {
  for (const [before, filler, after] of [
    [32_768, 0, 32_768],
    [32_768, 40_000, 65_536],
    [131_072, 0, 131_072],
    [262_144, 260_000, 262_144],
  ]) {
    const vault = { ...(await newVault()), paddedTo: before, filler: 'x'.repeat(filler) };
    makeRoom(vault, () => true);
    expect(vault.paddedTo).toBe(after);
  }
});
