import { expect, type Locator } from '@playwright/test';
import type { Person } from '../support/index.ts';

export const nameOn = ({ page }: Person): Locator => page.getByRole('heading', { level: 1 });
export const checkbox = ({ page }: Person, name: string): Locator => page.getByRole('checkbox', { name });
export const expectAlert = ({ page }: Person, text: string) =>
  expect(page.getByRole('alert').filter({ hasText: text })).toBeVisible();
export const expectText = ({ page }: Person, text: string) => expect(page.getByText(text)).toBeVisible();

export async function wordsOn({ page }: Person): Promise<string> {
  const words = await page.locator('.words').innerText();
  expect(words).toMatch(/^[a-z]+( [a-z]+){3}$/);
  return words;
}
