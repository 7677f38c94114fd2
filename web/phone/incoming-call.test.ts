import { NameAddrHeader, URI } from 'sip.js';
import { expect, test } from 'vitest';
import { readInvite } from './incoming-call.ts';

const read = (user: string, headers: Record<string, string>) =>
  readInvite({
    from: new NameAddrHeader(new URI('sip', user, 'miniluv.org'), 'Big Brother', {}),
    getHeader: (name) => headers[name],
  });

test('a sealed caller has a domain and no name', () => {
  const { peer, mode } = read('~AhI0', { 'Sotto-Mode': 'privasip2-rsa', 'Sotto-Provenance': 'signed' });
  expect([peer, mode]).toEqual([{ domain: 'miniluv.org', verified: true }, 'privasip2-rsa']);
});

test('missing or contradictory headers claim the least', () => {
  expect(read('~AhI0', {})).toMatchObject({ mode: 'plain', peer: { verified: false } });
  expect(read('obrien', { 'Sotto-Mode': 'privasip2-rsa' })).toMatchObject({
    mode: 'plain',
    peer: { user: 'obrien' },
  });
});
