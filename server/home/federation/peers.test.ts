import { expect, test } from 'vitest';
import { baseUrl } from './peers.ts';

test('only the slashes at the end of a URL go, and a long run of others is passed once', () => {
  const url = `https://miniluv.org${'/'.repeat(500_000)}a`;
  expect(baseUrl(`${url}//`) === url).toBe(true);
});
