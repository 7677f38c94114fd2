import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { now } from '../../base/clock.ts';
import { OverloadError } from '../../base/errors.ts';
import { createQuotas } from './quotas.ts';
import { createReplayMemory } from './replay.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test('a value is spent once, and a full memory refuses instead of forgetting', async () => {
  const memory = createReplayMemory(2);
  const expires = now() + 60;
  expect(await Promise.all(['a', 'a', 'b'].map((value) => memory.spend(value, expires)))).toEqual([
    true,
    false,
    true,
  ]);
  await expect(memory.spend('c', expires)).rejects.toThrow(OverloadError);
  vi.advanceTimersByTime(60_000);
  expect(await memory.spend('a', expires)).toBe(false);
  expect(await memory.spend('c', now() + 60)).toBe(true);
});

test('a quota counts an IPv6 /64 as one source, spares loopback if told to, and recovers', async () => {
  const quotas = createQuotas({ exemptLoopback: true });
  const granted = async (source) =>
    (await Promise.all(Array.from({ length: 50 }, (_, i) => quotas.take('grants', source(i))))).filter(
      Boolean,
    ).length;
  expect(await granted((i) => `2001:db8::${i}`)).toBe(30);
  expect(await granted(() => '::ffff:127.0.0.1')).toBe(50);
  vi.advanceTimersByTime(60_000);
  expect(await quotas.take('grants', '2001:db8::1')).toBe(true);
});

test('no rate applies to an exempt address, however it is written, but does to its neighbours', async () => {
  const quotas = createQuotas({ exemptLoopback: false, exempt: ['192.0.2.7', '2001:db8:0::7'] });
  const admitted = async (source) =>
    (await Promise.all(Array.from({ length: 50 }, () => quotas.take('grants', source)))).filter(Boolean)
      .length;
  const sources = ['::ffff:192.0.2.7', '2001:db8::7', '192.0.2.8', '2001:db8::8'];
  expect(await Promise.all(sources.map(admitted))).toEqual([50, 50, 30, 30]);
});
