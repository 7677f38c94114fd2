/** Mixed calls on two whole domains. */
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, vi } from 'vitest';
import { Closers } from '../../base/closers.ts';
import { federate, startHome } from '../home.ts';
import { allocatorAt } from './allocations.ts';
import { ENDINGS } from './endings.ts';
import { prepareLiveCounts } from './live-counts.ts';
import { routesBetween } from './routes.ts';

/** Calls that are being played. Those that only wait for a timer are bounded by the rate. */
const AT_ONCE = 16;
export const RELAYED_EVERY = 20;

/** Steps of an irrational size spread evenly, and two such sequences meet in every combination. */
function pick(choices, n, step) {
  let at = ((n * step) % 1) * choices.reduce((total, { share }) => total + share, 0);
  return choices.find(({ share }) => {
    at -= share;
    return at < 0;
  });
}

/** Waits until every count is zero. */
export const expectNone = (count, timeout = 20_000) =>
  vi.waitFor(async () => expect(Object.entries(await count()).filter(([, n]) => n !== 0)).toEqual([]), {
    timeout,
    interval: timeout / 100,
  });

/** Unless it is `subject`, nothing is played that only a timer would end. */
export async function startSoak({ subject }) {
  const closers = new Closers();
  onTestFinished(() => closers.close());
  const liveCounts = prepareLiveCounts();
  const homes = [await startHome('minitrue.test'), await startHome('miniluv.test')];
  for (const home of homes) closers.defer(() => home.close());
  await federate(homes[0], homes[1]);
  const lines = [];
  const routes = routesBetween(homes, lines);
  const allocate = await allocatorAt(homes, (close) => closers.defer(close));
  const endings = Object.entries(ENDINGS)
    .map(([name, ending]) => ({ name, slow: false, drops: false, not: [], ...ending }))
    .filter(({ slow }) => subject || !slow);
  const tally = {};
  const [playing, waiting] = [new Set(), new Set()];
  let placed = 0;
  let fault: unknown;

  function track(set, promise) {
    const tracked = promise
      .catch((error) => {
        fault ??= error;
      })
      .finally(() => set.delete(tracked));
    set.add(tracked);
  }

  function fateOf(n) {
    if (subject && n % 100 === 0) return 'forgotten';
    return n % 10 === 5 ? 'disconnected' : 'released';
  }

  async function place(n) {
    const route = pick(routes, n, Math.SQRT2);
    const possible = endings.filter(({ not }) => !not.includes(route.name));
    const { name, play, slow, drops } = pick(possible, n, Math.sqrt(5));
    const fate = n % RELAYED_EVERY === 0 ? fateOf(n / RELAYED_EVERY) : undefined;
    const explain = (cause) => Promise.reject(new Error(`Call ${n}: ${route.name}, ${name}`, { cause }));
    const parties = await route.take();
    const leaveRelays = fate && (await allocate(fate));
    const aftermath = await play(parties).catch(explain);
    await leaveRelays?.();
    for (const key of [name, `route: ${route.name}`, `relays: ${fate ?? 'none'}`])
      tally[key] = (tally[key] ?? 0) + 1;
    if (!slow) return parties.giveBack(!drops);
    track(
      waiting,
      aftermath().then(() => parties.giveBack(false), explain),
    );
  }

  return {
    homes,
    liveCounts,
    tally,

    /** Resolves when `count` more calls have been played, and fails with the first that goes wrong. */
    async run(count, perSecond = Infinity) {
      const began = performance.now();
      for (let i = 0; i < count && !fault; i++) {
        const early = began + (1000 * i) / perSecond - performance.now();
        if (early > 0) await sleep(early);
        while (playing.size >= AT_ONCE) await Promise.race(playing);
        track(playing, place(++placed));
      }
      await Promise.all(playing);
      if (fault) throw fault;
    },

    /** Waits for the abandoned calls, and finds that the application holds nothing while the phones are still there. */
    async finish() {
      expect(await liveCounts.queues(lines)).toEqual({ queued: 0 });
      await Promise.all(waiting);
      if (fault) throw fault;
      await expectNone(() => liveCounts.calls(homes), 60_000);
      await expectNone(liveCounts.application);
      for (const route of routes) route.close();
      expect(homes.flatMap(({ logs }) => logs)).toEqual([]);
    },
  };
}
