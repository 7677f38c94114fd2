import { expect, test } from 'vitest';
import { isPublicAddress, isPublicName } from './address-guard.ts';

test.each([
  ...[
    '127.0.0.1',
    '0.0.0.0',
    '10.1.2.3',
    '172.16.0.1',
    '192.168.1.1',
    '100.64.0.1',
    '169.254.1.1',
    '224.0.0.1',
  ],
  ...[
    '::',
    '::1',
    '::10.0.0.1',
    'fe80::1',
    'fd00::1',
    'ff02::1',
    '::ffff:10.0.0.1',
    '64:ff9b::a00:1',
    '2002:a00:1::',
  ],
])('%s is not public', (address) => expect(isPublicAddress(address)).toBe(false));

test.each(['93.184.216.34', '2606:2800:220:1::1'])('%s is public', (address) =>
  expect(isPublicAddress(address)).toBe(true),
);

test('names that only a local resolver could answer are not public', () => {
  const names = [
    'localhost',
    'intranet',
    'a.localhost',
    'printer.local',
    'db.internal',
    'a.test',
    'example.org',
  ];
  expect(names.filter(isPublicName)).toEqual(['example.org']);
});
