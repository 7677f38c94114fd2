import fc from 'fast-check';
import { expect, test } from 'vitest';
import { append } from './append.ts';

test('it joins like concat however much is read in between, and never changes what it has given', () => {
  const step = fc.tuple(fc.uint8Array({ maxLength: 20 }), fc.nat(12));
  const property = fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
    const [given, expected] = [[], []];
    let held = Buffer.alloc(0);
    for (const [bytes, read] of steps) {
      expected.push(Buffer.concat([held, bytes]).toString('hex'));
      given.push(append(held, Buffer.from(bytes)));
      held = given.at(-1).subarray(read);
    }
    expect(given.map((bytes) => bytes.toString('hex'))).toEqual(expected);
  });
  fc.assert(property, { seed: 1 });
});

test('single bytes are moved a few times in all', () => {
  const allocations = new Set();
  for (let held = Buffer.alloc(0); held.length < 65_536; allocations.add(held.buffer))
    held = append(held, Buffer.of(1));
  expect(allocations.size).toBeLessThan(20);
});
