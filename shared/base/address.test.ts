import { describe, expect, test } from 'vitest';
import { formatAddress, isDomain, isUser, readAddress } from './address.ts';

describe('readAddress', () => {
  test.each([
    ['julia', 'julia@minitrue.org'],
    ['  Julia@MiniLuv.ORG ', 'julia@miniluv.org'],
    ['SIP:julia@miniluv.org', 'julia@miniluv.org'],
    ['sips:julia', 'julia@minitrue.org'],
    ['o.brien_+-0@miniluv.org.', 'o.brien_+-0@miniluv.org'],
    ['julia@bücher.example', 'julia@xn--bcher-kva.example'],
    ['julia@localhost', 'julia@localhost'],
  ])('reads "%s" as %s', (typed, expected) => {
    const address = readAddress(typed, 'minitrue.org');
    expect(address && formatAddress(address)).toBe(expected);
  });

  test.each([
    '',
    '@miniluv.org',
    'julia@',
    'ju lia',
    'jülia',
    '~AhI0',
    'julia@miniluv.org@minitrue.org',
    'julia@miniluv.org:5060',
    'julia@miniluv.org/path',
    'julia@miniluv.org;transport=udp',
    'julia@mini\nluv.org',
    'julia@mini%6cuv.org',
    'julia@127.0.0.1',
    'julia@2130706433',
    'julia@0x7f.1',
    'julia@[::1]',
  ])('refuses %j', (typed) => {
    expect(readAddress(typed, 'minitrue.org')).toBeUndefined();
  });
});

test('a user ID has 1 to 48 characters, and is not tidied', () => {
  expect(['a', 'a'.repeat(48)].filter((user) => !isUser(user))).toEqual([]);
  expect(['', 'a'.repeat(49), 'A', 'a\n', ' a'].filter(isUser)).toEqual([]);
});

test('a domain keeps to RFC 1035 section 2.3, and is no IP address', () => {
  const ofLength = (length: number) => `${'a.'.repeat(120)}${'a'.repeat(length - 240)}`;
  const good = ['a', '1984.org', 'a-b.org', `${'a'.repeat(63)}.org`, ofLength(253)];
  const bad = ['', 'A.org', 'a..org', 'a.org.', '-a.org', 'a-.org', 'a_b.org', `${'a'.repeat(64)}.org`];
  expect(good.filter((domain) => !isDomain(domain))).toEqual([]);
  expect([...bad, ofLength(254), '10.0.0.1', 'a.0x1f'].filter(isDomain)).toEqual([]);
});
