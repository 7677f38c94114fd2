import { expect, test } from 'vitest';
import { isMode, MODES, modeOf, SEALS } from './modes.ts';

test.each(MODES)('%s is recognised by its seals', (mode) => {
  expect(modeOf(SEALS[mode].caller, SEALS[mode].callee)).toBe(mode);
});

test.each([
  [undefined, 'ecies', 'plain'],
  ['ecies', 'aes', 'privasip1-ecies'],
] as const)('a caller in %s and a callee in %s claim no more than %s', (caller, callee, mode) => {
  expect(modeOf(caller, callee)).toBe(mode);
});

test('isMode knows the six modes and nothing else', () => {
  expect(MODES.filter(isMode)).toHaveLength(6);
  expect(['', 'PLAIN', 'privasip2-aes', 'constructor', '__proto__'].filter(isMode)).toEqual([]);
});
