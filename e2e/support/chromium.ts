import type { LaunchOptions } from '@playwright/test';
import { findProgram } from './programs.ts';

const QUIET_NETWORK = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
];
/** This list replaces Playwright's own, so it repeats those of its entries that keep the network quiet. */
const DISABLED_FEATURES = [
  ...['MediaRouter', 'OptimizationHints', 'NetworkTimeServiceQuerying', 'PreconnectToSearch', 'AimEnabled'],
  ...['HttpsUpgrades', 'HttpsFirstBalancedModeAutoEnable', 'DestroyProfileOnBrowserClose', 'PaintHolding'],
  // Each window would spend two seconds of CPU on an address bar that nobody sees.
  ...['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'WebUIOmniboxFullPopup', 'PreloadTopChromeWebUI'],
];
const FAKE_MEDIA = [
  '--use-fake-device-for-media-stream',
  '--use-fake-ui-for-media-stream',
  '--autoplay-policy=no-user-gesture-required',
  // Without it, a machine whose only interface is `lo` gathers no ICE candidate.
  '--allow-loopback-in-peer-connection',
];

/**
 * Chromium from `CHROMIUM`, from PATH or, failing both, Playwright's own.
 * `microphone` is a WAV file that the whole browser hears in a loop; without one it hears beeps.
 */
export function launchOptions(microphone?: string): LaunchOptions {
  const speech = microphone ? [`--use-file-for-fake-audio-capture=${microphone}`] : [];
  return {
    executablePath: process.env.CHROMIUM || findProgram('chromium', 'chromium-browser', 'google-chrome'),
    args: [...QUIET_NETWORK, `--disable-features=${DISABLED_FEATURES}`, ...FAKE_MEDIA, ...speech],
  };
}
