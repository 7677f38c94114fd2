import { expect, test } from 'vitest';
import { LINK_LIMITS } from '../base/limits.ts';
import { createAccountKeys } from '../call-keys/account-keys.ts';
import { SEALED_LENGTHS } from './api.ts';
import { boxesOf, openLogo, openPage, sealPage } from './page.ts';

const keys = await createAccountKeys();
const link = { domain: 'minitrue.org', alias: 'a'.repeat(32), pin: keys.public.signing };

test('the largest page fits what the home takes, and opens', async () => {
  const logo = 'data:image/png;base64,'.padEnd(LINK_LIMITS.logoLength, 'A');
  const page = { logo, text: '\u0001'.repeat(LINK_LIMITS.pageTextLength) };
  const sealed = await sealPage(keys, link.alias, page);
  expect(sealed.length).toBe(SEALED_LENGTHS.page);
  expect(await openPage(sealed, link)).toEqual(page);
});

test("a page opens for no other link, and its logo can be nobody's URL", async () => {
  const sealed = await sealPage(keys, link.alias, { text: 'Hello' });
  await expect(openPage(sealed, { ...link, alias: 'b'.repeat(32) })).rejects.toThrow('bad_card');
  await expect(
    openPage(sealed, { ...link, pin: (await createAccountKeys()).public.signing }),
  ).rejects.toThrow('bad_card');
  const { logo } = boxesOf(
    await sealPage(keys, 'b'.repeat(32), { text: '', logo: 'data:image/png;base64,AA' }),
  );
  await expect(openLogo(logo, link)).rejects.toThrow('bad_card');
  await expect(sealPage(keys, link.alias, { text: '', logo: 'https://example.org/a.png' })).rejects.toThrow();
});
