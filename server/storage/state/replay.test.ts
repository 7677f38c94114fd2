import { expect, test } from 'vitest';
import { now } from '../../base/clock.ts';
import { passTime, setClock } from '../../testing/clocks.ts';
import { createReplayMemory } from './replay.ts';

test('a memory that began under a fast clock takes new values once the clock is set right', () => {
  const memory = createReplayMemory();
  const age = now() - memory.since;
  setClock(-7200);
  expect(now() - memory.since).toBeGreaterThanOrEqual(age);
});

test('setting the clock forward and back forgets nothing', async () => {
  const memory = createReplayMemory();
  const expires = now() + 300;
  await memory.spend('used', expires);
  setClock(7200);
  passTime(20);
  await memory.spend('another', now() + 300);
  setClock(-7200);
  expect(await memory.spend('used', expires)).toBe(false);
});
