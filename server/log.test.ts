import { expect, test } from 'vitest';
import { createLog } from './log.ts';

test("an error's place is logged, and never its message", () => {
  const lines = [];
  const log = createLog({ write: (line) => lines.push(line) });
  log.error({ err: new TypeError('bad header\n    at sip:smith@minitrue.test') }, 'A request failed');
  expect(lines[0]).toContain('log.test.ts');
  expect(lines[0]).not.toContain('smith');
});
