import { expect, test } from 'vitest';
import { createAccountKeys } from './account-keys.ts';
import { contactLink, readContactLink } from './contact-link.ts';

const keys = (await createAccountKeys()).public;
const linkOf = (address) => contactLink('https://miniluv.org', { address, keys });

test('a link gives back its address and keys, and has them only in its fragment', () => {
  const longest = { user: 'j'.repeat(48), domain: `${`${'m'.repeat(62)}.`.repeat(4)}o` };
  for (const address of [{ user: 'julia', domain: 'miniluv.org' }, longest]) {
    expect(linkOf(address).split('#')[0]).toBe('https://miniluv.org/');
    expect(readContactLink(` ${linkOf(address)}\n`)).toEqual({ address, keys });
  }
});

test('a link that is short, of another version or without an address is refused', () => {
  const link = linkOf({ user: 'julia', domain: 'miniluv.org' });
  const noAddress = linkOf({ user: '<b>', domain: 'miniluv.org' });
  for (const bad of ['', link.slice(0, 101), link.replace('=A', '=B'), `${link}!A`, noAddress])
    expect(readContactLink(bad)).toBeUndefined();
});
