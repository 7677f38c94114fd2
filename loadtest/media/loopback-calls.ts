import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, JSHandle } from 'playwright-core';
import { builtPage, launchChromium, openFixture } from '../chromium.ts';
import { withSetup } from '../generator/setup.ts';
import { sum } from '../statistics.ts';
import type { Impairments } from './impaired-path.ts';
import type { Fixture, Reception, Variant } from './page-api.ts';
import { Link } from './proxy.ts';

export interface Take {
  variants: readonly Variant[];
  path: Impairments;
  seed: number;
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
  /** Of one core, over all of Chromium's processes. */
  cpuPercent: number;
}

/** A Chromium that holds calls with itself, side by side, each through a proxy. */
export class LoopbackCalls {
  readonly #browser: Browser;
  readonly #stage: JSHandle<Fixture>;
  readonly #signal: AbortSignal | undefined;

  static use<T>(signal: AbortSignal | undefined, work: (loopback: LoopbackCalls) => Promise<T>): Promise<T> {
    return withSetup({ signal }, async (setup) => {
      const browser = await launchChromium(setup, builtPage('speech.wav'));
      const { stage } = await openFixture<Fixture>(setup, browser, 'media/page/index.html');
      return work(new LoopbackCalls(browser, stage, signal));
    });
  }

  private constructor(browser: Browser, stage: JSHandle<Fixture>, signal: AbortSignal | undefined) {
    this.#browser = browser;
    this.#stage = stage;
    this.#signal = signal;
  }

  get version(): string {
    return this.#browser.version();
  }

  async record({ variants, path, seed, warmUpMs, measureMs, watchPlayout }: Take): Promise<Recording> {
    const calls = await Promise.all(
      variants.map(async (variant) => ({ variant, link: await Link.open(path) })),
    );
    const signal = this.#signal;
    try {
      const plans = calls.map(({ variant, link }) => ({ variant, ports: link.ports }));
      await this.#stage.evaluate((stage, all) => stage.connect(all), plans);
      for (const { link } of calls) link.impair(seed);
      await sleep(warmUpMs, undefined, { signal });
      await this.#stage.evaluate((stage, watch) => stage.mark(watch), watchPlayout);
      const before = await this.#cpu();
      await sleep(measureMs, undefined, { signal });
      const after = await this.#cpu();
      const receptions = await this.#stage.evaluate((stage) => stage.finish());
      return {
        streams: calls.flatMap(({ variant, link }, index) =>
          streamsOf(variant, link, receptions[index] ?? []),
        ),
        cpuPercent: (100 * (after.cpuMs - before.cpuMs)) / (after.at - before.at),
      };
    } finally {
      for (const { link } of calls) link.close();
    }
  }

  async #cpu(): Promise<{ cpuMs: number; at: number }> {
    const session = await this.#browser.newBrowserCDPSession();
    const { processInfo } = await session.send('SystemInfo.getProcessInfo');
    const at = performance.now();
    await session.detach();
    return { cpuMs: 1000 * sum(processInfo.map(({ cpuTime }) => cpuTime)), at };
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
