/** Two calls in one phone, and a transfer between them. The calls are real, and have no media. */
import { expect, test } from 'vitest';
import { DEFAULT_PREFERENCES } from '../home/preferences.ts';
import { Call } from './call.ts';
import { newCall } from './call-state.ts';
import { Calls } from './calls.ts';
import { handOver, preferencesAfter } from './transfer.ts';

class TestCall extends Call {
  told = [];
  constructor(...parameters) {
    super(...parameters);
    this.keys.send = (message) => this.told.push(message.result ?? message) > 0;
  }
}

function phone() {
  const seen = { state: {}, ended: [] };
  const calls = new Calls((state) => Object.assign(seen, { state }));
  calls.onEnded(({ id }) => seen.ended.push(id));
  const dependencies = {
    connection: { closed: new AbortController().signal },
    preferences: DEFAULT_PREFERENCES,
    onChange: calls.changed,
  };
  function add(user: string, direction = 'incoming') {
    const call = new TestCall(
      user,
      newCall(direction, { user, domain: 'miniluv.org' }, 'plain'),
      dependencies,
    );
    calls.add(call);
    return call;
  }
  const slots = () =>
    ['call', 'other', 'left'].map((slot) => {
      const call = seen.state[slot];
      return call && `${call.peer.user} ${call.inCall.held ? 'held' : call.phase}`;
    });
  return { calls, add, slots, ended: seen.ended };
}

function connect(call) {
  call.dispatch({ type: 'path', up: true });
  return call;
}

test('a second call has room only behind one that is up, and a third has none', () => {
  const { calls, add } = phone();
  const first = add('julia');
  expect(calls.hasRoom).toBe(false);
  connect(first);
  add('syme');
  expect(calls.hasRoom).toBe(false);
  expect(() => add('parsons')).toThrow(RangeError);
});

test('a swap holds one call and takes up the other, once that one is up', () => {
  const { calls, add, slots } = phone();
  const [julia, syme] = [connect(add('julia')), add('syme')];
  calls.swap();
  calls.swap();
  expect(slots()).toEqual(['syme ringing', 'julia held', undefined]);
  connect(syme);
  calls.swap();
  expect(slots()).toEqual(['julia connected', 'syme held', undefined]);
  expect(julia.told.map(({ held }) => held)).toEqual([true, false]);
});

test('a swap shows at once, also if the call in front was on hold already', () => {
  const { calls, add, slots } = phone();
  connect(add('julia')).hold(true);
  add('syme', 'outgoing');
  calls.swap();
  expect(slots()).toEqual(['syme dialling', 'julia held', undefined]);
});

test('when the call in front ends, the other comes back on hold, and each end is told once', () => {
  const { calls, add, slots, ended } = phone();
  const [julia, syme] = [connect(add('julia')), connect(add('syme'))];
  calls.swap();
  syme.end('there');
  expect(slots()).toEqual(['julia held', undefined, 'syme ended']);
  julia.end('here');
  julia.dispatch({ type: 'sent', message: 'BYE' });
  expect(slots()).toEqual(['julia ended', undefined, undefined]);
  expect(ended).toEqual(['syme', 'julia']);
});

test('a waiting call that gives up leaves the other alone', () => {
  const { calls, add, slots } = phone();
  connect(add('julia'));
  add('syme').end('missed');
  expect(slots()).toEqual(['julia connected', undefined, 'syme ended']);
  calls.dismiss();
  expect(slots()).toEqual(['julia connected', undefined, undefined]);
});

test.each([
  [connect, 'done', ['syme connected', undefined, 'julia ended']],
  [(call) => call.end('busy'), 'failed', ['julia connected', undefined, 'syme ended']],
])('a transfer ends the old call only if the new one comes up (%#)', (settle, result, expected) => {
  const { calls, add, slots } = phone();
  const [old, next] = [connect(add('julia')), add('syme', 'outgoing')];
  handOver(old, next);
  calls.swap();
  settle(next);
  expect(slots()).toEqual(expected);
  const resumed = result === 'failed' ? [{ type: 'hold', held: false }] : [];
  expect(old.told).toEqual(['agreed', { type: 'hold', held: true }, result, ...resumed]);
});

test.each(['mute', 'hold'])('after %s, the call that a transfer places is muted', (button) => {
  const { calls, add } = phone();
  const old = connect(add('julia'));
  old[button](true);
  const next = add('syme', 'outgoing');
  handOver(old, next);
  calls.swap();
  expect(connect(next).state.muted).toBe(true);
});

test('a muted person stays muted in whichever call comes to the front', () => {
  const { calls, add } = phone();
  const [julia, syme] = [connect(add('julia')), add('syme')];
  julia.mute(true);
  calls.swap();
  expect(connect(syme).state.muted).toBe(true);
  julia.mute(false);
  syme.end('there');
  expect(julia.state.muted).toBe(true);
});

test('a transfer never shows a name that was hidden, or that the person does not show', () => {
  const after = (shown, showName) =>
    preferencesAfter({ shown }, { ...DEFAULT_PREFERENCES, showName }).showName;
  expect([after(false, true), after(true, false), after(undefined, false)]).toEqual([false, false, false]);
  expect(after(true, true)).toBe(true);
  expect(preferencesAfter({ shown: false, mode: 'privasip2-rsa' }, { mode: 'plain' }).mode).toBe(
    'privasip2-rsa',
  );
});
