import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Browser, BrowserContextOptions } from '@playwright/test';
import { watchMedia } from '../in-call/probes.ts';
import { Domain, expect, Person, sharedWorkspace, test } from '../support/index.ts';

export const PHONE = { width: 360, height: 640 };

/** A home where Julia has made a link, for all the tests of a file. No page may crash. */
export function helpline(settings = '') {
  const workspace = sharedWorkspace();
  const crashes: Error[] = [];
  const made = { workspace, newPage, guest, connect } as {
    workspace: typeof workspace;
    newPage: typeof newPage;
    guest: typeof guest;
    connect: typeof connect;
    home: Domain;
    julia: Person;
    url: string;
  };
  let chromium: Browser;

  async function newPage(options: BrowserContextOptions = {}) {
    const context = await chromium.newContext({ permissions: ['microphone', 'camera'], ...options });
    workspace.defer(() => context.close());
    context.on('weberror', (event) => crashes.push(event.error()));
    await context.addInitScript(watchMedia);
    return context.newPage();
  }

  /** `prepare` runs in the page before its own scripts. */
  async function guest(prepare = () => {}, options: BrowserContextOptions = {}) {
    const page = await newPage({ viewport: PHONE, ...options });
    await page.addInitScript(prepare);
    await page.goto(made.url);
    return new Person(page, 'a guest');
  }

  async function connect(caller: Person, button = 'Call') {
    await caller.press(button);
    await made.julia.answer();
    await Promise.all([caller, made.julia].map((person) => person.expectStatus('Connected')));
  }

  test.beforeAll(async ({ browser }) => {
    chromium = browser;
    made.home = await Domain.init(workspace, 'minitrue.org');
    await appendFile(join(made.home.data, 'sotto.toml'), `[links]\npublisher = "julia"\n${settings}`);
    await made.home.start();
    const julia = await Person.join(await newPage(), await made.home.addUser('julia'));
    await julia.tab('Links').click();
    await julia.press('New link');
    await julia.page.getByLabel('Label').fill('Poster');
    await julia.page.getByLabel('Name that guests see').fill('Night Line');
    await julia.press('Make link');
    made.url = await julia.page.getByRole('textbox', { name: 'Link' }).inputValue();
    made.julia = julia;
    await julia.tab('Phone').click();
  });
  test.afterEach(() => expect(crashes.splice(0)).toEqual([]));
  return made;
}

export async function write(person: Person, body: string): Promise<void> {
  await person.page.getByLabel('Message').fill(body);
  await person.page.keyboard.press('Enter');
}
