import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MediaWatchdog, type Role, SAMPLE_MS } from './media-watchdog.ts';

/** A call that has heard its first packet at time 0. `run` gives each step but `check` with its time. */
function watch(role: Role, steady = true) {
  const watchdog = new MediaWatchdog(steady);
  let [now, packets] = [0, 1];
  watchdog.sample({ now, packets, cutOff: false, role });
  function run(ms: number, { flowing = false, cutOff = false, checks = false } = {}) {
    const steps: string[] = [];
    for (const end = now + ms; now < end; ) {
      now += SAMPLE_MS;
      if (flowing) packets += 12;
      steps.push(...watchdog.sample({ now, packets, cutOff, role }).map((step) => `${step} ${now}`));
    }
    return steps.filter((step) => checks || !step.startsWith('check'));
  }
  return { watchdog, run, offered: (answered: boolean) => watchdog.offered(now, answered) };
}

test('a short gap only has the socket checked', () => {
  const { run } = watch('leads');
  expect(run(1250, { checks: true })).toEqual(['check 500']);
  expect(run(5000, { flowing: true, checks: true })).toEqual([]);
});

test('the caller offers, and gives each new path longer than the last', () => {
  const { run, offered } = watch('leads');
  expect(run(4000)).toEqual(['interrupted 1500', 'offer 1500']);
  offered(true);
  expect(run(3000)).toEqual(['offer 7000']);
  offered(true);
  expect(run(5000)).toEqual(['offer 11500']);
  offered(true);
  expect(run(250, { flowing: true })).toEqual(['resumed 12250']);
});

test('a second move does not wait for the first path', () => {
  const { watchdog, run, offered } = watch('leads');
  run(1500);
  offered(true);
  watchdog.moved();
  expect(run(250)).toEqual(['offer 1750']);
});

test('the callee gets a relay ready, and never offers', () => {
  const { watchdog, run } = watch('follows');
  watchdog.moved();
  expect(run(40_000)).toEqual(['interrupted 1500', 'prepare 1500']);
});

test('packets that only come, and do not go, are a silence too', () => {
  expect(watch('leads').run(1500, { flowing: true, cutOff: true })).toContain('offer 1500');
});

test('a desk phone may be silent, and gets an offer only after a move', () => {
  const { watchdog, run } = watch('alone', false);
  expect(run(60_000)).toEqual([]);
  watchdog.moved();
  expect(run(250)).toEqual(['offer 60250']);
});

test('without a dialog, a protected call lasts as long as its frames, and any other ends', () => {
  const [kept, ended] = [watch('leads'), watch('alone', false)];
  for (const { watchdog } of [kept, ended]) watchdog.orphaned();
  expect(kept.run(100_000, { flowing: true })).toEqual([]);
  expect(kept.run(5000)).toEqual(['interrupted 101500', 'give_up 105000']);
  expect(ended.run(250, { flowing: true })).toEqual(['give_up 250']);
});

test('whatever happens, one offer is open at most, and none is made while sound flows', () => {
  const event = fc.constantFrom('silent', 'silent', 'silent', 'flowing', 'moved', 'answered', 'refused');
  fc.assert(
    fc.property(fc.array(event, { maxLength: 80 }), (events) => {
      const { watchdog, run, offered } = watch('leads');
      let open = 0;
      for (const next of events) {
        if (next === 'moved') watchdog.moved();
        if (open > 0 && (next === 'answered' || next === 'refused')) {
          offered(next === 'answered');
          open--;
        }
        const offers = run(750, { flowing: next === 'flowing' }).filter((step) => step.startsWith('offer'));
        open += offers.length;
        expect(open).toBeLessThanOrEqual(1);
        if (next === 'flowing') expect(offers).toEqual([]);
      }
    }),
    { seed: 6 },
  );
});
