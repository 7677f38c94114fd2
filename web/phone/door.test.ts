import { expect, test } from 'vitest';
import { newCall } from './call-state.ts';
import { Calls } from './calls.ts';
import { Door } from './door.ts';

function phone(blocked = []) {
  const calls = new Calls(() => {});
  const door = new Door(calls);
  const unheard = [];
  door.silenceOf = ({ peer }) => (blocked.includes(peer.user) ? 'blocked' : undefined);
  door.onEnded = ({ state }, silence) => unheard.push([state.peer.user, state.phase, silence]);

  function ring(user) {
    const ended = new AbortController();
    const call = {
      state: newCall('incoming', { user, domain: 'miniluv.org', verified: true }, 'plain'),
      ended: ended.signal,
      become(phase) {
        if (phase === 'ended') ended.abort();
        call.state = { ...call.state, phase };
        calls.changed();
        door.reconsider();
      },
    };
    door.admit(call);
    return call;
  }
  return { door, ring, unheard, heard: () => calls.live.map(({ state }) => state.peer.user) };
}

test('a blocked call is never heard, and keeps nobody else from being heard', async () => {
  const { ring, heard, unheard } = phone(['obrien']);
  const obrien = ring('obrien');
  ring('julia').become('ended');
  ring('syme');
  expect(heard()).toEqual(['syme']);
  obrien.become('ended');
  await Promise.resolve();
  expect(unheard).toEqual([['obrien', 'ended', 'blocked']]);
});

test('further calls do not show whether the first is heard, on an idle phone or in a call', () => {
  for (const inCall of [false, true]) {
    const [open, shut] = [[], ['obrien']].map((blocked) => {
      const { door, ring } = phone(blocked);
      if (inCall) ring('julia').become('connected');
      return Array.from({ length: 64 }, () => ring('obrien') && [door.isBusy, door.isFree]);
    });
    expect(shut).toEqual(open);
    expect(open.findIndex(([busy]) => busy)).toBe(63);
  }
});

test('a call that came while another rang is heard when there is room, and two calls make the phone busy', () => {
  const { door, ring, heard } = phone();
  const [julia, syme] = [ring('julia'), ring('syme')];
  expect(heard()).toEqual(['julia']);
  julia.become('connecting');
  expect([heard(), door.isBusy]).toEqual([['julia'], true]);
  julia.become('connected');
  expect([heard(), door.isBusy]).toEqual([['julia', 'syme'], false]);
  syme.become('connected');
  expect(door.isBusy).toBe(true);
});
