import { readFile } from 'node:fs/promises';
import type { Locator } from '@playwright/test';
import { expect, type Person } from '../support/index.ts';

/** Runs in the page. */
export function likeTorBrowser(): void {
  for (const name of ['RTCPeerConnection', 'WebAssembly', 'MediaRecorder'])
    Reflect.deleteProperty(globalThis, name);
}

export const textbox = ({ page }: Person, name: string) => page.getByRole('textbox', { name, exact: true });

export const attach = ({ page }: Person, name: string, buffer: Buffer) =>
  page.locator('input[type=file]').setInputFiles({ name, mimeType: 'application/octet-stream', buffer });

/** Waits until the message has arrived. */
export async function wordsShownTo({ page }: Person, timeout?: number): Promise<string[]> {
  const items = page.getByRole('list', { name: 'Your words' }).getByRole('listitem');
  await expect(items).toHaveCount(12, { timeout });
  return items.allInnerTexts();
}

export async function send(guest: Person, text: string): Promise<string[]> {
  await textbox(guest, 'Message').fill(text);
  await guest.press('Send');
  return wordsShownTo(guest);
}

export async function comeBack(guest: Person, typed: string): Promise<void> {
  await textbox(guest, 'Your words').fill(typed);
  await guest.press('Open');
}

/** Opens the conversation that is unread. */
export async function openUnread(reader: Person): Promise<void> {
  await reader.tab('Messages').click();
  await reader.page.getByRole('listitem').getByRole('button', { name: 'Unread' }).click();
}

export async function reply(reader: Person, text: string): Promise<void> {
  await textbox(reader, 'Reply').fill(text);
  await reader.press('Send');
  await expect(textbox(reader, 'Reply')).toHaveValue('');
}

export async function saved(button: Locator): Promise<{ name: string; content: Buffer }> {
  const [download] = await Promise.all([
    button.page().waitForEvent('download', { timeout: 120_000 }),
    button.click(),
  ]);
  return { name: download.suggestedFilename(), content: await readFile(await download.path()) };
}
