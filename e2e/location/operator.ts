/** Domains and relays in the lab, set up with the commands that an operator would use. */
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Daemon, Domain, expect, type Workspace } from '../support/index.ts';
import type { Host } from './lab.ts';

interface Listing {
  relays: { name: string; reaches: string[] }[];
  shares: { state: string }[];
}

export interface Relay {
  host: Host;
  data: string;
  daemon: Daemon;
  /** Starts it again, without a token. */
  start(): Promise<void>;
}

export class Home {
  readonly domain: Domain;
  readonly host: Host;
  readonly daemon: Daemon;
  readonly #workspace: Workspace;

  private constructor(workspace: Workspace, domain: Domain, host: Host, daemon: Daemon) {
    this.#workspace = workspace;
    this.domain = domain;
    this.host = host;
    this.daemon = daemon;
  }

  /** `relay` is the body of the section `[relay]`. */
  static async start(workspace: Workspace, name: string, host: Host, relay: string): Promise<Home> {
    const domain = await Domain.init(workspace, name);
    await domain.configureRelay(relay);
    await appendFile(
      join(domain.data, 'sotto.toml'),
      `[public]\nhost = "${host.address}"\nbind = "${host.address}"\n`,
    );
    const { daemon } = await host.sotto('serve', '--data', domain.data);
    return new Home(workspace, domain, host, daemon);
  }

  /** Over plain TCP, so that a capture shows the SIP between the domains. */
  async addPeer({ domain, host }: Home): Promise<void> {
    const url = `https://${host.address}:${domain.ports.https}`;
    const via = `sip:${host.address}:${domain.ports.sip};transport=tcp`;
    await this.domain.run('peer', 'add', domain.name, '--url', url, '--via', via, '--ca', domain.caFile);
  }

  /** One command at the home, which has run when this resolves. It gives the one for the relay's own host. */
  async addRelay(
    name: string,
    host: Host,
    ...options: string[]
  ): Promise<(...own: string[]) => Promise<Relay>> {
    const { token } = await this.domain.run<{ token: string }>(
      'relay',
      'add',
      name,
      '--address',
      host.address,
      ...options,
    );
    const data = await this.#workspace.folder();
    return async (...own) => {
      const run = async (...args: string[]) =>
        (await host.sotto('relay', '--data', data, ...own, ...args)).daemon;
      const relay: Relay = {
        host,
        data,
        daemon: await run('--join', token),
        async start() {
          relay.daemon = await run();
        },
      };
      return relay;
    };
  }

  list(): Promise<Listing> {
    return this.domain.run('relay', 'list');
  }

  async untilReaches(name: string, ...others: string[]): Promise<void> {
    const reaches = async () => (await this.list()).relays.find((relay) => relay.name === name)?.reaches;
    await expect.poll(reaches, `what ${name} reaches`).toEqual(expect.arrayContaining(others));
  }

  /** For a domain that shares no exit. */
  async untilAllReach(): Promise<void> {
    const allReach = async () =>
      (await this.list()).relays.every(({ reaches }, _, all) => reaches.length === all.length - 1);
    await expect.poll(allReach, 'every relay reaches every other').toBe(true);
  }
}
