import { expect, test } from 'vitest';
import { readInvitation } from '../api/invitation.ts';
import { base64url, randomBytes } from '../base/bytes.ts';
import { contactLink, isContactLink, readContactLink } from '../call-keys/contact-link.ts';
import { formatLink, readLink } from './link.ts';

const key = () => base64url(randomBytes(32));

const ENDINGS = [
  '.',
  ')',
  ').',
  ',',
  '>',
  '%3E',
  '"',
  '%22',
  '_',
  '-',
  '%E2%80%9D',
  '?utm_source=mail',
  '&a=b',
];
const damagesOf = (fragment) => [
  ...ENDINGS.map((ending) => fragment + ending),
  `#${encodeURIComponent(fragment.slice(1))}`,
  encodeURIComponent(encodeURIComponent(fragment)),
];

test('an invitation is read in spite of damage', () => {
  const token = 'Ab3_'.repeat(6);
  for (const fragment of damagesOf(`#invite=${token}`))
    expect(readInvitation(fragment), fragment).toBe(token);
  expect(readInvitation(`#invite=${token.slice(0, -1)}.`)).toBe(token.slice(0, -1));
});

test('a call link is read in spite of damage', () => {
  const link = { domain: 'minitrue.org', alias: 'ff'.repeat(16), pin: key() };
  for (const fragment of damagesOf(new URL(formatLink('https://minitrue.org', link)).hash)) {
    expect(readLink(fragment), fragment).toEqual(link);
  }
});

test.each(['a', 'ab', 'abc'])('the contact link of %s is read in spite of damage', (user) => {
  const holder = { address: { user, domain: 'miniluv.org' }, keys: { sealing: key(), signing: key() } };
  for (const fragment of damagesOf(contactLink('', holder).slice(1))) {
    const pasted = `<https://miniluv.org/${fragment}`;
    expect([isContactLink(pasted), readContactLink(pasted)], fragment).toEqual([true, holder]);
  }
});

test('a contact link that a space has split is not read as a shorter address', () => {
  const holder = { address: { user: 'a', domain: 'miniluv.org' }, keys: { sealing: key(), signing: key() } };
  const link = contactLink('', holder);
  expect(readContactLink(`${link.slice(0, -8)} ${link.slice(-8)}`)).toBeUndefined();
});
