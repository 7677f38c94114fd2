import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { expect, type Page } from '@playwright/test';
import { MAIN } from './cli.ts';
import type { Workspace } from './workspace.ts';

interface Options {
  env?: NodeJS.ProcessEnv;
  /** Presses Ctrl+C when the progress says this. */
  interruptAt?: string;
}

/** Runs `sotto loadtest` to its end, and checks that it leaves no temporary file behind. */
export async function loadtest(workspace: Workspace, args: string[], { env, interruptAt }: Options = {}) {
  const TMPDIR = await workspace.folder();
  const child = spawn(process.execPath, [MAIN, 'loadtest', ...args], {
    env: { ...process.env, ...env, TMPDIR },
  });
  workspace.defer(() => child.kill());
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
    if (interruptAt && !child.killed && stderr.includes(interruptAt)) child.kill('SIGINT');
  });
  const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  expect(await readdir(TMPDIR), stderr).toEqual([]);
  return { code, stdout, stderr };
}

/** Opens a report's page, checks that it stands alone, and gives its JSON. */
export async function openReport(page: Page, folder: string) {
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  const url = pathToFileURL(join(folder, 'report.html')).href;
  await page.goto(url);
  expect(requests).toEqual([url]);
  await expect(page.locator('svg').first()).toBeVisible();
  expect(await page.locator('main').textContent()).not.toMatch(/NaN|undefined|\[object/);
  return JSON.parse(await readFile(join(folder, 'report.json'), 'utf8'));
}
