/** The machine's Chromium, and the load test's own pages for it. */
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import fastify from 'fastify';
import { type Browser, chromium, type JSHandle, type Page } from 'playwright-core';
import { CHROMIUM_FLAGS } from './chromium-flags.ts';
import { findProgram } from './find-program.ts';
import type { TestSetup } from './generator/setup.ts';
import { Unavailable } from './scenario.ts';

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
/** Only an isolated page gets a clock that ticks in 5 µs, not in 100 µs. */
const ISOLATION = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
};

/** A file of the built pages, which lie apart from what a server serves. */
export const builtPage = (path: string): string =>
  fileURLToPath(new URL(`../bench/${path}`, import.meta.url));

export function findChromium(): string {
  const chosen = process.env.CHROMIUM;
  const paths = chosen
    ? [chosen, findProgram(chosen)]
    : [findProgram(...COMMANDS), chromium.executablePath()];
  const path = paths.find((candidate) => candidate && existsSync(candidate));
  if (!path) throw new Unavailable('Chromium was not found. Install it, or put its path in CHROMIUM.');
  return path;
}

/** `microphone` is a WAV file that every page hears in a loop. */
export async function launchChromium(
  setup: TestSetup,
  microphone: string,
  args: string[] = [],
): Promise<Browser> {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: [...CHROMIUM_FLAGS, `--use-file-for-fake-audio-capture=${microphone}`, ...args],
    // Playwright would end the process before the report is written.
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  });
  setup.defer(() => browser.close());
  setup.signal.throwIfAborted();
  return browser;
}

/** Opens one of the built pages, and gives what it offers as `stage`. `root` is the folder of the pages. */
export async function openFixture<Fixture>(
  setup: TestSetup,
  browser: Browser,
  path: string,
  root = builtPage(''),
): Promise<{ page: Page; stage: JSHandle<Fixture> }> {
  const server = fastify({ forceCloseConnections: true });
  server.addHook('onRequest', async (_, reply) => void reply.headers(ISOLATION));
  server.register(fastifyStatic, { root });
  const origin = await server.listen({ host: '127.0.0.1', port: 0 });
  setup.defer(() => server.close());
  const page = await browser.newPage();
  await page.goto(`${origin}/${path}`);
  return { page, stage: (await page.evaluateHandle('stage')) as JSHandle<Fixture> };
}
