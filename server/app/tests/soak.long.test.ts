/** Both homes and all phones share this process, so its heap can only overstate theirs. */
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { talk } from '../../testing/phone.ts';
import { heap } from '../../testing/soak/live-counts.ts';
import { expectNone, RELAYED_EVERY, startSoak } from '../../testing/soak/soak.ts';

const CALLS = Number(process.env.SOAK_CALLS ?? 100_000);
const SAMPLES = 20;
/** What one busy core keeps up, since the heap follows the rate. The replay memory is full after 5 minutes. */
const PER_SECOND = 70;
const FILLING_SECONDS = 330;
/** The longest timer that runs: a TURN allocation's, with time to spare. */
const LONGEST_MS = 660_000;
/** From the third quarter to the last, and from before the first call to after the last. Compiled code is part of it. */
const MAX_GROWTH_MB = { level: 3, end: 15 };

const mean = (values) => values.reduce((total, value) => total + value) / values.length;

/** The fewest in a few seconds, which leaves out those of a periodic task that happens to be running. */
async function nodeTimers() {
  const counts = [];
  while (counts.length < 20) {
    await sleep(150);
    counts.push(process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length);
  }
  return Math.min(...counts);
}

test(`${CALLS} mixed calls leave nothing behind`, { timeout: 3_600_000 }, async () => {
  const { run, finish, homes, liveCounts, tally } = await startSoak({ subject: true });
  const before = { heap: heap(), timers: await nodeTimers() };
  const heaps = [];
  while (heaps.length < SAMPLES) {
    await run(CALLS / SAMPLES, PER_SECOND);
    heaps.push(heap());
    const resident = (process.memoryUsage.rss() / 1e6).toFixed(0);
    console.log(
      `${(heaps.length * CALLS) / SAMPLES} calls: heap ${heaps.at(-1).toFixed(1)} MB, resident ${resident}`,
    );
  }
  const stopped = performance.now();
  console.log(tally);
  expect(liveCounts.granted()).toBe((2 * CALLS) / RELAYED_EVERY);
  expect(liveCounts.relays().outsidePorts, 'forgotten ports').toBeGreaterThan(0);

  await finish();
  await expectNone(() => liveCounts.edge(homes), 100_000);
  await expectNone(liveCounts.relays, LONGEST_MS);
  expect(await nodeTimers(), 'timers of Node').toBeLessThanOrEqual(before.timers);

  // The replay memory is swept when it is next used.
  await sleep(Math.max(0, stopped + 1000 * FILLING_SECONDS - performance.now()));
  for (const home of homes) await talk(await home.phone(), await home.registered());
  const last = heap();
  console.log(`heap before ${before.heap.toFixed(1)} MB, and after ${last.toFixed(1)} MB`);
  expect.soft(last - before.heap).toBeLessThan(MAX_GROWTH_MB.end);
  const [third, fourth] = [heaps.slice(-SAMPLES / 2, -SAMPLES / 4), heaps.slice(-SAMPLES / 4)].map(mean);
  if (CALLS / PER_SECOND > 2 * FILLING_SECONDS) expect(fourth - third).toBeLessThan(MAX_GROWTH_MB.level);
});
