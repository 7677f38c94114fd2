import { expect, test } from 'vitest';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { step } from './call-machine.ts';
import { newCall } from './call-state.ts';
import { NOTHING_IN_CALL, reduceInCall } from './in-call-state.ts';

const said = (from, message) => ({ type: 'message', from, message });
const ask = (user: string, from = 'there') =>
  said(from, { type: 'transfer', target: { user, domain: 'a.org' } });
const reply = (result: string, from = 'here') => said(from, { type: 'transfer-result', result });
const run = (...events) => events.reduce(reduceInCall, NOTHING_IN_CALL);

test('texts are bounded, and go with the call', () => {
  const text = said('there', { type: 'text', body: 'secret' });
  const { texts } = run(...Array(CLIENT_LIMITS.texts + 5).fill(text));
  expect([texts.length, texts[0].number]).toEqual([CLIENT_LIMITS.texts, 6]);
  const call = [text, { type: 'ended', cause: 'here' }].reduce(
    (call, event) => step(call, event, 1)[0],
    newCall('incoming', {}, 'plain'),
  );
  expect(JSON.stringify(call)).not.toContain('secret');
});

test('the other side can neither change an open question nor answer it', () => {
  const { transfer } = run(ask('syme'), ask('obrien'), reply('refused', 'there'), reply('agreed', 'there'));
  expect(transfer).toMatchObject({ target: { user: 'syme' }, status: 'asked' });
});

test('the other side can ask only so often', () => {
  const rounds = Array(CLIENT_LIMITS.transfers - 1)
    .fill([ask('syme'), reply('refused')])
    .flat();
  expect(run(...rounds, ask('syme')).transfer.status).toBe('asked');
  expect(run(...rounds, ask('syme'), reply('refused'), ask('syme')).transfer.status).toBe('refused');
});

test('a dismissed transfer is news again when its result comes', () => {
  const asked = run(ask('syme', 'here'));
  const closed = reduceInCall(asked, { type: 'dismissed', transfer: asked.transfer });
  expect(closed.dismissed).toBe(closed.transfer);
  const refused = reduceInCall(closed, reply('refused', 'there'));
  expect(refused.dismissed).not.toBe(refused.transfer);
});
