/** `sotto verify` as people run it, and the client under the manifest's own rules. */
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { chromium } from '@playwright/test';
import { filesOf, holding } from './leaks/files.ts';
import { launchOptions } from './support/chromium.ts';
import { MAIN } from './support/cli.ts';
import { launchFirefox, PuppeteerPerson } from './support/firefox.ts';
import {
  Daemon,
  Domain,
  expect,
  Person,
  requireProgram,
  sotto,
  test,
  type Workspace,
} from './support/index.ts';
import { inNamespace } from './support/namespace.ts';

const read = (path: string) => readFile(new URL(`../${path}`, import.meta.url), 'utf8');
const verify = (...args: string[]) =>
  promisify(execFile)(process.execPath, [MAIN, 'verify', ...args]).catch((error) => error);

/** Gives the origin of a Caddy in front of the home. */
async function behindCaddy(workspace: Workspace, home: Domain, lines: string): Promise<string> {
  const [folder, port] = [await workspace.folder(), await workspace.portBase()];
  const file = join(folder, 'Caddyfile');
  const site = `http://:${port} {\nbind 127.0.0.1\n${lines}\nreverse_proxy 127.0.0.1:${home.ports.http}\n}\n`;
  await writeFile(file, `{\nadmin off\nauto_https off\n}\n${site}`);
  const env = { HOME: folder, XDG_DATA_HOME: folder, XDG_CONFIG_HOME: folder };
  const caddy = new Daemon(requireProgram('caddy'), ['run', '--config', file], env);
  workspace.defer(() => caddy.stop());
  await caddy.ready(() => fetch(`http://127.0.0.1:${port}/healthz`));
  return `http://localhost:${port}`;
}

test('the command passes a home, and names what a proxy has changed', async ({ workspace }) => {
  const home = await Domain.init(workspace, 'minitrue.test');
  await Promise.all([home.start(), home.run('admin', 'token')]);
  expect((await verify(`${home.url}/#invite=SECRET`)).stdout).toMatch(
    /answered all \d+ requests.*\n.*someone else/,
  );

  const site = await behindCaddy(
    workspace,
    home,
    'respond /guest/load.js "alert(1)"\nheader /sign-in Refresh 1',
  );
  const failure = await verify(site);
  expect(failure).toMatchObject({ code: 1, stderr: expect.stringMatching(/^sotto: .* differs .*\n$/) });
  expect(failure.stdout).toMatch(/The content differs.\n(.*\n){3} +at +\/guest\/load.js\n/);
  const { stdout } = await verify(site, '--json');
  expect(JSON.parse(stdout).differences).toContainEqual(
    expect.objectContaining({ path: '/sign-in', part: 'header refresh', expected: null, found: '1' }),
  );

  for (const [url, cause] of [
    ['minitrue.test/#SECRET', 'begins with https://'],
    [`http://127.0.0.1:${await workspace.portBase()}/#SECRET`, 'ECONNREFUSED'],
  ] as const) {
    const { code, stderr } = await verify(url);
    expect([code, stderr.includes(cause), stderr.includes('SECRET')]).toEqual([1, true, false]);
  }
});

test(
  "with the manual's lines for WEBCAT, a guest in Firefox calls under the manifest's policy",
  inNamespace(async (workspace) => {
    const { manifest } = JSON.parse(await read('dist/webcat/manifest.json'));
    const home = await Domain.init(workspace, 'minitrue.test');
    const [firefox, browser] = await Promise.all([
      launchFirefox(workspace),
      chromium.launch(launchOptions()),
      home.start(),
    ]);
    workspace.defer(() => browser.close());
    const site = await behindCaddy(
      workspace,
      home,
      /```caddy\n(.*?)```/s.exec(await read('docs/verify.md'))?.[1] ?? '',
    );
    expect(await sotto('verify', site)).toMatchObject({ differences: [] });

    const page = await browser.newPage({ permissions: ['microphone'] });
    const modules = new Set<string>();
    await page.exposeFunction('compiled', (bytes: number[]) =>
      modules.add(createHash('sha256').update(Buffer.from(bytes)).digest('base64url')),
    );
    await page.addInitScript(() => {
      for (const name of ['compile', 'instantiate'] as const) {
        WebAssembly[name] = new Proxy(WebAssembly[name], {
          apply(original, self, args) {
            if (!(args[0] instanceof WebAssembly.Module))
              Reflect.get(window, 'compiled')([...new Uint8Array(args[0])]);
            return Reflect.apply(original, self, args);
          },
        }) as never;
      }
    });
    const julia = await Person.join(page, await home.addUser('julia'));
    expect(modules.size).toBeGreaterThan(0);
    expect(manifest.wasm).toEqual(expect.arrayContaining([...modules]));

    await julia.tab('Links').click();
    await julia.press('New link');
    await page.getByLabel('Label').fill('Poster');
    await julia.press('Make link');
    const link = new URL(await page.getByRole('textbox', { name: 'Link' }).inputValue());
    await julia.tab('Phone').click();

    const inChromium = await browser.newPage();
    await inChromium.goto(site + link.pathname + link.hash);
    await expect.poll(() => inChromium.evaluate('globalThis.workerUrl')).toMatch(/^blob:/);
    await inChromium.close();

    const guest = new PuppeteerPerson(await firefox.newPage(), 'a guest');
    const response = await guest.page.goto(site + link.pathname + link.hash);
    expect(response?.headers()['content-security-policy']).toBe(manifest.extra_csp['/guest/']);
    await guest.press('Call');
    await julia.answer();
    await Promise.all([guest, julia].map((person) => person.expectStatus('Connected')));
    expect(await guest.page.evaluate('workerUrl')).toBe('/guest/assets/worker.js');

    // The phone's files may be cached, which shows that this search would find the guest's.
    await guest.page.close();
    await (await firefox.newPage()).goto(`${site}/sign-in`);
    const { spawnargs = [] } = firefox.process() ?? {};
    const cache = join(spawnargs[spawnargs.indexOf('--profile') + 1] ?? '', 'cache2');
    const cached = async (pattern: RegExp) => holding(await filesOf(cache), pattern);
    await expect.poll(() => cached(/\/assets\/phone-/)).not.toEqual([]);
    expect(await cached(/\/guest\//)).toEqual([]);
  }),
);
