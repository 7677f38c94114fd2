import { expect, test } from 'vitest';
import { fromBase64url, randomBytes } from '../base/bytes.ts';
import { importAesKey } from '../base/cipher.ts';
import { flip } from '../call-keys/testing/people.ts';
import { newVault, openVault, sealVault } from './vault.ts';

const key = await importAesKey(randomBytes(32));
const empty = await newVault();
const contact = { keys: empty.keys.public, verified: false };
const withContacts = (count) => ({
  ...empty,
  contacts: Object.fromEntries(
    Array.from({ length: count }, (_, i) => [`someone${i}@minitrue.org`, contact]),
  ),
});

test('a vault keeps its contents, and the fields of a later release', async () => {
  const vault = { ...withContacts(2), history: [1] };
  expect(await openVault(await sealVault(vault, key), key)).toEqual(vault);
});

test('its size shows only a power of two, up to the limit', async () => {
  const blobs = await Promise.all([0, 150, 300, 1500].map((count) => sealVault(withContacts(count), key)));
  expect(blobs.map((blob) => (fromBase64url(blob).length - 29) / 1024)).toEqual([32, 32, 64, 256]);
  for (const blob of blobs) expect((await openVault(blob, key)).keys).toEqual(empty.keys);
  await expect(sealVault(withContacts(2000), key)).rejects.toThrow('vault_full');
});

test('another key, another version and an altered blob are refused', async () => {
  const blob = await sealVault(empty, key);
  await expect(openVault(blob, await importAesKey(randomBytes(32)))).rejects.toThrow('bad_vault');
  for (const bad of [flip(blob, 1), flip(blob, 9999), blob.slice(0, 8)])
    await expect(openVault(bad, key)).rejects.toThrow('bad_vault');
});
