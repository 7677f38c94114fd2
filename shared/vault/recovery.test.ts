import { expect, test } from 'vitest';
import { randomBytes } from '../base/bytes.ts';
import { newRecoveryCode, readRecoveryCode, recoveryKeysOf, sealVaultSecret } from './recovery.ts';

const keysOf = (code, address = 'winston@minitrue.org') => recoveryKeysOf(readRecoveryCode(code), address);

test('a code is read as a person would copy it, and nothing else is', () => {
  const code = '0123-4567-89AB-CDEF-GHJK-MNPQ-RSTV-WXYZ';
  expect(readRecoveryCode(code)).toHaveLength(20);
  expect(readRecoveryCode(' ol23 4567 89ab cdef\nghjk mnpq rstv wxyz')).toEqual(readRecoveryCode(code));
  for (const bad of ['', code.slice(1), `${code}0`, code.replace('V', 'U'), code.replace('K', '\u212a')])
    expect(readRecoveryCode(bad)).toBeUndefined();
  expect(newRecoveryCode()).toMatch(/^(\w{4}-){7}\w{4}$/);
});

test('only the same code, for the same account, opens what was sealed to it', async () => {
  const [code, secret] = [newRecoveryCode(), randomBytes(32)];
  const sealed = await sealVaultSecret(secret, (await keysOf(code)).publicKey);
  expect(await (await keysOf(code)).open(sealed)).toEqual(secret);
  for (const other of [await keysOf(newRecoveryCode()), await keysOf(code, 'julia@minitrue.org')])
    await expect(other.open(sealed)).rejects.toThrow('bad_vault');
});
