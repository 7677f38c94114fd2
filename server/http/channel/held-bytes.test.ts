import { expect, test } from 'vitest';
import { HeldBytes } from './held-bytes.ts';

test('whoever holds most is closed, and not whoever happens to pass the limit', () => {
  const closed = [];
  const held = new HeldBytes(100, (holder) => closed.push(holder));
  held.set('hoarder', 60);
  held.set('other', 39);
  held.set('guest', 1);
  expect(closed).toEqual([]);
  held.set('guest', 10);
  held.set('guest', 61);
  expect(closed).toEqual(['hoarder']);
});
