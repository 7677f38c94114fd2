import { randomBytes } from 'node:crypto';
import { appendFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { launchOptions } from '../support/chromium.ts';
import { launchFirefox, PuppeteerPerson } from '../support/firefox.ts';
import { Domain, expect, Person, test } from '../support/index.ts';
import { inNamespace } from '../support/namespace.ts';
import { startOnionProxy } from './onion-proxy.ts';
import { comeBack, openUnread, reply, saved, textbox } from './steps.ts';

const HOST = `${'a'.repeat(56)}.onion`;

/** As in Tor Browser at the level "Safer". */
const preferencesFor = (proxyPort: number) => ({
  'network.proxy.type': 1,
  'network.proxy.socks': '127.0.0.1',
  'network.proxy.socks_port': proxyPort,
  'network.proxy.socks5_remote_dns': true,
  'network.dns.blockDotOnion': false,
  'dom.securecontext.allowlist_onions': true,
  'media.peerconnection.enabled': false,
  'media.navigator.enabled': false,
  'javascript.options.wasm': false,
  'javascript.options.ion': false,
  'javascript.options.baselinejit': false,
  'privacy.resistFingerprinting': true,
});

test(
  'Firefox without WebRTC or WebAssembly writes by the onion address, and the reply is read under both names',
  inNamespace(async (workspace) => {
    const home = await Domain.init(workspace, 'minitrue.org');
    await appendFile(join(home.data, 'sotto.toml'), `[onion]\nhost = "${HOST}"\n`);
    const firefox = await launchFirefox(
      workspace,
      preferencesFor(await startOnionProxy(workspace, HOST, home.ports.http + 7)),
    );
    const [browser] = await Promise.all([chromium.launch(launchOptions()), home.start()]);
    workspace.defer(() => browser.close());
    const julia = await Person.join(await browser.newPage(), await home.addUser('julia'));
    await julia.tab('Links').click();
    await julia.press('New link');
    await julia.page.getByLabel('Label').fill('Poster');
    await julia.press('Make link');
    const url = await textbox(julia, 'Link').inputValue();
    await julia.page.getByText('For Tor Browser').click();
    const onionUrl = await textbox(julia, 'Onion address').inputValue();

    const guest = new PuppeteerPerson(await firefox.newPage(), 'a guest');
    const { page } = guest;
    const [file, content] = [join(await workspace.folder(), 'memo.pdf'), randomBytes(300_000)];
    await writeFile(file, content);
    await page.goto(onionUrl);
    expect(await page.evaluate(() => [location.host, typeof RTCPeerConnection, typeof WebAssembly])).toEqual([
      HOST,
      'undefined',
      'undefined',
    ]);
    await guest.press('Leave a message');
    await page.locator('textarea').fill('A tip through Tor');
    await (await page.$('input[type=file]'))?.uploadFile(file);
    await page.waitForSelector('.files');
    await guest.press('Send');
    await page.waitForSelector('.your-words');
    const words = await page.$$eval('.your-words li', (items) =>
      items.map((item) => item.textContent).join(' '),
    );

    await openUnread(julia);
    await expect(julia.page.getByText('A tip through Tor')).toBeVisible();
    expect((await saved(julia.button('Save memo.pdf'))).content.equals(content)).toBe(true);
    await reply(julia, 'We have it');

    await page.reload();
    await guest.press('Check for a reply');
    await page.locator('textarea').fill(words);
    await guest.press('Open');
    await page.waitForSelector('::-p-text(We have it)');
    const elsewhere = new Person(await browser.newPage(), 'the same guest');
    await elsewhere.page.goto(url);
    await elsewhere.press('Check for a reply');
    await comeBack(elsewhere, words);
    await expect(elsewhere.page.getByText('We have it')).toBeVisible();
  }),
);
