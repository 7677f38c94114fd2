import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MediaWatchdog, type Role } from './media-watchdog.ts';

const SAMPLE_MS = 250;

/** A call that has heard its first packet at time 0. `run` gives each step but `check` with its time. */
function watch(role: Role, steady = true, frameMs = 20) {
  const watchdog = new MediaWatchdog(steady);
  let [now, packets] = [0, 1];
  watchdog.sample({ now, packets, cutOff: false, role });
  function run(ms: number, { flowing = false, cutOff = false, checks = false } = {}) {
    const steps: string[] = [];
    for (const end = now + ms; now < end; ) {
      now += SAMPLE_MS;
      if (flowing) packets += 12;
      steps.push(...watchdog.sample({ now, packets, frameMs, cutOff, role }).map((step) => `${step} ${now}`));
    }
    return steps.filter((step) => checks || !step.startsWith('check'));
  }
  return { watchdog, run, offered: (answered: boolean) => watchdog.offered(now, answered) };
}

test('a short gap has the socket checked, and brings an early offer once in ten seconds at most', () => {
  const { run, offered } = watch('leads');
  expect(run(1250, { checks: true })).toEqual(['check 250', 'probe 250', 'offer 500']);
  offered(true);
  expect(run(5000, { flowing: true, checks: true })).toEqual(['resumed 1500']);
  expect(run(1250, { checks: true })).toEqual(['check 6500']);
  expect(run(250)).toEqual(['interrupted 7750', 'prepare 7750', 'offer 7750']);
});

test('a gap of one sample brings no offer, and only a gap is sampled faster', () => {
  const { watchdog, run } = watch('leads');
  expect([run(250), watchdog.sampleMs]).toEqual([['probe 250'], 100]);
  expect([run(5000, { flowing: true }), watchdog.sampleMs]).toEqual([['resumed 500'], 200]);
});

test('a few lost frames of low data are no gap', () => {
  const { run } = watch('leads', true, 60);
  expect([run(250, { checks: true }), run(250, { flowing: true })]).toEqual([[], []]);
  expect(run(1000, { checks: true })).toEqual(['check 1000', 'probe 1000', 'offer 1250']);
});

test('gaps that follow each other closely have the socket checked only once', () => {
  const { run } = watch('follows');
  const steps = [false, true, false, true].flatMap((flowing) => run(250, { flowing, checks: true }));
  expect(steps).toEqual(['check 250', 'probe 250', 'resumed 500']);
});

test('the caller offers, and gives each new path longer than the last', () => {
  const { run, offered } = watch('leads');
  expect(run(4000)).toEqual(['probe 250', 'offer 500', 'interrupted 1500']);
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

test('the callee gets a relay ready and asks for an offer, unless it has had one, but never makes one', () => {
  const [waiting, offered] = [watch('follows'), watch('follows')];
  waiting.watchdog.moved();
  expect(waiting.run(40_000)).toEqual(['probe 250', 'interrupted 1500', 'ask 1500']);
  offered.run(750);
  offered.watchdog.restarted();
  expect(offered.run(40_000)).toEqual(['interrupted 1500']);
});

test('packets that only come, and do not go, are a silence too', () => {
  expect(watch('leads').run(1500, { flowing: true, cutOff: true })).toContain('offer 500');
});

const flowing = true;

test.each([
  ['leads', 'offer'],
  ['follows', 'ask'],
] as const)('on a new network, a side that %s searches, and acts only on a better relay', (role, step) => {
  const { watchdog, run } = watch(role);
  watchdog.networkChanged();
  expect(run(20_000, { flowing })).toEqual(['search 250']);
  watchdog.moved();
  expect(run(250, { flowing })).toEqual(['search 20250']);
  watchdog.wantNewPath();
  expect(run(20_000, { flowing })).toEqual([`${step} 20500`]);
});

test('a request that crosses an offer is met by that offer', () => {
  const { watchdog, run, offered } = watch('leads');
  watchdog.wantNewPath();
  expect(run(500, { flowing })).toEqual(['offer 250']);
  watchdog.wantNewPath();
  offered(true);
  expect(run(20_000, { flowing })).toEqual([]);
});

test('a network that flaps, or a side that keeps asking, gets one turn in ten seconds', () => {
  const { watchdog, run, offered } = watch('leads');
  const steps = Array.from({ length: 60 }, () => {
    offered(true);
    watchdog.networkChanged();
    watchdog.wantNewPath();
    return run(250, { flowing });
  });
  expect(steps.flat()).toEqual(['offer 250', 'search 500', 'offer 10250', 'search 10500']);
});

test.each([
  ['leads', ['offer 500', 'interrupted 1500']],
  ['follows', ['interrupted 1500', 'ask 1500']],
] as const)('when the old path is dead, a side that %s keeps its times, and moves once', (role, steps) => {
  const { watchdog, run, offered } = watch(role);
  watchdog.moved();
  watchdog.wantNewPath();
  expect(run(2000)).toEqual(['probe 250', ...steps]);
  offered(true);
  expect(run(20_000, { flowing })).toEqual(['resumed 2250']);
});

test('a desk phone may be silent, and gets an offer after a move', () => {
  const { watchdog, run } = watch('alone', false);
  expect(run(60_000)).toEqual(['search 1500']);
  watchdog.moved();
  expect(run(250)).toEqual(['offer 60250']);
});

test('a desk phone also gets one when the relay is lost, but none while it is heard', () => {
  const { watchdog, run, offered } = watch('alone', false);
  expect(run(1750)).toEqual(['search 1500']);
  watchdog.wantNewPath();
  expect(run(250)).toEqual(['offer 2000']);
  offered(true);
  watchdog.networkChanged();
  watchdog.wantNewPath();
  expect(run(18_000, { flowing })).toEqual([]);
  expect(run(20_000)).toEqual(['search 21500']);
  expect(run(12_000, { cutOff: true })).toEqual(['search 40250', 'search 50250']);
});

test('without a dialog, a protected call lasts as long as its frames, and any other ends', () => {
  const [kept, ended] = [watch('leads'), watch('alone', false)];
  for (const { watchdog } of [kept, ended]) watchdog.orphaned();
  expect(kept.run(100_000, { flowing: true })).toEqual([]);
  expect(kept.run(5000)).toEqual(['interrupted 101500', 'give_up 105000']);
  expect(ended.run(250, { flowing: true })).toEqual(['give_up 250']);
});

test('whatever happens, one offer is open at most, and while sound flows only for a better relay', () => {
  const event = fc.constantFrom(
    'silent',
    'silent',
    'silent',
    'flowing',
    'moved',
    'better',
    'answered',
    'refused',
  );
  fc.assert(
    fc.property(fc.array(event, { maxLength: 80 }), (events) => {
      const { watchdog, run, offered } = watch('leads');
      let [open, better] = [0, 0];
      for (const next of events) {
        if (next === 'moved') watchdog.moved();
        if (next === 'better') {
          watchdog.wantNewPath();
          better++;
        }
        if (open > 0 && (next === 'answered' || next === 'refused')) {
          offered(next === 'answered');
          open--;
        }
        const offers = run(750, { flowing: next === 'flowing' }).filter((step) => step.startsWith('offer'));
        open += offers.length;
        expect(open).toBeLessThanOrEqual(1);
        if (next === 'flowing') better -= offers.length;
        expect(better).toBeGreaterThanOrEqual(0);
      }
    }),
    { seed: 6 },
  );
});
