import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Browser, Page } from '@playwright/test';
import { Domain, Person, type Workspace } from '../support/index.ts';

/** Winston on two devices, and Julia. `watch` sees each page before it loads. */
export async function setUp(
  workspace: Workspace,
  browser: Browser,
  {
    ringSeconds = 60,
    watch,
  }: { ringSeconds?: number; watch?(page: Page, who: string): Promise<unknown> } = {},
) {
  const home = await Domain.init(workspace, 'minitrue.org');
  const file = join(home.data, 'sotto.toml');
  await writeFile(
    file,
    (await readFile(file, 'utf8')).replace('[calls]\n', `$&ring_seconds = ${ringSeconds}\n`),
  );
  const [invitations] = await Promise.all([
    Promise.all([home.addUser('winston'), home.addUser('julia')]),
    home.start(),
  ]);
  async function pageOf(who: string) {
    const context = await browser.newContext();
    workspace.defer(() => context.close());
    const page = await context.newPage();
    await watch?.(page, who);
    return page;
  }
  const [winston, julia] = await Promise.all([
    Person.join(await pageOf('winston'), invitations[0]),
    Person.join(await pageOf('julia'), invitations[1]),
  ]);
  return { home, winston, julia, laptop: await winston.onDevice(await pageOf('laptop')) };
}

export type Fixture = Awaited<ReturnType<typeof setUp>>;

export const rowsOf = ({ page }: Person) => page.getByRole('main').getByRole('listitem');

/** Fills in a form, and submits it. */
export async function fill({ page }: Person, fields: Record<string, string>) {
  for (const [name, value] of Object.entries(fields)) await page.getByRole('textbox', { name }).fill(value);
  await page.keyboard.press('Enter');
}

/** Does `action`, and waits until each of these browsers has written its vault. */
export async function written(people: Person[], action: () => Promise<unknown>): Promise<void> {
  const writes = people.map(({ page }) =>
    page.waitForResponse((response) => response.request().method() === 'PUT' && response.ok()),
  );
  await Promise.all([...writes, action()]);
}
