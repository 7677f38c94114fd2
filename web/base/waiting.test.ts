import { expect, test } from 'vitest';
import { abortable, backoff, pause } from './waiting.ts';

test('the backoff doubles up to 8 s, and jitter takes off up to half', () => {
  expect([0, 1, 3, 4, 2000].map((failures) => backoff(failures, 1))).toEqual([1000, 2000, 8000, 8000, 8000]);
  expect(backoff(1, 0)).toBe(1000);
});

test('an abort ends a wait, whether it comes before or during it', async () => {
  const controller = new AbortController();
  const waits = () => [pause(1e6, controller.signal), abortable(new Promise(() => {}), controller.signal)];
  const during = waits();
  controller.abort('closed');
  const ends = [{ status: 'fulfilled' }, { status: 'rejected', reason: 'closed' }];
  expect(await Promise.allSettled([...during, ...waits()])).toEqual([...ends, ...ends]);
});
