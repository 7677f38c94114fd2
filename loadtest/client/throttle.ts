import type { Page } from 'playwright-core';
import type { Speed } from './result.ts';

/** What Chromium's developer tools call a mid-tier phone. */
export const THROTTLE = 4;

/** Gives the function that sets the speed of the page's main thread. */
export async function throttleOf(page: Page): Promise<(speed: Speed) => Promise<unknown>> {
  const session = await page.context().newCDPSession(page);
  return (speed) => session.send('Emulation.setCPUThrottlingRate', { rate: speed === 'full' ? 1 : THROTTLE });
}
