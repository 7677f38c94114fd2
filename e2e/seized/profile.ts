/** A real Chromium profile folder, and a thief who searches it for every secret that its pages have handled. */
import { cp } from 'node:fs/promises';
import { type BrowserContext, chromium, type Page } from '@playwright/test';
import { type FileText, filesOf } from '../leaks/files.ts';
import { launchOptions } from '../support/chromium.ts';
import type { Workspace } from '../support/index.ts';

type Kind = 'name' | 'credentials' | 'key' | 'vault';

/** Runs in each page, and reports every AES key that is imported there. */
function reportKeys(): void {
  const { subtle } = crypto;
  const importKey = subtle?.importKey.bind(subtle) as (...args: unknown[]) => Promise<CryptoKey>;
  const { sawKey } = window as unknown as { sawKey(key: number[] | string): void };
  Object.assign(subtle ?? {}, {
    async importKey(format: string, data: Uint8Array & JsonWebKey, ...rest: unknown[]) {
      const copy = format === 'jwk' ? (data.k ?? '') : [...new Uint8Array(data)];
      const key = await importKey(format, data, ...rest);
      if (key.algorithm.name === 'AES-GCM') sawKey(copy);
      return key;
    },
  });
}

/** UTF-16 is cut by a byte, so that it matches in both byte orders. */
const formsOf = (text: string) => [text, Buffer.from(text, 'utf16le').toString('latin1').slice(0, -1)];

export class Profile {
  readonly #workspace: Workspace;
  readonly #folder: string;
  readonly #secrets = new Map<string, Kind>();
  #context: BrowserContext | undefined;

  /** The `names` must be in no dictionary, since the browser caches the password checker's. */
  static async create(workspace: Workspace, ...names: string[]): Promise<Profile> {
    const profile = new Profile(workspace, await workspace.folder());
    for (const name of names) profile.#note('name', name);
    return profile;
  }

  private constructor(workspace: Workspace, folder: string) {
    this.#workspace = workspace;
    this.#folder = folder;
    workspace.defer(() => this.quit());
  }

  /** Starts the browser if it is not running. */
  async newPage(): Promise<Page> {
    this.#context ??= await this.#launch();
    return this.#context.newPage();
  }

  async quit(): Promise<void> {
    await this.#context?.close();
    this.#context = undefined;
  }

  /** The thief's own copy. The browser must have quit. */
  async copy(): Promise<Profile> {
    const copy = await Profile.create(this.#workspace);
    await cp(this.#folder, copy.#folder, { recursive: true });
    return copy;
  }

  /** The kinds of secret that a search would know. */
  get known(): Kind[] {
    return [...new Set(this.#secrets.values())].sort();
  }

  /** A running browser may remove a file between the listing and the reading. */
  async files(tries = 5): Promise<FileText[]> {
    return filesOf(this.#folder).catch((error) => {
      if (error.code !== 'ENOENT' || tries === 1) throw error;
      return this.files(tries - 1);
    });
  }

  /** Each as `<kind> in <path>`. */
  async finds(): Promise<string[]> {
    const finds = (await this.files()).flatMap(({ path, text }) =>
      [...this.#secrets].flatMap(([secret, kind]) => (text.includes(secret) ? `${kind} in ${path}` : [])),
    );
    return [...new Set(finds)].sort();
  }

  /** What is found while the browser runs, and after it has quit. */
  async seize(): Promise<string[]> {
    const running = await this.finds();
    await this.quit();
    return [...new Set([...running, ...(await this.finds())])];
  }

  #note(kind: Kind, text: string): void {
    for (const form of formsOf(text)) this.#secrets.set(form, kind);
  }

  async #launch(): Promise<BrowserContext> {
    const options = { ...launchOptions(), permissions: ['microphone'] };
    const context = await chromium.launchPersistentContext(this.#folder, options);
    await context.exposeFunction('sawKey', (key: number[] | string) => {
      const bytes = typeof key === 'string' ? Buffer.from(key, 'base64url') : Buffer.from(key);
      this.#secrets.set(bytes.toString('latin1'), 'key');
      for (const encoding of ['base64url', 'hex'] as const) this.#note('key', bytes.toString(encoding));
    });
    await context.addInitScript(reportKeys);
    context.on('request', (request) => {
      const basic = /^Basic (.+)/.exec(request.headers().authorization ?? '')?.[1];
      if (basic) for (const text of [basic, atob(basic).replace(/.*?:/, '')]) this.#note('credentials', text);
      const blob = /"blob":"[^"]{40}([^"]{40})/.exec(request.postData() ?? '')?.[1];
      if (blob) this.#note('vault', blob);
    });
    return context;
  }
}
