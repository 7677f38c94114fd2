import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { Hunt } from './hunt.ts';

const first = (...members) => ({ members, ahead: [] });
const offer = (member) => ({ type: 'offer', member });
const WAIT = { type: 'wait', ahead: 0 };

test('a member who hangs up is rung while another still rings', () => {
  const hunt = new Hunt(0);
  expect(hunt.look(first('a', 'b'), 0)).toEqual([offer('a'), offer('b')]);
  expect([hunt.failed('a', 600, 0), hunt.ringing('b', 0)]).toEqual([[], [{ type: 'ring' }]]);
  expect([hunt.look(first('a', 'b'), 1000), hunt.look(first('a', 'b'), 2000)]).toEqual([[], [offer('a')]]);
  expect(hunt.answered('a')).toEqual([
    { type: 'connect', member: 'a' },
    { type: 'withdraw', member: 'b' },
  ]);
});

test('a caller who waits hears so every minute until the limit, and whoever declined is left alone', () => {
  const hunt = new Hunt(0);
  hunt.look(first('a', 'b'), 0);
  expect([hunt.failed('b', 603, 0), hunt.failed('a', 600, 0)]).toEqual([[], [WAIT]]);
  let toldAt = 0;
  for (let now = 1000; now < CALL_LIMITS.queueWaitMs; now += 1000) {
    for (const action of hunt.look(first('a', 'b'), now)) {
      expect([offer('a'), WAIT]).toContainEqual(action);
      if (action.type === 'wait') toldAt = now;
      else expect(hunt.failed('a', 600, now)).toEqual([]);
    }
    expect(now - toldAt).toBeLessThan(60_000);
  }
  expect(hunt.look(first('a'), CALL_LIMITS.queueWaitMs)).toEqual([{ type: 'refuse', status: 408 }]);
});

test('going on duty brings the call, and going off stops the ring', () => {
  const hunt = new Hunt(0);
  hunt.look(first('a'), 0);
  hunt.ringing('a', 0);
  expect(hunt.look(first('b'), 1000).slice(0, 2)).toEqual([{ type: 'withdraw', member: 'a' }, offer('b')]);
  expect(hunt.answered('a')).toEqual([{ type: 'hangUp', member: 'a' }]);
});

test('a caller is offered to the members whom all those ahead have passed', () => {
  const [front, next] = [new Hunt(0), new Hunt(0)];
  front.look(first('a', 'b'), 0);
  front.failed('a', 600, 0);
  expect(next.look({ members: ['a', 'b'], ahead: [front.passed] }, 0)).toEqual([{ type: 'wait', ahead: 1 }]);
  front.failed('b', 603, 500);
  expect(next.look({ members: ['a', 'b'], ahead: [front.passed] }, 1000)).toEqual([offer('b')]);
});

test('a caller waits for a member whose page has closed, but not for long', () => {
  const hunt = new Hunt(0);
  hunt.look(first('a'), 0);
  hunt.ringing('a', 0);
  expect([hunt.failed('a', 480, 500), hunt.look(first(), 1000)]).toEqual([[WAIT], []]);
  expect([hunt.look(first('a'), 7000), hunt.passed]).toEqual([[offer('a')], []]);
  expect([hunt.failed('a', 480, 7500), hunt.look(first(), 6999 + CALL_LIMITS.absenceMs)]).toEqual([[], []]);
  expect(hunt.look(first(), 7000 + CALL_LIMITS.absenceMs)).toEqual([{ type: 'refuse', status: 408 }]);
});

test('a member whose browser is connected and keeps refusing is given up after two tries', () => {
  const hunt = new Hunt(0);
  hunt.look(first('a'), 0);
  expect([hunt.failed('a', 480, 0), hunt.look(first('a'), 1000)]).toEqual([[WAIT], [offer('a')]]);
  expect(hunt.failed('a', 480, 1000)).toEqual([{ type: 'refuse', status: 480 }]);
});

test('in any order of events there is one outcome, one offer to a member at a time, and no call left over', () => {
  const member = fc.constantFrom('a', 'b', 'c');
  const event = fc.oneof(
    fc.record({ members: fc.subarray(['a', 'b', 'c']), ahead: fc.constantFrom([], [], [['a']], [[]]) }),
    fc.record({ member, status: fc.constantFrom(180, 180, 200, 408, 480, 600, 600, 603) }),
  );
  fc.assert(
    fc.property(fc.array(event, { maxLength: 40, size: 'max' }), (events) => {
      const hunt = new Hunt(0);
      const open = new Map();
      let outcomes = 0;
      function take(actions) {
        for (const { type, member } of actions) {
          if (outcomes > 0) expect(['withdraw', 'hangUp']).toContain(type);
          if (type === 'connect' || type === 'refuse') outcomes++;
          if (type === 'offer') expect(open.has(member)).toBe(false);
          if (type === 'withdraw') expect(open.get(member)).toBe('offer');
          if (type === 'offer' || type === 'withdraw') open.set(member, type);
        }
        return actions.map(({ type }) => type);
      }
      for (const [step, { member, status, ...lineStatus }] of events.entries()) {
        const now = step * 1000;
        if (!member) take(hunt.look(lineStatus, now));
        else if (!open.has(member)) continue;
        else if (status === 180) take(hunt.ringing(member, now));
        else {
          const fate = open.get(member) === 'offer' ? 'connect' : 'hangUp';
          open.delete(member);
          if (status === 200) expect(take(hunt.answered(member))).toContain(fate);
          else take(hunt.failed(member, status, now));
        }
      }
      take(hunt.look(first('a'), CALL_LIMITS.queueWaitMs));
      expect([outcomes, [...open.values()].includes('offer')]).toEqual([1, false]);
    }),
    { seed: 182, numRuns: 1000 },
  );
});
