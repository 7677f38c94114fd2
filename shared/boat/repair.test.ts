import { expect, test } from 'vitest';
import { impairedPath } from '../../loadtest/media/impaired-path.ts';
import { LOW_DATA, RATES } from './ladder.ts';
import { join } from './opus.ts';
import { Repair } from './repair.ts';

/** 20 ms of wideband SILK, whose one frame is its number. */
const packet = (number: number) => Uint8Array.of(0x48, number >> 8, number);
const range = (length: number) => Array.from({ length }, (_, at) => at);

/** The numbers in a packet, and null for an empty frame. */
function numbersIn([first, ...rest]) {
  const count = first & 3 ? rest.shift() & 0x3f : 1;
  const lengths = rest.splice(0, count - 1);
  return [...lengths, rest.length].map((length) => {
    const [high, low] = rest.splice(0, length);
    return high === undefined ? null : 256 * high + low;
  });
}

/** Gives what the browser is handed after each arrival: the number of the frame, and the numbers in it. */
function start(rate = RATES[1]) {
  const repair = new Repair<number>();
  const arrive = (counter: number, now = counter * rate.frameMs) => {
    const packets = range(1 + rate.copies).map((back) => packet(counter - back));
    return repair
      .add(now, counter, { counter, rate, packets })
      .map(([frame, bytes]) => [frame, numbersIn(bytes)]);
  };
  return { repair, arrive };
}

test('at a rate without copies, each frame goes on at once, in any order', () => {
  const { arrive, repair } = start(RATES[0]);
  expect([10, 12, 11].flatMap((counter) => arrive(counter))).toEqual([10, 12, 11].map((n) => [n, [n]]));
  expect(repair.status).toEqual({ shiftMs: 0, unrepairedMs: 0 });
});

test('sound goes on as it comes, in the frame before, with the copies of what was lost', () => {
  const { arrive, repair } = start();
  expect(arrive(10)).toEqual([]);
  expect(arrive(11)).toEqual([[10, [11]]]);
  expect(arrive(14)).toEqual([[11, [12, 13, 14]]]);
  expect(arrive(18)).toEqual([[14, [null, 16, 17, 18]]]);
  expect(repair.status).toEqual({ shiftMs: 20, unrepairedMs: 40 });
});

test('a gap that no packet can hold, and a pause, are left to the browser', () => {
  const { arrive } = start();
  expect([10, 17, 18].flatMap((counter) => arrive(counter))).toEqual([[17, [18]]]);
  expect([19, 20].flatMap((counter) => arrive(counter, 5000))).toEqual([[19, [20]]]);
});

test('with low data, what comes after two lost frames is still played', () => {
  const { arrive } = start(LOW_DATA[1]);
  expect([10, 12, 15].flatMap((counter) => arrive(counter))).toEqual([
    [10, [11, 12]],
    [12, [14, 15]],
  ]);
});

test('no sound is kept once frames stop', () => {
  const { arrive, repair } = start();
  for (const counter of [10, 15, 11, 20]) arrive(counter);
  expect(repair.packets.size).toBeGreaterThan(0);
  repair.age(1000);
  expect([repair.packets.size, repair.kept.length]).toEqual([0, 0]);
});

test.each([
  [{ loss: 0.1 }, 0.003],
  [{ jitterMs: 100, reorders: true }, 0.001],
  [{ loss: 0.1, jitterMs: 100, reorders: true }, 0.01],
])('on the path %j, little is missing, and all is in its place', (impairments, missing) => {
  const path = impairedPath({ delayMs: 40, ...impairments }, 1);
  const arrivals = range(5000).flatMap((n) => path(20 * n).map((delay) => [n + 10, 20 * n + delay]));
  const { arrive } = start();
  const handed = arrivals.toSorted((a, b) => a[1] - b[1]).flatMap(([counter, at]) => arrive(counter, at));
  const frames = handed.map(([frame]) => frame);
  expect(frames).toEqual([...new Set(frames)].sort((a, b) => a - b));
  const played = handed.flatMap(([frame, numbers]) =>
    numbers.flatMap((n, at) => (n === null ? [] : [[n, frame + 1 + at]])),
  );
  expect(played.filter(([number, place]) => number !== place)).toEqual([]);
  expect(new Set(played.map(([number]) => number)).size).toBe(played.length);
  expect(1 - played.length / 5000).toBeLessThan(missing);
});

test('padding is taken off, and a packet of another configuration is left out', () => {
  const padded = Uint8Array.of(0x4b, 0x41, 2, 7, 8, 9, 0, 0);
  const [unpadded, hybrid] = [Uint8Array.of(0x4b, 0x01, 5), Uint8Array.of(0x78, 1)];
  expect(join([padded, hybrid, undefined, unpadded, packet(3)])).toEqual({
    packet: Uint8Array.of(0x4b, 0x85, 3, 0, 0, 1, 7, 8, 9, 5, 0, 3),
    empty: 2,
  });
});
