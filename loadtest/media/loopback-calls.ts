import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, JSHandle, Page } from 'playwright-core';
import { builtPage, launchChromium, openFixture } from '../chromium.ts';
import { type TestSetup, withSetup } from '../generator/setup.ts';
import type { Impairments } from './impaired-path.ts';
import type { Fixture, Reception, Variant } from './page-api.ts';
import { Link } from './proxy.ts';

export interface Take {
  /** Those with one seed meet the same faults. */
  calls: { variant: Variant; seed: number }[];
  path: Impairments;
  warmUpMs: number;
  measureMs: number;
  /** Watching costs CPU of its own. */
  watchPlayout: boolean;
}

/** One direction of one call. */
export interface Stream extends Reception {
  variant: Variant;
  delaysMs: number[];
  packetLengths: number[];
}

export interface Recording {
  streams: Stream[];
  /** Of one core, in the page's process. That runs the codec, WebRTC and the frame worker. */
  cpuPercent: number;
  /** Of all calls, both ways. */
  bytesPerMinute: number;
}

export function withChromium<T>(
  signal: AbortSignal | undefined,
  work: (browser: Browser, setup: TestSetup) => Promise<T>,
): Promise<T> {
  return withSetup({ signal }, async (setup) =>
    work(await launchChromium(setup, builtPage('speech.wav')), setup),
  );
}

/** A page that holds calls with itself, side by side, each through a proxy. It has a process of its own. */
export class LoopbackCalls {
  readonly #page: Page;
  readonly #stage: JSHandle<Fixture>;
  readonly #signal: AbortSignal;

  /** `pages` is the folder of another build's pages. */
  static async open(setup: TestSetup, browser: Browser, pages?: string): Promise<LoopbackCalls> {
    const { page, stage } = await openFixture<Fixture>(setup, browser, 'media/page/index.html', pages);
    return new LoopbackCalls(page, stage, setup.signal);
  }

  private constructor(page: Page, stage: JSHandle<Fixture>, signal: AbortSignal) {
    this.#page = page;
    this.#stage = stage;
    this.#signal = signal;
  }

  async record({ path, warmUpMs, measureMs, watchPlayout, ...take }: Take): Promise<Recording> {
    const calls = await Promise.all(
      take.calls.map(async (call) => ({ ...call, link: await Link.open(path) })),
    );
    const signal = this.#signal;
    const session = await this.#page.context().newCDPSession(this.#page);
    const read = async () => {
      const { metrics } = await session.send('Performance.getMetrics');
      const cpuMs = 1000 * (metrics.find(({ name }) => name === 'ProcessTime')?.value ?? Number.NaN);
      return { cpuMs, at: performance.now(), bytes: calls.reduce((all, { link }) => all + link.bytes, 0) };
    };
    try {
      await session.send('Performance.enable');
      const plans = calls.map(({ variant, link }) => ({ variant, ports: link.ports }));
      await this.#stage.evaluate((stage, all) => stage.connect(all), plans);
      for (const { link, seed } of calls) link.impair(seed);
      await sleep(warmUpMs, undefined, { signal });
      await this.#stage.evaluate((stage, watch) => stage.mark(watch), watchPlayout);
      for (const { link } of calls) for (const { lengths } of link.inlets) lengths.clear();
      const before = await read();
      await sleep(measureMs, undefined, { signal });
      const after = await read();
      const receptions = await this.#stage.evaluate((stage) => stage.finish());
      const elapsedMs = after.at - before.at;
      return {
        streams: calls.flatMap(({ variant, link }, index) =>
          streamsOf(variant, link, receptions[index] ?? []),
        ),
        cpuPercent: (100 * (after.cpuMs - before.cpuMs)) / elapsedMs,
        bytesPerMinute: (60_000 * (after.bytes - before.bytes)) / elapsedMs,
      };
    } finally {
      for (const { link } of calls) link.close();
    }
  }
}

function streamsOf(variant: Variant, link: Link, ends: Reception[]): Stream[] {
  return ends.map((reception, end) => {
    if (reception.state === 'lost') throw new Error(`A ${variant} call broke down`);
    const { entered, lengths } = link.inlets[end === 0 ? 1 : 0];
    const delaysMs = reception.played.flatMap(([rtpTimestamp, at]) => {
      const sent = entered.get(rtpTimestamp);
      return sent === undefined ? [] : [at - sent];
    });
    return { ...reception, variant, delaysMs, packetLengths: [...lengths] };
  });
}
