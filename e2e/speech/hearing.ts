import { expect } from '@playwright/test';
import { recordPlayback, type Take } from './record.ts';
import { SAMPLE_RATE, similarityTo } from './similarity.ts';
import { VOICES, type Voice } from './voices.ts';

export const SAME_SPEECH = 0.8;
export const OTHER_SPEECH = 0.6;

/** Three whole seconds, and room for the recorder to start. */
const TAKE: Take = { milliseconds: 3400, sampleRate: SAMPLE_RATE };
const DEADLINE = 60_000;

/** A page of Playwright's or of Puppeteer's. */
interface Listener {
  evaluate(record: typeof recordPlayback, take: Take): Promise<string>;
}

export interface Scores {
  other: number;
  own: number;
}

/** Making a scorer takes longer than using it, so each voice has one. */
const scorers = new Map<Voice, ReturnType<typeof similarityTo>>();

function scorerOf(voice: Voice) {
  const scorer = scorers.get(voice) ?? similarityTo(voice.samples);
  scorers.set(voice, scorer);
  return scorer;
}

/** Listens until one take is the other's speech and not the listener's own. A busy machine spoils some takes. */
export async function expectToHear(
  page: Listener,
  voices: { other: Voice; own: Voice },
  atLeast = SAME_SPEECH,
): Promise<Scores> {
  const likeOther = scorerOf(voices.other);
  const likeOwn = scorerOf(voices.own);
  const scores = { other: 0, own: 0 };
  await expect(async () => {
    const heard: number[] = JSON.parse(await page.evaluate(recordPlayback, TAKE));
    expect(heard.length, 'samples played').toBeGreaterThan(2 * SAMPLE_RATE);
    Object.assign(scores, { other: likeOther(heard), own: likeOwn(heard) });
    expect(scores.other, 'likeness to what the other said').toBeGreaterThan(atLeast);
    expect(scores.own, "likeness to the listener's own speech").toBeLessThan(OTHER_SPEECH);
  }).toPass({ timeout: DEADLINE, intervals: [100] });
  return scores;
}

/** Each hears the other, where the first speaks with the caller's voice and the second with the callee's. */
export const expectConversation = (caller: { page: Listener }, callee: { page: Listener }) =>
  Promise.all([
    expectToHear(caller.page, { other: VOICES.callee, own: VOICES.caller }),
    expectToHear(callee.page, { other: VOICES.caller, own: VOICES.callee }),
  ]);
