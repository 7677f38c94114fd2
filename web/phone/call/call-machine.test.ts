import { expect, test } from 'vitest';
import { Failure } from '../../base/failure.ts';
import { step } from './call-machine.ts';
import { newCall } from './call-state.ts';

const peer = { user: 'julia', domain: 'miniluv.org', verified: true };
const reduce = (call, event) => step(call, event, event.at)[0];
const run = (direction, ...events) => events.reduce(reduce, newCall(direction, peer, 'privasip2-ecies'));
const actionsOf = (call, event) => step(call, event, 9).slice(1);

const answered = { type: 'answered' };
const up = (at) => ({ type: 'path', up: true, at });
const down = { type: 'path', up: false };
const ended = (cause) => ({ type: 'ended', cause, at: 9 });
const told = (message) => ({ type: 'message', from: 'there', message });

test('an answered call is connected only once media flows', () => {
  expect(run('outgoing', { type: 'ringing' }).phase).toBe('ringing');
  expect(run('outgoing', answered, down).phase).toBe('connecting');
  expect(run('outgoing', answered, up(5))).toMatchObject({ phase: 'connected', connectedAt: 5 });
});

test('late signalling does not take a connected call back', () => {
  expect(run('outgoing', up(5), answered, { type: 'ringing' }).phase).toBe('connected');
});

test('an interruption does not restart the timer', () => {
  const interrupted = run('incoming', answered, up(5), down);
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

test('an end-to-end call is connected only while protected frames flow and sound arrives', () => {
  const keyed = reduce({ ...run('outgoing', answered), endToEnd: true }, up(5));
  expect(keyed.phase).toBe('connecting');
  const flowing = reduce(keyed, { type: 'frames', frames: { state: 'flowing' }, at: 6 });
  expect(flowing).toMatchObject({ phase: 'connected', connectedAt: 6 });
  expect(reduce(flowing, { type: 'silent', silent: true }).phase).toBe('interrupted');
});

test('a closed socket ends a call only until its dialog is established', () => {
  const [closed, established] = [{ type: 'socket_closed' }, { type: 'established' }];
  expect(run('outgoing', closed).failure.code).toBe('connection_lost');
  expect(actionsOf(run('outgoing'), established)).toEqual([{ type: 'start_recovery' }]);
  expect(actionsOf(run('outgoing', established), established)).toEqual([]);
  expect(run('outgoing', established, up(5), closed).phase).toBe('connected');
});

test('the microphone stays off until the call is neither muted nor on hold', () => {
  const [hold, resume] = [true, false].map((held) => ({ type: 'held', held }));
  const [mute, unmute] = [true, false].map((muted) => ({ type: 'muted', muted }));
  expect(actionsOf(run('outgoing', up(5)), hold)).toEqual([
    { type: 'mute', muted: true },
    { type: 'stop_video' },
    { type: 'send', message: { type: 'hold', held: true } },
  ]);
  expect(actionsOf(run('outgoing', hold, mute), resume)[0]).toEqual({ type: 'mute', muted: true });
  expect(actionsOf(run('outgoing', hold, mute), unmute)).toEqual([{ type: 'mute', muted: true }]);
  expect(actionsOf(run('outgoing', hold), resume)[0]).toEqual({ type: 'mute', muted: false });
});

test('a call is released and left once, and waits for the BYE of a side that has said goodbye', () => {
  expect(actionsOf(run('incoming', up(5)), told({ type: 'bye' }))).toEqual([
    { type: 'release' },
    { type: 'leave', cause: 'there', afterMs: 2000 },
  ]);
  expect(actionsOf(run('incoming', ended('here')), ended('there'))).toEqual([]);
});

test('a transfer is ignored where it is not allowed, and refused while another is open', () => {
  const transfer = told({ type: 'transfer', target: peer });
  expect(run('incoming', up(5), transfer).inCall.transfer).toBeUndefined();
  const asked = reduce({ ...run('incoming', up(5)), transferable: true }, transfer);
  expect(actionsOf(asked, transfer)).toEqual([
    { type: 'send', message: { type: 'transfer-result', result: 'refused' } },
  ]);
  expect(reduce(asked, transfer).inCall.transfer.status).toBe('asked');
});

const accepts = told({ type: 'accepts', types: ['microphone'] });
const talking = [answered, up(5), { type: 'frames', frames: { state: 'flowing' } }].reduce(reduce, {
  ...run('outgoing'),
  endToEnd: true,
});
const microphone = (state) => ({ type: 'send', message: { type: 'microphone', state } });

test('every call says how its microphone is, first and on each change', () => {
  expect(actionsOf(talking, accepts)).toEqual([microphone('on')]);
  expect(actionsOf({ ...talking, textOnly: true }, accepts)).toEqual([microphone('none')]);
  expect(actionsOf(talking, { type: 'muted', muted: true })).toContainEqual(microphone('muted'));
  expect(actionsOf(talking, { type: 'microphone_taken', taken: true })).toEqual([
    microphone('taken'),
    { type: 'pause', paused: true },
  ]);
});

test('a paused call stays connected without frames, but not without a path', () => {
  const stale = { type: 'frames', frames: { state: 'reconnecting' } };
  expect(reduce(talking, stale).phase).toBe('interrupted');
  const paused = [told({ type: 'microphone', state: 'taken' }), stale].reduce(reduce, talking);
  expect(paused.phase).toBe('connected');
  expect(reduce(paused, down).phase).toBe('interrupted');
});

test('a transfer can be withdrawn by the side that asked, until the other has agreed', () => {
  const from = (side, message) => ({ type: 'message', from: side, message });
  const [withdrawn, agreed] = [{ type: 'transfer-withdrawn' }, { type: 'transfer-result', result: 'agreed' }];
  const after = (...events) =>
    [from('here', { type: 'transfer', target: peer }), ...events].reduce(reduce, talking).inCall.transfer
      .status;
  expect(after(from('here', withdrawn))).toBe('withdrawn');
  expect(after(from('there', withdrawn))).toBe('asked');
  expect(after(from('there', agreed), from('here', withdrawn))).toBe('agreed');
  expect(after(from('here', withdrawn), from('there', agreed))).toBe('agreed');
});

test.each([
  { type: 'transfer', target: peer },
  { type: 'hand-over', to: 'line', link: {} },
  { type: 'take-over' },
  { type: 'group', present: [{ role: 'supervisor', number: 1 }] },
])("a guest's $type does nothing to a member's phone", (message) => {
  const call = { ...run('incoming', up(5)), peer: { link: { alias: 'one' } }, transferable: false };
  expect(step(call, told(message), 9)).toEqual([call]);
});

test('only the caller, who makes every offer, can be asked for a new path', () => {
  const asked = told({ type: 'new-path', ufrag: 'old1' });
  expect(actionsOf(run('outgoing', up(5)), asked)).toEqual([{ type: 'hand_off', ufrag: 'old1' }]);
  expect(actionsOf(run('incoming', up(5)), asked)).toEqual([]);
});
