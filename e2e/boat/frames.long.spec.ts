import { setTimeout as sleep } from 'node:timers/promises';
import { RATES } from '../../shared/boat/index.ts';
import { expect, test } from '../support/index.ts';
import { inNamespace } from '../support/namespace.ts';
import { BROWSERS, connect, expectConversation, figure, frameWorker, meet } from './pair.ts';
import { sabotage } from './sabotage.ts';
import { Wiretap } from './wiretap.ts';

for (const browser of BROWSERS) {
  test(
    `Chromium with ${browser}: at least 55 keys pass in a minute`,
    inNamespace(async (workspace) => {
      const [tap, parties] = await Promise.all([Wiretap.start(workspace), meet(workspace, browser)]);
      await connect(...parties);
      const keys = () => Promise.all(parties.map((party) => figure(party, 'Keys so far')));
      const before = await keys();
      const senders = await tap.listen(60_000);
      const used = (await keys()).map((count, side) => count - (before[side] ?? Number.NaN));
      const packets = senders.map(({ length }) => length);
      console.log(`Chromium with ${browser}: ${used.join(' and ')} keys, ${packets.join(' and ')} packets`);
      expect(Math.min(...used)).toBeGreaterThanOrEqual(55);
      expect(new Set(senders.flat()).size).toBe(1);
      await expectConversation(...parties);
    }),
  );
}

test(
  'under loss both browsers go down the ladder, and their speech still fits',
  inNamespace(async (workspace) => {
    const [tap, parties] = await Promise.all([Wiretap.start(workspace), meet(workspace, 'Firefox')]);
    await connect(...parties);
    const workers = parties.map(frameWorker);
    const lengths = async () => [...new Set((await tap.listen(300)).flat())];
    const [best = Number.NaN] = await lengths();

    for (const { capacity, bitrate } of RATES) {
      for (const worker of workers) await worker.evaluate(sabotage, { loseOneIn: 5 });
      await expect.poll(lengths, { intervals: [0] }).toEqual([best - RATES[0].capacity + capacity]);
      for (const worker of workers) await worker.evaluate(sabotage, { loseOneIn: 15 });
      await sleep(15_000);
      for (const [side, worker] of workers.entries()) {
        const arrived = await worker.evaluate(() => audioLengths);
        const leftOut = arrived.filter((length) => length === 0).length / arrived.length;
        const sender = BROWSERS[1 - side];
        console.log(
          `${sender} at ${bitrate}: up to ${Math.max(...arrived)} bytes, ${leftOut} of frames left out`,
        );
        expect.soft(leftOut).toBeLessThan(0.01);
      }
    }
    for (const worker of workers) await worker.evaluate(sabotage, {});
    await expectConversation(...parties);
    await expect.poll(lengths, { timeout: 60_000 }).toEqual([best]);
  }),
);
