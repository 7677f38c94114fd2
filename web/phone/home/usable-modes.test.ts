import { expect, test } from 'vitest';
import type { Service } from '../../../shared/api/home.ts';
import { MODES } from '../../../shared/sealed-id/modes.ts';
import { ordinaryMode } from './usable-modes.ts';

const service: Service = { domain: 'a.test', now: 0, modes: MODES, opener: 'native', ordinary: true };

test("a call to an ordinary domain gives up the callee's seal, and never the caller's", () => {
  expect(MODES.map((mode) => ordinaryMode(mode, service))).toEqual([
    ...['privasip1-ecies', 'privasip1-rsa', 'privasip1-ecies', 'privasip1-rsa', 'privasip1-aes', 'plain'],
  ]);
});

test('it is not offered unless the operator allows both such domains and such a mode', () => {
  expect(ordinaryMode('privasip2-ecies', { ...service, ordinary: undefined })).toBeUndefined();
  expect(
    ordinaryMode('privasip2-ecies', { ...service, modes: ['privasip2-ecies', 'plain'] }),
  ).toBeUndefined();
});
