import { homedir } from 'node:os';
import { join } from 'node:path';
import { bin, Failure, isExecutable, onPath, run, say } from './shell.js';

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MACOS_APPS = ['Chromium', 'Google Chrome'].flatMap((name) =>
  ['/', homedir()].map((root) => join(root, `Applications/${name}.app/Contents/MacOS/${name}`)),
);

/** Gives the path of a Chromium: the person's choice, the system's, or else Playwright's own. */
export async function findChromium() {
  const chosen = process.env.CHROMIUM;
  if (chosen) {
    const path = isExecutable(chosen) ? chosen : onPath(chosen);
    if (!path) throw new Failure('CHROMIUM names no program; correct it, or unset it.');
    return path;
  }

  const installed = COMMANDS.map(onPath).find(Boolean) ?? MACOS_APPS.find(isExecutable);
  if (installed) return installed;

  const { chromium } = await import('@playwright/test');
  const own = chromium.executablePath();
  if (isExecutable(own)) return own;
  say('Installing Chromium for the browser tests');
  if (await run(bin('playwright', 'install', '--no-shell', 'chromium'))) return own;
  throw new Failure('Chromium could not be downloaded; install it yourself, or put its path in CHROMIUM.');
}
