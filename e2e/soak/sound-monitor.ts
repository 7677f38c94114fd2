/** Follows a page's sound without a break, and keeps only totals, so that it adds nothing to the page's memory. */
import type { Page } from '@playwright/test';
import type { Report } from '../../web/phone/frames/messages.ts';
import { pathOf } from '../location/browser.ts';

interface SoundMonitor {
  lastConnection: RTCPeerConnection;
  frames: Report['status'];
  /** Reports of the frame worker with any state but `flowing`, since the ear was opened. */
  stalls: number;
  /** The longest time in which nothing was played but what the browser made up, since the last reading. */
  silenceMs: number;
}

/** Runs in the page, during a call, and uses nothing from this module. */
function listen({ stepMs, samplesPerMs }: { stepMs: number; samplesPerMs: number }): void {
  const ear = Object.assign(window as unknown as SoundMonitor, { stalls: 0, silenceMs: 0 });
  const [receiver] = ear.lastConnection.getReceivers();
  let last: { playedMs: number; at: number } | undefined;
  let runMs = 0;
  setInterval(async () => {
    const report = [...((await receiver?.getStats())?.values() ?? [])];
    const { timestamp, totalSamplesReceived, concealedSamples } = report.find(
      ({ type }) => type === 'inbound-rtp',
    );
    const now = { playedMs: (totalSamplesReceived - concealedSamples) / samplesPerMs, at: timestamp };
    // By what was played, and not by when this runs: a page that is slow to look may have sounded all the while.
    const playedMs = now.playedMs - (last ?? now).playedMs;
    const missingMs = Math.max(0, now.at - (last ?? now).at - playedMs);
    ear.silenceMs = Math.max(ear.silenceMs, runMs + missingMs);
    runMs = playedMs > 0 ? missingMs : runMs + missingMs;
    last = now;
  }, stepMs);
}

/** Runs in the page, before a call. */
function overhearWorker(): void {
  const ear = window as unknown as SoundMonitor;
  window.Worker = class extends Worker {
    constructor(...args: ConstructorParameters<typeof Worker>) {
      super(...args);
      this.addEventListener('message', ({ data }: MessageEvent<Report>) => {
        ear.frames = data.status;
        if (data.status.state !== 'flowing') ear.stalls++;
      });
    }
  };
}

/** Silences in neighbouring steps count as one. */
const STEP_MS = 100;
/** Opus decodes at this rate. */
const SAMPLES_PER_SECOND = 48_000;

export const prepareSoundMonitor = (page: Page) => page.evaluate(overhearWorker);
export const openSoundMonitor = (page: Page) =>
  page.evaluate(listen, { stepMs: STEP_MS, samplesPerMs: SAMPLES_PER_SECOND / 1000 });

/** All but `silenceMs` and `windowMs` count from the start of the call. */
export async function readSoundMonitor(page: Page) {
  const { pair, local, sound } = await pathOf(page);
  const { frames, stalls, silenceMs } = await page.evaluate(() => {
    const ear = window as unknown as SoundMonitor;
    const { frames, stalls, silenceMs } = ear;
    ear.silenceMs = 0;
    return { frames, stalls, silenceMs: Math.round(silenceMs) };
  });
  return {
    ...frames,
    stalls,
    silenceMs,
    path: `${local.relayProtocol ? 'relay' : 'direct'} ${pair.id}`,
    packets: sound.packetsReceived as number,
    lost: sound.packetsLost as number,
    energy: sound.totalAudioEnergy as number,
    playedSeconds: (sound.totalSamplesReceived - sound.concealedSamples) / SAMPLES_PER_SECOND,
    concealedSeconds: sound.concealedSamples / SAMPLES_PER_SECOND,
    /** The waits of all samples in the jitter buffer, and their number. */
    buffered: {
      seconds: sound.jitterBufferDelay as number,
      samples: sound.jitterBufferEmittedCount as number,
    },
  };
}
