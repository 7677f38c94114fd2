import { expect, test } from 'vitest';
import { readCallingDomain, writeCallingDomain } from './calling-domain.ts';

const calling = { domain: 'miniluv.org', signingKey: 'A'.repeat(43), recordDays: 7 };
const header = writeCallingDomain(calling, 'secret', 'v=0');

test('the header is read only unchanged, by its device, and for its own domain and offer', () => {
  expect(readCallingDomain(header, 'miniluv.org', 'secret', 'v=0')).toEqual(calling);
  for (const changed of [
    [undefined, 'miniluv.org', 'secret', 'v=0'],
    [header.replace('A', 'B'), 'miniluv.org', 'secret', 'v=0'],
    [header.replace('.7.', '.0.'), 'miniluv.org', 'secret', 'v=0'],
    [header, 'minipax.org', 'secret', 'v=0'],
    [header, 'miniluv.org', 'another', 'v=0'],
    [header, 'miniluv.org', 'secret', 'v=1'],
  ]) {
    expect(readCallingDomain(...changed)).toBeUndefined();
  }
});
