/**
 * One long call in the default mode, through the demo's five relays. Half an hour outlasts a TURN credential (2 min),
 * permission (5), channel and allocation (10), a registration (10) and a call certificate (15).
 */
import { appendFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEMO_RELAYS_PATH, type DemoRelay } from '../../shared/api/demo.ts';
import { launchSpeaker } from '../location/browser.ts';
import { expectToHear } from '../speech/hearing.ts';
import { VOICES } from '../speech/voices.ts';
import { startDemo } from '../support/demo.ts';
import { expect, test } from '../support/index.ts';
import { memoryOf, residentSize } from './memory.ts';
import { openSoundMonitor, prepareSoundMonitor, readSoundMonitor } from './sound-monitor.ts';

const MINUTES = Number(process.env.CALL_MINUTES ?? 30);
const SAMPLES = Math.max(6, 2 * MINUTES);
/** The speech is compared at every tenth sample, and at the end. */
const SPEECH_EVERY = 10;
const REGISTER_EVERY_MINUTES = 5;
const MAX_SILENCE_MS = 2000;
const MB = 1e6;
/** From the second third of the call to the last. In the first, code is still being compiled. */
const MAX_GROWTH = { page: 0.5 * MB, worker: 0.25 * MB, renderer: 20 * MB, server: 20 * MB, delayMs: 100 };

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] as number;

function expectLevel(what: keyof typeof MAX_GROWTH, values: number[]): void {
  const third = Math.floor(values.length / 3);
  const thirds = [0, 1, 2].map((i) => median(values.slice(i * third, (i + 1) * third)));
  console.log(`  ${what}, by thirds of the call: ${thirds.map(Math.round).join(', ')}`);
  const [, middle = 0, last = 0] = thirds;
  expect.soft(last - middle, `growth of ${what}`).toBeLessThan(MAX_GROWTH[what]);
}

test(`a call of ${MINUTES} minutes keeps its sound and its memory`, async ({ workspace }, info) => {
  test.setTimeout((MINUTES + 5) * 60_000);
  const demo = await startDemo(workspace);
  const [caller, callee] = await Promise.all([
    launchSpeaker(workspace, demo.users[0], VOICES.caller),
    launchSpeaker(workspace, demo.users[1], VOICES.callee),
  ]);
  const pages = [caller.person.page, callee.person.page];
  const hearBoth = () =>
    Promise.all([
      expectToHear(caller.person.page, { other: VOICES.callee, own: VOICES.caller }),
      expectToHear(callee.person.page, { other: VOICES.caller, own: VOICES.callee }),
    ]);
  const held = async () => {
    const response = await fetch(new URL(DEMO_RELAYS_PATH, demo.transitUrl));
    return ((await response.json()) as DemoRelay[]).map(({ browsers, routes }) => browsers + routes);
  };
  const read = () =>
    Promise.all(
      pages.map(async (page) => ({ ...(await readSoundMonitor(page)), ...(await memoryOf(page)) })),
    );

  await Promise.all(pages.map(prepareSoundMonitor));
  await caller.person.call(callee.person);
  await hearBoth();
  await Promise.all(pages.map(openSoundMonitor));
  const began = performance.now();
  const first = await read();
  const samples = [];
  for (let n = 1, before = first; n <= SAMPLES; n++) {
    await sleep(began + (n * MINUTES * 60_000) / SAMPLES - performance.now());
    const sides = (await read()).map((now, i) => {
      const then = before[i] as typeof now;
      const waited = now.buffered.seconds - then.buffered.seconds;
      return { ...now, then, delayMs: (1000 * waited) / (now.buffered.samples - then.buffered.samples) };
    });
    const speech = n % SPEECH_EVERY === 0 || n === SAMPLES ? await hearBoth() : undefined;
    const sample = {
      seconds: Math.round((performance.now() - began) / 1000),
      sides: sides.map(({ then, ...side }) => side),
      speech,
      server: residentSize(demo.pid),
      relays: await held(),
    };
    samples.push(sample);
    await appendFile(info.outputPath('samples.jsonl'), `${JSON.stringify(sample)}\n`);
    for (const { then, ...now } of sides) {
      // A new path would mean that the call had recovered from a lapse, which it must not have.
      expect(now).toMatchObject({ state: 'flowing', stalls: 0, path: then.path });
      expect(now.path).toMatch(/^relay /);
      for (const count of ['playedSeconds', 'energy', 'keys'] as const)
        expect(now[count], count).toBeGreaterThan(then[count]);
    }
    before = sample.sides;
  }

  for (const [i, { person, frames }] of [caller, callee].entries()) {
    const own = samples.flatMap(({ sides }) => sides[i] ?? []);
    const { keys, packets, lost, dropped, concealedSeconds } = own.at(-1) as (typeof own)[number];
    const silenceMs = Math.max(...own.map(({ silenceMs }) => silenceMs));
    const likeness = samples.flatMap(({ speech }) => speech?.[i]?.other.toFixed(2) ?? []).join();
    const registrations = frames.filter((frame) => /^SIP\/2.0 200 .*CSeq: \d+ REGISTER/is.test(frame)).length;
    const figures = { keys, packets, lost, dropped, concealedSeconds, silenceMs, likeness, registrations };
    console.log(person.address, figures);
    expect.soft(silenceMs, 'the longest silence').toBeLessThan(MAX_SILENCE_MS);
    expect.soft(keys, 'keys').toBeGreaterThan(MINUTES * 50);
    expect.soft(registrations).toBeGreaterThan(Math.floor(MINUTES / REGISTER_EVERY_MINUTES));
    for (const what of ['page', 'worker', 'renderer', 'delayMs'] as const) {
      const values = own.map((side) => side[what]);
      expectLevel(what, values);
    }
  }
  const resident = samples.map(({ server }) => server);
  expectLevel('server', resident);

  await caller.person.hangUp(callee.person);
  await expect.poll(held).toEqual([0, 0, 0, 0, 0]);
  // Whatever has expired meanwhile is renewed for the next call.
  await callee.person.call(caller.person);
  await hearBoth();
});
