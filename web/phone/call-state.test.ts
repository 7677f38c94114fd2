import { expect, test } from 'vitest';
import { Failure } from '../failure.ts';
import { type CallEvent, type CallState, type Cause, newCall, reduce } from './call-state.ts';

const peer = { user: 'julia', domain: 'miniluv.org', verified: true };
const run = (direction: CallState['direction'], ...events: CallEvent[]) =>
  events.reduce(reduce, newCall(direction, peer, 'privasip2-ecies'));

const answered: CallEvent = { type: 'answered' };
const up = (at: number): CallEvent => ({ type: 'media_up', at });
const ended = (cause: Cause): CallEvent => ({ type: 'ended', cause, at: 9 });

test('an answered call is connected only once media flows', () => {
  expect(run('outgoing', { type: 'ringing' }).phase).toBe('ringing');
  expect(run('outgoing', answered, { type: 'media_down' }).phase).toBe('connecting');
  expect(run('outgoing', answered, up(5))).toMatchObject({ phase: 'connected', connectedAt: 5 });
});

test('late signalling does not take a connected call back', () => {
  expect(run('outgoing', up(5), answered, { type: 'ringing' }).phase).toBe('connected');
});

test('an interruption does not restart the timer', () => {
  const interrupted = run('incoming', answered, up(5), { type: 'media_down' });
  expect(interrupted.phase).toBe('interrupted');
  expect(reduce(interrupted, up(8))).toMatchObject({ phase: 'connected', connectedAt: 5 });
});

test.each([
  ['outgoing', [], 'here', 'cancelled'],
  ['outgoing', [], 'busy', 'busy'],
  ['incoming', [], 'here', 'rejected'],
  ['incoming', [], 'there', 'missed'],
  ['incoming', [answered], 'there', 'finished'],
  ['outgoing', [answered, up(5)], 'here', 'finished'],
] as const)('an %s call after %j, ended by %s, is %s', (direction, events, cause, outcome) => {
  expect(run(direction, ...events, ended(cause))).toMatchObject({ phase: 'ended', outcome, endedAt: 9 });
});

test('a call that could not be answered rings on, and can still be missed', () => {
  const failure = new Failure('microphone_refused');
  const call = run('incoming', answered, { type: 'answer_failed', failure });
  expect(call).toMatchObject({ phase: 'ringing', failure });
  expect(reduce(call, answered).failure).toBeUndefined();
  expect(reduce(call, ended('there'))).toMatchObject({ outcome: 'missed', failure: undefined });
});

test('an ended call keeps its first cause, and still records its BYE', () => {
  const failure = new Failure('media_lost');
  const call = run('outgoing', ended(failure), up(10), ended('there'), { type: 'sent', message: 'BYE' });
  expect(call).toMatchObject({ phase: 'ended', failure, sent: ['BYE'] });
  expect(call.outcome).toBeUndefined();
});

test('the record of messages is bounded', () => {
  expect(run('incoming', ...Array(500).fill({ type: 'sent', message: '200' })).sent).toHaveLength(50);
});
