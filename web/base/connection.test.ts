import { afterEach, expect, test, vi } from 'vitest';
import { isSlowOrMetered } from './connection.ts';

afterEach(() => void vi.unstubAllGlobals());

test.each([
  [undefined, false],
  [{ saveData: false, type: 'wifi', effectiveType: '4g' }, false],
  [{ saveData: true, effectiveType: '4g' }, true],
  [{ type: 'cellular', effectiveType: '4g' }, true],
  [{ type: 'wifi', effectiveType: '3g' }, true],
])('the connection %j is slow or metered: %s', (connection, expected) => {
  vi.stubGlobal('navigator', { connection });
  expect(isSlowOrMetered()).toBe(expected);
});
