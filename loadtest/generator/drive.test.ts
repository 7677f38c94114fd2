import { afterEach, expect, test, vi } from 'vitest';
import { drive } from './drive.ts';

const setup = { signal: new AbortController().signal };
afterEach(() => vi.restoreAllMocks());

test('a call that is sent late is timed from when it was due', async () => {
  let time = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => time);
  const stall = async () => (time += 1000);
  const instant = async () => time;
  const { delaysMs } = await drive(setup, [stall, instant, instant], { rate: 10 });
  expect(delaysMs).toEqual([1000, 900, 800]);
});

test('a queue holds its number of calls, and counts those that fail', async () => {
  let [inFlight, most] = [0, 0];
  const jobs = Array.from({ length: 20 }, (_, index) => async () => {
    most = Math.max(most, ++inFlight);
    await new Promise(setImmediate);
    inFlight--;
    if (index % 10 === 0) throw new Error('503 to INVITE');
    return performance.now();
  });
  const { calls, delaysMs, failures } = await drive(setup, jobs, { queue: 4 });
  expect([most, calls, delaysMs.length]).toEqual([4, 20, 18]);
  expect(failures).toEqual(['503 to INVITE', '503 to INVITE']);
});

test.each([{ queue: 1 }, { rate: 100 }])('nothing more is sent once it is stopped, at %j', async (pace) => {
  const stop = new AbortController();
  const job = vi.fn(async () => stop.abort(new Error('stopped')) ?? 0);
  await expect(drive(stop, [job, job, job], pace)).rejects.toThrow('stopped');
  expect(job).toHaveBeenCalledOnce();
});
