import { expect } from '../support/index.ts';
import type { Party } from './pair.ts';
import type { Wiretap } from './wiretap.ts';

/** 12 bytes of RTP header, 180 of frame, and SRTP's tag: 10 bytes with HMAC-SHA1, or 16 with AES-GCM. */
export const ONE_LENGTH = /^(202|208)$/;

const distinct = (lengths: number[]) => [...new Set(lengths)];

export async function expectOneLength(
  tap: Wiretap,
  parties: readonly Party[],
  length = ONE_LENGTH,
  frameMs = 20,
): Promise<void> {
  const all = (act: (party: Party) => Promise<unknown>) => Promise.all(parties.map(act));
  const speech = await tap.listen(1500);
  await all(({ page }) => page.evaluate(() => window.setSpeaking(false)));
  const silence = await tap.listen(1500);
  await all(({ page }) => page.evaluate(() => window.setSpeaking(true)));
  await all((party) => party.press('Mute'));
  const mute = await tap.listen(1500);
  await all((party) => party.press('Mute'));

  for (const senders of [speech, silence, mute]) {
    expect(senders).toHaveLength(2);
    for (const lengths of senders) {
      expect(lengths.length * frameMs, 'milliseconds of sound in 1.5 s').toBeGreaterThan(600);
    }
  }
  expect(distinct([speech, silence, mute].flat(2)).join()).toMatch(length);
}

export async function expectLengthsToVaryWithoutPadding(tap: Wiretap, speaker: Party): Promise<void> {
  await speaker.sabotage({ noPadding: true });
  const variety = (await tap.listen(1500)).map((lengths) => distinct(lengths).length);
  expect(Math.min(...variety), 'lengths from the side that still pads').toBe(1);
  expect(Math.max(...variety), 'lengths from the side that does not').toBeGreaterThan(5);
  await speaker.sabotage({});
}
