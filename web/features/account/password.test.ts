import { createHash, hkdfSync } from 'node:crypto';
import { argon2id } from '@noble/hashes/argon2.js';
import { expect, test } from 'vitest';
import { checkNewPassword, deriveMaster, signInKeyOf } from './password.ts';

test('the sign-in key is the documented one, by an independent implementation', async () => {
  const salt = createHash('sha256').update('sotto password v1\0winston@minitrue.org').digest();
  const master = argon2id('caf\u00e9 fiction', salt, { m: 65_536, t: 3, p: 1, dkLen: 32 });
  const expected = Buffer.from(hkdfSync('sha256', master, '', 'sotto sign-in v1', 32)).toString('base64url');
  const typed = 'cafe\u0301 \ufb01ction';
  expect(await signInKeyOf(await deriveMaster(typed, 'winston@minitrue.org'))).toBe(expected);
});

test('a new password has eight characters, not eight code units, and is typed twice', () => {
  expect(() => checkNewPassword('🔑🔑🔑🔑', '🔑🔑🔑🔑')).toThrow('password_short');
  expect(() => checkNewPassword('eight888', 'eight889')).toThrow('password_mismatch');
  expect(() => checkNewPassword('eight888', 'eight888')).not.toThrow();
});
