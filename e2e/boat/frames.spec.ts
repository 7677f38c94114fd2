/** The frame layer between real browsers, through the product, seen on the wire. */
import { setTimeout as sleep } from 'node:timers/promises';
import { expectConversation, expectToHear, OTHER_SPEECH } from '../speech/hearing.ts';
import { recordPlayback } from '../speech/record.ts';
import { SAMPLE_RATE, similarityTo } from '../speech/similarity.ts';
import { VOICES } from '../speech/voices.ts';
import { connect, expect, test } from '../support/index.ts';
import { inNamespace } from '../support/namespace.ts';
import { expectLengthsToVaryWithoutPadding, expectOneLength } from './lengths.ts';
import { figure, meet, type Party } from './pair.ts';
import type { Wiretap } from './wiretap.ts';

test.describe.configure({ timeout: 300_000 });

/** The long spec counts keys for a minute. A window shows that a handshake has run. */
async function expectKeysToChange(parties: readonly Party[]): Promise<void> {
  for (const party of parties) {
    await expect.poll(() => figure(party, 'Keys so far')).toBeGreaterThan(10);
    expect(await figure(party, 'Playout window')).toBeGreaterThanOrEqual(0);
    await party.expectStatus('Connected');
  }
}

async function expectNotToHearCaller({ page }: Party): Promise<void> {
  const take = { milliseconds: 3400, sampleRate: SAMPLE_RATE };
  const heard: number[] = JSON.parse(await page.evaluate(recordPlayback, take));
  expect(heard.length, 'samples played').toBeGreaterThan(2 * SAMPLE_RATE);
  const score = similarityTo(VOICES.caller.samples)(heard);
  console.log(`Without the key, the likeness to the speech is ${score.toFixed(2)}`);
  expect(score).toBeLessThan(OTHER_SPEECH);
}

/** Has each page end its frame worker on a signal, while the connection stays up. */
function armWorkers(): void {
  window.Worker = class extends Worker {
    constructor(url: string | URL, options?: WorkerOptions) {
      super(url, options);
      addEventListener('end-workers', () => this.terminate());
    }
  };
}

async function expectNothingWithoutWorkers(tap: Wiretap, parties: readonly Party[]): Promise<void> {
  for (const { page } of parties) await page.evaluate(() => dispatchEvent(new Event('end-workers')));
  await sleep(1000);
  expect(await tap.listen(1000)).toEqual([]);
}

test(
  'Chromium with Firefox: speech, changing keys and one packet length',
  { tag: '@long' },
  inNamespace(async (workspace) => {
    const { tap, parties } = await meet(workspace, 'Firefox');
    for (const { page } of parties) await page.evaluate(armWorkers);
    await connect(...parties);
    await test.step('speech is heard', () => expectConversation(...parties));
    await test.step('packets have one length', () => expectOneLength(tap, parties));
    await test.step('keys change', () => expectKeysToChange(parties));
    await test.step('control: no padding', () => expectLengthsToVaryWithoutPadding(tap, parties[1]));
    await test.step('no worker, no packets', () => expectNothingWithoutWorkers(tap, parties));
  }),
);

test(
  'Chromium with Chromium: the same, and nothing for one without the key',
  inNamespace(async (workspace) => {
    const { tap, parties } = await meet(workspace, 'Chromium');
    const [caller, callee] = parties;
    await connect(caller, callee);
    await test.step('speech is heard', () => expectConversation(caller, callee));
    await test.step('packets have one length', () => expectOneLength(tap, parties));
    await test.step('keys change', () => expectKeysToChange(parties));
    await test.step('control: no padding', () => expectLengthsToVaryWithoutPadding(tap, caller));

    await test.step('control: without the cipher, what is on the wire sounds like the speech', async () => {
      await callee.sabotage({ playWire: true });
      await caller.sabotage({ noCipher: true });
      await expectToHear(callee.page, { other: VOICES.caller, own: VOICES.callee });
    });
    await test.step('with the cipher it does not', async () => {
      await caller.sabotage({});
      await sleep(500);
      await expectNotToHearCaller(callee);
      await caller.expectStatus('Connected');
    });

    await test.step('with another K0, every frame is dropped', async () => {
      await caller.press('Hang up');
      await callee.expectStatus('Ready');
      await callee.page.evaluate(() => {
        const original: (message: unknown) => void = Worker.prototype.postMessage;
        Worker.prototype.postMessage = function (message) {
          message.k0?.reverse();
          original.call(this, message);
        };
      });
      await caller.dial(callee.address);
      await callee.answer();
      await expect.poll(() => figure(callee, 'Frames dropped')).toBeGreaterThan(20);
      await expectNotToHearCaller(callee);
    });
  }),
);
