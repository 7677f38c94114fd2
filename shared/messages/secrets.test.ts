import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renewed, secretAt, secretsFor } from './secrets.ts';

test('whatever happens, every stored message opens, other past weeks do not, and a removed member has no later key', () => {
  const event = fc.oneof(
    fc.record({ type: fc.constant('weeks'), count: fc.integer({ min: -3, max: 9 }) }),
    fc.record({ type: fc.constantFrom('message', 'message', 'delete', 'removal', 'renewal') }),
  );
  const property = fc.property(fc.array(event, { maxLength: 40, size: 'max' }), (events) => {
    let [now, published, card] = [3000, 3000, 0];
    let secrets = renewed(undefined, { card: '0', edition: 0 }, now, []);
    const [messages, removed] = [[], []];
    for (const { type, count } of events) {
      const week = Math.max(now, published);
      if (type === 'weeks') now += count;
      if (type === 'delete') messages.shift();
      if (type === 'removal') removed.push([secrets, card++]);
      if (type === 'message') {
        const secret = secretAt(secrets, week);
        messages.push({ week, secret });
        for (const [theirs] of removed) expect(secretsFor(theirs, week)).not.toContain(secret);
      }
      if (type === 'removal' || type === 'renewal') {
        const kept = messages.map((message) => message.week);
        secrets = renewed(secrets, { card: String(card), edition: 0 }, now, kept);
        published = now;
        for (let old = now - 20; old < now; old++)
          if (!kept.includes(old)) expect(secretsFor(secrets, old)).toEqual([]);
      }
      for (const { week, secret } of messages) expect(secretsFor(secrets, week)).toContain(secret);
    }
  });
  fc.assert(property, { seed: 16, numRuns: 100 });
});
