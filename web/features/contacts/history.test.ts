import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { lengthOf } from '../../../shared/vault/vault.ts';
import { step } from '../../phone/call/call-machine.ts';
import { newCall } from '../../phone/call/call-state.ts';
import { readBlock, silenceOf } from './call-screening.ts';
import { applyEdit } from './edits.ts';
import { entryOf } from './history.ts';
import { history, RESULTS } from './sections.ts';

const entry = (id, fields = {}) => ({
  id,
  at: 1_800_000_000,
  domain: 'miniluv.org',
  result: 'missed',
  ...fields,
});
const after = (...edits) => {
  const vault = { contacts: {} };
  for (const edit of edits) applyEdit(vault, edit);
  return vault;
};
const calls = (entries) => entries.map((entry) => ({ type: 'call', entry }));

test("whatever the order of devices' accounts of a call, the same one stands", () => {
  const accounts = [
    ...RESULTS.map((result) => entry('one', { result })),
    entry('one', { result: 'answered', seconds: 0 }),
  ];
  fc.assert(
    fc.property(fc.shuffledSubarray(accounts, { minLength: 1 }), (some) => {
      expect(history.of(after(...calls(some))).entries).toEqual([
        accounts.findLast((one) => some.includes(one)),
      ]);
    }),
    { seed: 1984 },
  );
});

test('the history has one length, and keeps about the last hundred calls', () => {
  const answered = { user: 'julia', result: 'answered', seconds: 100 };
  const many = Array.from({ length: 150 }, (_, i) => entry(String(i).padStart(12, '0'), answered));
  for (const entries of [many.slice(0, 1), [entry('one', { link: '“é”'.repeat(20) })], many])
    expect(lengthOf(history.of(after(...calls(entries))))).toBe(CLIENT_LIMITS.historyBytes);
  const kept = history.of(after(...calls(many))).entries;
  expect(kept).toEqual(many.slice(-kept.length).reverse());
  expect(kept.length).toBeGreaterThan(100);
});

test("no number of strangers' rings pushes out a call that was taken, or a contact's missed one", () => {
  const kept = [entry('missed', { user: 'julia' }), entry('taken', { user: 'syme', result: 'answered' })];
  const flood = Array.from({ length: 300 }, (_, i) =>
    entry(`${i}`, { user: `user${i}`, domain: `${i}.org` }),
  );
  const vault = after(
    { type: 'name', address: 'julia@miniluv.org', name: 'Julia' },
    ...calls([...kept, ...flood]),
  );
  const { entries } = history.of(vault);
  expect(entries.length).toBeLessThan(flood.length);
  expect([entries[0], ...entries.slice(-2)]).toEqual([flood.at(-1), ...kept.toReversed()]);
});

test('a word with a dot blocks the domain, unless the person knows a user of that name', () => {
  const vault = after({ type: 'name', address: 'j.dixon@minitrue.org', name: 'Julia' });
  const read = (typed) => readBlock(typed, vault, 'minitrue.org');
  expect([' Evil.org ', '@evil.org', 'evil.org@minitrue.org', 'syme', '@j.dixon'].map(read)).toEqual([
    '@evil.org',
    '@evil.org',
    'evil.org@minitrue.org',
    'syme@minitrue.org',
    '@j.dixon',
  ]);
  expect(() => read('j.dixon')).toThrow('block_ambiguous');
  expect(() => read('@')).toThrow('bad_address');
});

test('a history that is off is empty, and notes nothing', () => {
  const off = after(...calls([entry('one')]), { type: 'keepHistory', on: false }, ...calls([entry('two')]));
  expect(JSON.stringify(off)).not.toContain('miniluv');
});

test.each([
  ['pinned', undefined],
  ['unproven', true],
  // The key has changed, and has not been trusted.
  [undefined, true],
])('a caller whose trust is %s is noted as unproven: %s', (trust, unproven) => {
  const call = newCall('incoming', { user: 'julia', domain: 'miniluv.org', verified: true, trust }, 'plain');
  const [declined] = step(call, { type: 'ended', cause: 'here' }, 5000);
  expect(entryOf('one', declined, 5000)).toEqual(
    entry('one', { at: 5, user: 'julia', result: 'declined', unproven }),
  );
});

test('call screening silences those whom it names, and nobody else', () => {
  const julia = { user: 'julia', domain: 'miniluv.org', verified: true };
  const peers = [
    julia,
    { ...julia, user: undefined },
    { ...julia, verified: false },
    { ...julia, domain: 'minipax.org' },
  ];
  const silences = (edit) => peers.map((peer) => silenceOf(after({ on: true, ...edit }), peer) ?? 'rings');
  expect(silences({ type: 'doNotDisturb', on: false })).toEqual(['rings', 'rings', 'rings', 'rings']);
  expect(silences({ type: 'doNotDisturb' })).toEqual(['quiet', 'quiet', 'quiet', 'quiet']);
  expect(silences({ type: 'refuseHidden' })).toEqual(['rings', 'quiet', 'quiet', 'rings']);
  expect(silences({ type: 'block', whom: 'julia@miniluv.org' })).toEqual([
    'blocked',
    'rings',
    'blocked',
    'rings',
  ]);
  expect(silences({ type: 'block', whom: '@miniluv.org' })).toEqual([
    'blocked',
    'blocked',
    'blocked',
    'rings',
  ]);
});
