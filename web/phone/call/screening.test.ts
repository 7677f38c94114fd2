import { expect, test } from 'vitest';
import { newVault } from '../../../shared/vault/vault.ts';
import { judge } from './screening.ts';

const domain = 'miniluv.org';
const holder = (user: string, key = 'old') => ({
  address: { user, domain },
  keys: { sealing: key, signing: key },
});
const { keys } = holder('');
const contacts = {
  [`julia@${domain}`]: { keys, verified: true },
  [`syme@${domain}`]: { keys, verified: false },
};
const vault = { ...(await newVault()), contacts };

test.each([
  ['a hidden caller', undefined, undefined, ''],
  ['a stranger', undefined, holder('obrien'), 'obrien first'],
  ['a contact', undefined, holder('syme'), 'syme pinned'],
  ['a verified contact in the clear', 'julia', holder('julia'), 'julia verified'],
  ['a contact with a new key', undefined, holder('julia', 'new'), 'julia contact_key_changed'],
  ['a name that does not verify', undefined, 'invalid', 'unproven'],
  ['a desk phone', 'obrien', undefined, 'obrien unproven'],
  ["a contact's name without a key", 'julia', undefined, 'julia unproven contact_unproven'],
  [
    "a contact's name with another's certificate",
    'julia',
    holder('obrien'),
    'julia unproven contact_unproven',
  ],
] as const)('%s', (_, user, claim, expected) => {
  const { peer, obstacle } = judge(vault, { user, domain, verified: true }, claim);
  expect([peer.user, peer.trust, obstacle?.code].filter(Boolean).join(' ')).toBe(expected);
});
