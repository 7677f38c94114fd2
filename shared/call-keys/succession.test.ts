import { expect, test } from 'vitest';
import { createAccountKeys } from './account-keys.ts';
import { signSuccession, succeeds } from './succession.ts';

const address = { user: 'julia', domain: 'minitrue.org' };
const [present, thief, ...earlier] = await Promise.all(Array.from({ length: 8 }, createAccountKeys));
const holder = { address, keys: present.public };
const renewed = { ...holder, succession: await signSuccession(earlier, holder) };

test('the first keys and the three latest lead on to the new ones', async () => {
  const found = await Promise.all(earlier.map((keys) => succeeds(keys.public, renewed)));
  expect(found).toEqual([true, false, false, true, true, true]);
});

test('a home cannot use it for other keys or another name, or make one of its own', async () => {
  const own = { address, keys: thief.public };
  for (const forged of [
    { ...renewed, keys: { ...present.public, sealing: thief.public.sealing } },
    { ...renewed, address: { ...address, user: 'obrien' } },
    { ...own, succession: await signSuccession([{ ...thief }], own) },
    { ...own, succession: '?' },
    own,
  ])
    expect(await succeeds(earlier[0].public, forged)).toBe(false);
});
