/** A call of five, with one person on another domain. It prints the delay and the helper's CPU against a call of two. */
import { type Browser, chromium } from '@playwright/test';
import { watchMedia } from '../in-call/probes.ts';
import { expectToHear } from '../speech/hearing.ts';
import { VOICES } from '../speech/voices.ts';
import { checkScreen } from '../support/axe.ts';
import { launchOptions } from '../support/chromium.ts';
import { Domain, expect, Person, test } from '../support/index.ts';
import { addPerson, peakAt, shown } from './steps.ts';

test.use({ launchOptions: launchOptions(VOICES.caller.file) });

const CPU_MS = 15_000;
const TONES = 15;
/** A tone begins at each multiple of this on the machine's clock, which all the pages share. */
const PERIOD_MS = 1000;

/** The share of one core that all the processes of a browser take. */
async function cpuOf(browser: Browser): Promise<number> {
  const session = await browser.newBrowserCDPSession();
  const seconds = async () =>
    (await session.send('SystemInfo.getProcessInfo')).processInfo.reduce(
      (sum, { cpuTime }) => sum + cpuTime,
      0,
    );
  const [before, start] = [await seconds(), performance.now()];
  await new Promise((resolve) => setTimeout(resolve, CPU_MS));
  return (1000 * ((await seconds()) - before)) / (performance.now() - start);
}

/** Runs in the speaker's page, and sends tones in place of the microphone for a while. */
async function sendTones({ count, period }: { count: number; period: number }): Promise<void> {
  const context = new AudioContext();
  const output = new MediaStreamAudioDestinationNode(context);
  const sender = window.connections.at(-1)?.getSenders()[0] as RTCRtpSender;
  const microphone = sender.track;
  context.createConstantSource().connect(output);
  await sender.replaceTrack(output.stream.getAudioTracks()[0] ?? null);
  for (let sent = 0; sent < count; sent++) {
    await new Promise((resolve) => setTimeout(resolve, period + 2 - (Date.now() % period)));
    const tone = new OscillatorNode(context, { frequency: 800 });
    tone.connect(output);
    tone.start();
    tone.stop(context.currentTime + 0.1);
  }
  await sender.replaceTrack(microphone);
  await context.close();
}

/** Runs in the listener's page. Gives how late in its period each tone began. */
async function timeTones({ count, period }: { count: number; period: number }): Promise<number[]> {
  const context = new AudioContext();
  const analyser = new AnalyserNode(context, { fftSize: 512 });
  context
    .createMediaStreamSource(document.querySelector('audio')?.srcObject as MediaStream)
    .connect(analyser);
  const samples = new Float32Array(analyser.fftSize);
  const delays: number[] = [];
  let lastLoud = Date.now();
  for (const end = Date.now() + count * period; Date.now() < end; ) {
    await new Promise((resolve) => setTimeout(resolve, 2));
    analyser.getFloatTimeDomainData(samples);
    if (!samples.some((sample) => Math.abs(sample) > 0.2)) continue;
    if (Date.now() - lastLoud > period / 2) delays.push(Date.now() % period);
    lastLoud = Date.now();
  }
  await context.close();
  return delays;
}

/** The median, in milliseconds. Everyone but the speaker must be muted. */
async function delayBetween(speaker: Person, listener: Person): Promise<number> {
  const tones = { count: TONES, period: PERIOD_MS };
  const [, delays] = await Promise.all([
    speaker.page.evaluate(sendTones, tones),
    listener.page.evaluate(timeTones, tones),
  ]);
  expect(delays.length, 'tones heard').toBeGreaterThan(TONES / 2);
  return delays.toSorted((a, b) => a - b)[delays.length >> 1] as number;
}

test('five people talk through one browser', async ({ workspace, browser }) => {
  const [home, abroad] = await Promise.all([
    Domain.start(workspace, 'minitrue.org'),
    Domain.start(workspace, 'miniluv.org'),
  ]);
  await Promise.all([home.addPeer(abroad), abroad.addPeer(home)]);
  const helpers = await chromium.launch(launchOptions(VOICES.callee.file));
  workspace.defer(() => helpers.close());
  async function join(name: string, domain = home, within = browser) {
    const context = await within.newContext({ permissions: ['microphone'] });
    workspace.defer(() => context.close());
    await context.addInitScript(watchMedia);
    return Person.join(await context.newPage(), await domain.addUser(name));
  }
  const [julia, winston] = [await join('julia', home, helpers), await join('winston')];
  const [syme, parsons, obrien] = [await join('syme'), await join('parsons'), await join('obrien', abroad)];

  await winston.call(julia);
  const delayOfTwo = await delayBetween(winston, julia);
  const cpuOfTwo = await cpuOf(helpers);

  const present = [winston];
  for (const newcomer of [syme, parsons, obrien]) {
    await addPerson(julia, newcomer, newcomer === obrien ? 'A supervisor' : 'A colleague');
    for (const person of present) {
      await expect(shown(newcomer, 'You are about to be joined')).toBeVisible();
      await person.press('Allow');
    }
    await expect(shown(newcomer, 'Also in this call')).toBeVisible();
    present.push(newcomer);
  }
  await expect(
    shown(winston, 'Also in this call: A colleague · A colleague (2) · A supervisor'),
  ).toBeVisible();
  await expect(obrien.page.locator('body')).not.toContainText(/winston|syme|parsons/);
  const cpuOfFive = await cpuOf(helpers);
  for (const person of [julia, syme, parsons, obrien]) await person.press('Mute');
  const delayOfFive = await delayBetween(winston, syme);
  const delayAbroad = await delayBetween(winston, obrien);
  await expectToHear(obrien.page, { other: VOICES.caller, own: VOICES.callee });

  const compare = (five: number, two: number) =>
    `${five} against ${two}, or ${(five / two).toFixed(2)} times`;
  console.log(`Delay in ms: ${compare(delayOfFive, delayOfTwo)}`);
  console.log(`Delay to the other domain in ms: ${compare(delayAbroad, delayOfTwo)}`);
  console.log(
    `The helper's CPU in % of a core: ${compare(Math.round(100 * cpuOfFive), Math.round(100 * cpuOfTwo))}`,
  );

  await julia.press('Add a person');
  await expect(julia.button('Call')).toBeDisabled();
  await checkScreen(julia.page, 'group-of-five');
  await julia.press('Hold');
  await expect(shown(obrien, 'They put you on hold')).toBeVisible();
  await expect.poll(() => peakAt(obrien)).toBeLessThan(0.005);
  await julia.press('Hold');

  // The others go on without the first caller, and without someone who is removed.
  await winston.hangUp();
  await julia.page.getByRole('listitem').filter({ hasText: 'parsons' }).getByRole('button').click();
  await parsons.expectStatus('Ready');
  await expect(obrien.page.getByText(/Also in this call: A colleague$/)).toBeVisible();
  await obrien.press('Mute');
  await expectToHear(syme.page, { other: VOICES.caller, own: VOICES.callee });
  await julia.hangUp(syme, obrien);
});
