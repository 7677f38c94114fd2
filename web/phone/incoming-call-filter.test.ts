import { expect, test } from 'vitest';
import { newCall } from './call/call-state.ts';
import { Calls } from './call/calls.ts';
import { IncomingCallFilter } from './incoming-call-filter.ts';

function phone(blocked = []) {
  const calls = new Calls(() => {});
  const incomingFilter = new IncomingCallFilter(calls);
  const unheard = [];
  incomingFilter.silenceOf = ({ peer }) => (blocked.includes(peer.user) ? 'blocked' : undefined);
  incomingFilter.onEnded = ({ state }, silence) => unheard.push([state.peer.user, state.phase, silence]);

  function ring(user) {
    const ended = new AbortController();
    const call = {
      state: newCall('incoming', { user, domain: 'miniluv.org', verified: true }, 'plain'),
      ended: ended.signal,
      become(phase) {
        if (phase === 'ended') ended.abort();
        call.state = { ...call.state, phase };
        calls.changed();
        incomingFilter.reconsider();
      },
    };
    incomingFilter.admit(call);
    return call;
  }
  return { incomingFilter, ring, unheard, heard: () => calls.live.map(({ state }) => state.peer.user) };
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

test('a call that came while another rang is heard when there is room, and a third waits unheard', async () => {
  const { ring, heard, unheard } = phone();
  const [julia, syme] = [ring('julia'), ring('syme')];
  expect(heard()).toEqual(['julia']);
  julia.become('connecting');
  expect(heard()).toEqual(['julia']);
  julia.become('connected');
  expect(heard()).toEqual(['julia', 'syme']);
  syme.become('connected');
  ring('parsons').become('ended');
  await Promise.resolve();
  expect(unheard).toEqual([['parsons', 'ended', undefined]]);
});

test('no number of blocked calls keeps another from being heard', () => {
  const { ring, heard } = phone(['obrien']);
  for (let n = 0; n < 200; n++) ring('obrien');
  ring('julia');
  expect(heard()).toEqual(['julia']);
});
