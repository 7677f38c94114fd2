import { expect, test, vi } from 'vitest';
import { Call } from './call/call.ts';
import { newCall } from './call/call-state.ts';
import { DEFAULT_PREFERENCES } from './home/preferences.ts';
import { Phone } from './phone.ts';

const reroute = vi.hoisted(() => vi.fn());
vi.mock('./home-connection.ts', () => ({
  HomeConnection: class {
    run() {}
    reroute = reroute;
  },
}));

test('roaming that another tab starts during a call waits until that call and its BYE are over', () => {
  vi.useFakeTimers();
  const phone = new Phone({}, {}, DEFAULT_PREFERENCES);
  const call = new Call('id', newCall('outgoing', { user: 'julia', domain: 'miniluv.org' }, 'plain'), {
    connection: { closed: new AbortController().signal },
    preferences: DEFAULT_PREFERENCES,
    onChange: phone.calls.changed,
  });
  phone.calls.add(call);
  const way = () => [phone.state.preferences.visited?.realm, reroute.mock.calls.length];

  phone.prefer({ visited: { realm: 'minipax.org' } });
  vi.advanceTimersByTime(60_000);
  call.end('here');
  expect(way()).toEqual([undefined, 0]);
  vi.runAllTimers();
  expect(way()).toEqual(['minipax.org', 1]);
});
