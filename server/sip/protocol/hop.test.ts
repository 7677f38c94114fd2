import { expect, test } from 'vitest';
import { readHop } from './hop.ts';

test('only an IPv6 address may stand in brackets', () => {
  expect(readHop('sips:[2001:db8::1]')).toEqual({ transport: 'tls', host: '2001:db8::1', port: 5061 });
  for (const host of ['2001:d2001::1', 'dead.beef', '192.0.2.1'])
    expect(readHop(`sip:[${host}]`)).toBeUndefined();
});
