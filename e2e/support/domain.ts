import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Domain as Opened } from '../../server/home/domain.ts';
import type { DeviceCredentials } from '../../shared/api/home.ts';
import { type Invitation, sotto, sottoDaemon } from './cli.ts';
import type { Daemon } from './daemon.ts';
import type { Workspace } from './workspace.ts';

const built = (): Promise<typeof import('../../server/home/domain.ts')> =>
  import(new URL('../../dist/server/home/domain.js', import.meta.url).href);

/**
 * One Sotto domain, driven through the command line as an operator would. Its folder and its people are made by the
 * built code in this process, which spares each a second of loading; other specs run those commands.
 */
export class Domain {
  readonly name: string;
  readonly data: string;
  readonly ports: { http: number; https: number; sip: number; sips: number; turn: number };
  readonly url: string;
  /** The CA behind its certificate, which names the domain, `localhost` and 127.0.0.1. */
  readonly caFile: string;
  readonly #runs: Daemon[] = [];

  private constructor(name: string, data: string, base: number) {
    this.name = name;
    this.data = data;
    this.ports = { http: base, https: base + 1, sip: base + 2, sips: base + 3, turn: base + 4 };
    this.url = `http://127.0.0.1:${base}`;
    this.caFile = join(data, 'ca.crt');
  }

  /** Reserves an empty folder and ports. */
  static async reserve(workspace: Workspace, name: string): Promise<Domain> {
    const domain = new Domain(name, await workspace.folder(), await workspace.portBase());
    workspace.defer(() => domain.stop());
    return domain;
  }

  /** Makes a domain without starting it, so that peers can be added first. */
  static async init(workspace: Workspace, name: string): Promise<Domain> {
    const domain = await Domain.reserve(workspace, name);
    await (await built()).initDomain(domain.data, { domain: name, portBase: domain.ports.http });
    return domain;
  }

  static async start(workspace: Workspace, name: string): Promise<Domain> {
    const domain = await Domain.init(workspace, name);
    await domain.start();
    return domain;
  }

  /** All that the server has printed, over every restart. */
  get logs(): string {
    return this.#runs.map((run) => run.output).join('');
  }

  get pid(): number {
    return (this.#runs.at(-1) as Daemon).pid;
  }

  run<T>(...args: string[]): Promise<T> {
    return sotto<T>(...args, '--data', this.data);
  }

  /** Puts `settings` under `[relay]`, for the next start. */
  async configureRelay(settings: string): Promise<void> {
    const file = join(this.data, 'sotto.toml');
    await writeFile(file, (await readFile(file, 'utf8')).replace('[relay]\n', `$&${settings}\n`));
  }

  /** Lets backups be made, and gives the arguments with which they are restored. */
  async setUpBackups(workspace: Workspace): Promise<string[]> {
    const file = join(await workspace.folder(), 'identity');
    await writeFile(file, (await this.run<{ identity: string }>('backup-key')).identity);
    return ['--identity', file];
  }

  addUser(name: string): Promise<Invitation> {
    return this.#open(({ accounts }) => accounts.add(name));
  }

  addDevice(name: string): Promise<DeviceCredentials> {
    return this.#open(({ devices }) => devices.addPhone(name));
  }

  async addPeer(peer: Domain, { via, ca }: { via?: string; ca?: string } = {}): Promise<void> {
    const route = [...(via ? ['--via', via] : []), ...(ca ? ['--ca', ca] : [])];
    await this.run('peer', 'add', peer.name, '--url', peer.url, ...route);
  }

  async start(args: string[] = [], env?: NodeJS.ProcessEnv): Promise<void> {
    const server = sottoDaemon(['serve', '--data', this.data, ...args], env);
    this.#runs.push(server);
    await server.ready(async () => (await fetch(`${this.url}/healthz`)).ok);
  }

  async stop(): Promise<void> {
    await this.#runs.at(-1)?.stop();
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  async #open<T>(work: (domain: Opened) => Promise<T>): Promise<T> {
    const domain = await (await built()).openDomain(this.data);
    return work(domain).finally(() => domain.close());
  }
}
