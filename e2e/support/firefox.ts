/** Debian's Firefox, which only Puppeteer can drive. Use it within `inNamespace`. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Browser, launch, type Page } from 'puppeteer-core';
import type { Invitation } from './cli.ts';
import { Daemon } from './daemon.ts';
import { PASSWORD } from './person.ts';
import { requireProgram } from './programs.ts';
import type { Workspace } from './workspace.ts';

const PREFERENCES = {
  'app.normandy.enabled': false,
  'app.update.auto': false,
  'app.update.disabledForTesting': true,
  'datareporting.healthreport.uploadEnabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'extensions.update.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'toolkit.telemetry.enabled': false,
  'toolkit.telemetry.unified': false,

  'media.autoplay.default': 0,
  'media.navigator.permission.disabled': true,
  'media.navigator.streams.fake': true,
  'media.peerconnection.ice.loopback': true,
  'media.peerconnection.ice.obfuscate_host_addresses': false,
};

/** Without an output device, Firefox's WebAudio stays silent. */
async function startNullSink(workspace: Workspace, home: string): Promise<string> {
  const socket = join(home, 'pulse.socket');
  const modules = ['module-null-sink', `module-native-protocol-unix socket=${socket} auth-anonymous=1`];
  const args = ['-n', '--exit-idle-time=-1', '--disable-shm', ...modules.map((module) => `--load=${module}`)];
  const pulse = new Daemon(requireProgram('pulseaudio'), args, { HOME: home, XDG_RUNTIME_DIR: home });
  workspace.defer(() => pulse.stop());
  await pulse.ready(() => existsSync(socket));
  return `unix:${socket}`;
}

export async function launchFirefox(workspace: Workspace, preferences = {}): Promise<Browser> {
  const executablePath = requireProgram('firefox-esr');
  const home = await workspace.folder();
  const sink = await startNullSink(workspace, home);
  const env = { ...process.env, HOME: home, XDG_RUNTIME_DIR: home, PULSE_SERVER: sink };
  const browser = await launch({
    browser: 'firefox',
    executablePath,
    env,
    extraPrefsFirefox: { ...PREFERENCES, ...preferences },
  });
  workspace.defer(() => browser.close());
  return browser;
}

/** What `Person` is for Playwright, in any browser that Puppeteer drives. */
export class PuppeteerPerson {
  readonly page: Page;
  readonly address: string;

  constructor(page: Page, address: string) {
    this.page = page;
    this.address = address;
  }

  static async join(page: Page, { address, inviteUrl }: Invitation): Promise<PuppeteerPerson> {
    const person = new PuppeteerPerson(page, address);
    await page.goto(inviteUrl);
    await page.waitForSelector('input[type=password]');
    for (const field of await page.$$('input[type=password]')) await field.type(PASSWORD);
    await person.press('Create account');
    await person.expectStatus('Ready');
    return person;
  }

  /** Not by role: that starts Firefox's accessibility engine, which is slow on a page that keeps changing. */
  press(name: string): Promise<void> {
    return this.page
      .locator(`::-p-xpath(//button[normalize-space()="${name}" or @aria-label="${name}"])`)
      .click();
  }

  async expectStatus(text: string): Promise<void> {
    await this.page.waitForFunction(
      (wanted) => [...document.querySelectorAll('[role=status]')].some((e) => e.textContent.includes(wanted)),
      { polling: 100 },
      text,
    );
  }

  async dial(address: string): Promise<void> {
    await this.page.type('input[placeholder]', address);
    await this.press('Call');
  }

  answer(): Promise<void> {
    return this.press('Answer');
  }
}
