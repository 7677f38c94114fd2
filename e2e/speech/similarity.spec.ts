import { createHash } from 'node:crypto';
import { expect, test } from '@playwright/test';
import { OTHER_SPEECH, SAME_SPEECH } from './hearing.ts';
import { SAMPLE_RATE, similarityTo } from './similarity.ts';
import { VOICES } from './voices.ts';

const LENGTH = 3.2 * SAMPLE_RATE;
const noise = Array.from(
  createHash('shake128', { outputLength: LENGTH }).update('noise').digest(),
  (byte) => byte / 128 - 1,
);
const excerpt = (loop: number[], second: number) =>
  [...loop, ...loop].slice(second * SAMPLE_RATE, second * SAMPLE_RATE + LENGTH);

test('the speech score tells a quiet, noisy copy from another voice, noise and silence', () => {
  const score = similarityTo(VOICES.caller.samples);
  for (const second of [0, 1.234, 2.5, 4.875]) {
    const copy = excerpt(VOICES.caller.samples, second).map((x, i) => x / 5 + (noise[i] ?? 0) / 2000);
    expect(score(copy)).toBeGreaterThan(SAME_SPEECH);
    expect(score(excerpt(VOICES.callee.samples, second))).toBeLessThan(OTHER_SPEECH);
  }
  expect(score(noise)).toBeLessThan(OTHER_SPEECH);
  expect(score(noise.map(() => 0))).toBeLessThan(OTHER_SPEECH);
  expect(score([])).toBe(0);
});
