import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Fork } from './fork.ts';

test.each([
  [[480, 486, 480], 486],
  [[480, 480], 480],
  [[488, 486], 488],
])('when devices fail with %j the caller gets %i', (statuses, status) => {
  const fork = new Fork(statuses.length);
  expect(statuses.flatMap((failure, branch) => fork.failed(branch, failure))).toEqual([
    { type: 'refuse', status },
  ]);
});

test('declining on one device stops the others', () => {
  expect(new Fork(2).failed(0, 603)).toEqual([
    { type: 'refuse', status: 603 },
    { type: 'cancel', branch: 1 },
  ]);
});

test('in any order of events the caller gets one outcome, and only a connected branch stays up', () => {
  const scenario = fc
    .array(fc.constantFrom(200, 480, 486, 603), { minLength: 1, maxLength: 5 })
    .chain((finals) => {
      const events = finals.flatMap((status, branch) => [
        ['ringing'],
        status === 200 ? ['answered', branch] : ['failed', branch, status],
      ]);
      const interruptions = fc.subarray([['timedOut'], ['cancelled']]);
      return interruptions.chain((extra) => {
        const all = [...events, ...extra];
        return fc.shuffledSubarray(all, { minLength: all.length });
      });
    });
  fc.assert(
    fc.property(scenario, (events) => {
      const named = (...names) => events.filter(([name]) => names.includes(name));
      const fork = new Fork(named('answered', 'failed').length);
      const actions = events.flatMap(([name, ...args]) => fork[name](...args));
      const of = (...types) => actions.filter(({ type }) => types.includes(type));

      expect(of('connect', 'refuse').length).toBeLessThanOrEqual(1);
      if (named('cancelled').length === 0) expect(of('connect', 'refuse')).toHaveLength(1);
      expect(of('ring')).toEqual(actions[0]?.type === 'ring' ? [actions[0]] : []);
      expect(of('connect', 'hangUp').map(({ branch }) => branch)).toEqual(
        named('answered').map(([, branch]) => branch),
      );
    }),
    { seed: 3261, numRuns: 2000 },
  );
});
