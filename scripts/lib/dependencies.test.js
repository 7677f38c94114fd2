import { expect, test } from 'vitest';
import { satisfies } from './dependencies.js';

const locked = { '': { version: '0.1.0' }, ws: { version: '8' }, fsevents: { version: '2', optional: true } };

test.each([
  ['all that is locked', { ws: { version: '8' }, fsevents: { version: '2' } }, true],
  ['no optional package', { ws: { version: '8' } }, true],
  ['an older optional package', { ws: { version: '8' }, fsevents: { version: '1' } }, false],
  ['an older package', { ws: { version: '7' } }, false],
  ['a package missing', {}, false],
])('an install with %s', (_, installed, expected) => {
  expect(satisfies(installed, locked)).toBe(expected);
});
