import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';

export const SIZES = { phone: { width: 360, height: 720 }, desktop: { width: 1040, height: 740 } };
const FOLDER = process.env.SCREENSHOTS;

/**
 * Asserts that nothing on the page overflows at either size, and that axe finds nothing serious at 360 px.
 * With `SCREENSHOTS=<folder>` it also runs axe on the dark desktop, and saves each size and colour scheme as
 * `<screen>-<size>-<scheme>.png`. It leaves the page light and at the desktop's size.
 */
export async function checkScreen(page: Page, screen: string): Promise<void> {
  for (const [size, viewport] of Object.entries(SIZES)) {
    await page.setViewportSize(viewport);
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    expect.soft(width, `the width of ${screen}`).toBeLessThanOrEqual(viewport.width);
    if (!FOLDER) {
      if (size === 'phone') await audit(page, screen);
      continue;
    }
    for (const colorScheme of ['dark', 'light'] as const) {
      const name = `${screen}-${size}-${colorScheme}`;
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(FOLDER, `${name}.png`), fullPage: true });
      if ((size === 'phone') === (colorScheme === 'light')) await audit(page, name);
    }
  }
}

async function audit(page: Page, screen: string): Promise<void> {
  // Sotto has no frames, so axe needs no second page to gather their results in.
  const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ['violations'] });
  const serious = (await axe.analyze()).violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  expect.soft(serious, `what axe finds on ${screen}`).toEqual([]);
}
