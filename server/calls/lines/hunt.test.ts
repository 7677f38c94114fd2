import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { Hunt } from './hunt.ts';

const first = (...onDuty) => ({ onDuty, ahead: 0 });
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

test('in any order of events there is one outcome, one offer to a member at a time, and no call left over', () => {
  const member = fc.constantFrom('a', 'b', 'c');
  const event = fc.oneof(
    fc.record({ onDuty: fc.subarray(['a', 'b', 'c'], { minLength: 1 }), ahead: fc.constantFrom(0, 0, 0, 1) }),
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
