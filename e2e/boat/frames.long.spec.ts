import { LOW_DATA, RATES } from '../../shared/boat/index.ts';
import { expectConversation } from '../speech/hearing.ts';
import { connect, expect, test } from '../support/index.ts';
import { inNamespace } from '../support/namespace.ts';
import { expectLengthsToVaryWithoutPadding, expectOneLength } from './lengths.ts';
import { BROWSERS, figure, meet, type Party } from './pair.ts';
import { encodedLengths } from './sabotage.ts';

/** 12 bytes less than at the usual rate. */
const LOW_DATA_LENGTH = /^(190|196)$/;

const encoded = ({ page }: Party, milliseconds: number) => page.evaluate(encodedLengths, milliseconds);
const longest = async (party: Party) => Math.max(...(await encoded(party, 1500)));

/** Listens for as long as the recording of the speech lasts. */
async function expectToFit(parties: readonly Party[], room: number): Promise<number[]> {
  const sides = await Promise.all(parties.map((party) => encoded(party, 6500)));
  for (const lengths of sides) {
    const tooLong = lengths.filter((length) => length > room).length;
    console.log(
      `${tooLong} of ${lengths.length} packets have over ${room} bytes, and the longest ${Math.max(...lengths)}`,
    );
    expect.soft(tooLong / lengths.length).toBeLessThan(0.02);
  }
  return sides.map(({ length }) => length);
}

for (const browser of BROWSERS) {
  test(
    `Chromium with ${browser}: at least 55 keys pass in a minute`,
    inNamespace(async (workspace) => {
      const { tap, parties } = await meet(workspace, browser);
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

  test(
    `under loss ${browser} goes down the ladder and up again, and its speech fits`,
    inNamespace(async (workspace) => {
      const { tap, parties } = await meet(workspace, browser);
      await connect(...parties);
      const lose = (loseOneIn?: number) => Promise.all(parties.map((party) => party.sabotage({ loseOneIn })));
      const lengths = async () => [...new Set((await tap.listen(300)).flat())];
      const [best, withCopies, least] = RATES;
      const [length = 0] = await lengths();
      await lose();
      await expectToFit(parties, best.capacity);

      await lose(10);
      const roomBesideCopy = withCopies.capacity / 2;
      for (const party of parties) await expect.poll(() => longest(party)).toBeLessThan(roomBesideCopy);
      await expectToFit(parties, roomBesideCopy);
      await expectOneLength(tap, parties);
      await expectConversation(...parties);

      await lose(5);
      await expect.poll(lengths, { intervals: [0] }).toEqual([length - best.capacity + least.capacity]);
      await lose();
      await expectConversation(...parties);
      await expect.poll(lengths, { timeout: 60_000 }).toEqual([length]);
    }),
  );

  test(
    `with ${browser}, one side's wish for less data holds for both, at one length`,
    inNamespace(async (workspace) => {
      const { tap, parties } = await meet(workspace, browser);
      const [caller] = parties;
      if (browser === 'Chromium') {
        await caller.page.evaluate(
          () =>
            void Object.defineProperty(navigator, 'connection', {
              value: Object.assign(new EventTarget(), { saveData: true }),
            }),
        );
      } else {
        await caller.press('Settings');
        await caller.page.getByLabel('Always', { exact: true }).click();
        await caller.press('Done');
      }
      await connect(...parties);
      for (const party of parties) await party.sabotage({});
      await expectConversation(...parties);
      const packets = await expectToFit(parties, LOW_DATA[0].capacity);
      expect(Math.max(...packets), 'packets in 6.5 s').toBeLessThan(130);
      await expectOneLength(tap, parties, LOW_DATA_LENGTH, LOW_DATA[0].frameMs);
      console.log(
        `Megabytes a minute: ${(await tap.megabytesPerMinute(10_000)).map((each) => each.toFixed(3))}`,
      );
      // Chromium's packets have one length at this rate even without padding.
      if (browser === 'Firefox') await expectLengthsToVaryWithoutPadding(tap, parties[1]);

      for (const party of parties) await party.sabotage({ loseOneIn: 8 });
      for (const party of parties)
        await expect.poll(() => longest(party)).toBeLessThan(0.7 * LOW_DATA[1].capacity);
      await expectConversation(...parties);
    }),
  );
}
