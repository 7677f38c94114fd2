import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { randomBytes } from '../base/bytes.ts';
import { importAesKey } from '../base/cipher.ts';
import { section } from './section.ts';
import { newVault, openVault, sealVault } from './vault.ts';

const key = await importAesKey(randomBytes(32));
const notes = section('notes', z.array(z.object({ text: z.string() })), []);
const reopen = async (vault) => openVault(await sealVault(vault, key), key);

test('a section starts empty in each vault, and keeps what is put in it', async () => {
  const vault = await newVault();
  notes.of(vault).push({ text: 'room 101' });
  expect(notes.of(await reopen(vault))).toEqual([{ text: 'room 101' }]);
  expect(notes.of(await newVault())).toEqual([]);
});

test("a change keeps a later release's fields within the section", async () => {
  const vault = { ...(await newVault()), notes: [{ text: 'old', colour: 'red' }] };
  notes.of(vault).push({ text: 'new' });
  expect((await reopen(vault)).notes).toEqual([{ text: 'old', colour: 'red' }, { text: 'new' }]);
});

test('a section of another form is refused and left as it is', async () => {
  const vault = { ...(await newVault()), notes: 'later' };
  expect(() => notes.of(vault)).toThrow('bad_vault');
  expect(vault.notes).toBe('later');
});
