import { expect, test } from 'vitest';
import { MODES, type Mode } from '../../../shared/sealed-id/modes.ts';
import { lookupMode, usableMode } from '../home/usable-modes.ts';
import { exposureOf } from './exposure.ts';

test.each([
  ['outgoing', 'privasip2-rsa', 'there', 'home:you transit: peerHome:them peer:them'],
  ['incoming', 'privasip2-ecies', 'there', 'home:you transit: peerHome:them peer:you,them'],
  ['outgoing', 'privasip1-aes', 'there', 'home:you,them transit:them peerHome:them peer:them'],
  ['incoming', 'privasip1-rsa', 'there', 'home:you transit:you peerHome:you,them peer:you,them'],
  ['outgoing', 'plain', 'there', 'home:you,them transit:you,them peerHome:you,them peer:you,them'],
  ['outgoing', 'privasip2-ecies', 'here', 'home:you,them peer:them'],
] as const)('who learns the names in an %s %s call with someone %s', (direction, mode, domain, expected) => {
  const rows = exposureOf({ direction, mode, peer: { domain, verified: true } }, 'here');
  const names = rows.map(
    (row) => `${row.observer}:${(['you', 'them'] as const).filter((side) => row[side])}`,
  );
  expect(names.join(' ')).toBe(expected);
});

test.each<[Mode, Mode[], Mode | undefined]>([
  ['privasip1-aes', MODES, 'privasip1-aes'],
  ['privasip2-ecies', ['plain', 'privasip2-rsa'], 'privasip2-rsa'],
  ['plain', ['privasip1-rsa'], 'privasip1-rsa'],
  ['privasip2-ecies', ['privasip1-ecies', 'plain'], undefined],
  ['privasip1-rsa', ['plain'], undefined],
])('%s, where %j are allowed, becomes %s', (wanted, allowed, expected) => {
  expect(usableMode(wanted, allowed)).toBe(expected);
});

test.each<[Mode, Mode[], Mode]>([
  ['plain', MODES, 'privasip2-ecies'],
  ['privasip2-rsa', MODES, 'privasip2-rsa'],
  ['privasip1-aes', ['privasip1-aes', 'privasip2-rsa'], 'privasip2-rsa'],
  ['privasip1-aes', ['privasip1-aes', 'plain'], 'privasip1-aes'],
])('the lookup for a call in %s, where %j are allowed, uses %s', (wanted, allowed, expected) => {
  expect(lookupMode(wanted, allowed)).toBe(expected);
});
