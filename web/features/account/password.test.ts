import { createHash, hkdfSync } from 'node:crypto';
import { argon2id } from '@noble/hashes/argon2.js';
import { expect, test } from 'vitest';
import { oldKeysOf } from './old-password.ts';
import { checkNewPassword, generatePassword } from './password.ts';

test('an old sign-in key is the documented one, by an independent implementation', async () => {
  const salt = createHash('sha256').update('sotto password v1\0winston@minitrue.org').digest();
  const master = argon2id('caf\u00e9 fiction', salt, { m: 65_536, t: 3, p: 1, dkLen: 32 });
  const expected = Buffer.from(hkdfSync('sha256', master, '', 'sotto sign-in v1', 32)).toString('base64url');
  const typed = 'cafe\u0301 \ufb01ction';
  expect((await oldKeysOf(typed, 'winston@minitrue.org')).signInKey).toBe(expected);
});

test.each([
  ['🔑🔑🔑🔑', 'password_short'],
  ['x7'.repeat(129), 'password_long'],
  ['password123456789', 'password_guessable'],
  ['ｐａｓｓｗｏｒｄ１２３４', 'password_guessable'],
  ['Qwertyuiop!', 'password_guessable'],
  ['winston@minitrue.org', 'password_guessable'],
  ['minitrue1984', 'password_guessable'],
])('%s is refused', (password, code) =>
  expect(checkNewPassword(password, password, 'winston@minitrue.org')).rejects.toThrow(code),
);

test('a generated password passes, if it is typed twice', async () => {
  const [password, other] = [generatePassword(), generatePassword()];
  await expect(checkNewPassword(password, password)).resolves.toBeUndefined();
  await expect(checkNewPassword(password, other)).rejects.toThrow('password_mismatch');
});
