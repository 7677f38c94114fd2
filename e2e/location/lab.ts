/** A small internet of network namespaces. It is routed, not bridged, so a host sees no packet but its own. */
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { capture } from '../support/capture.ts';
import { MAIN } from '../support/cli.ts';
import { Daemon, requirePeer, requireProgram, type Workspace } from '../support/index.ts';

const ip = (namespace: string, ...commands: string[]) =>
  execFileSync(requireProgram('ip', 'iproute2'), ['-n', namespace, '-batch', '-'], {
    input: commands.join('\n'),
  });

/** A namespace, with no way out of the lab. */
class Namespace {
  readonly name = `sotto-${randomBytes(4).toString('hex')}`;
  protected readonly workspace: Workspace;
  readonly #enter: [string, ...string[]];

  constructor(workspace: Workspace) {
    requirePeer(process.getuid?.() === 0, 'Network namespaces need root');
    const program = requireProgram('ip', 'iproute2');
    this.workspace = workspace;
    this.#enter = [program, 'netns', 'exec', this.name];
    execFileSync(program, ['netns', 'add', this.name]);
    workspace.defer(() => execFileSync(program, ['netns', 'delete', this.name]));
    ip(this.name, 'link set lo up');
  }

  run(...command: string[]): string {
    return execFileSync(this.#enter[0], [...this.#enter.slice(1), ...command], { encoding: 'utf8' });
  }

  spawn(...command: string[]): Daemon {
    const daemon = new Daemon(this.#enter[0], [...this.#enter.slice(1), ...command]);
    this.workspace.defer(() => daemon.stop());
    return daemon;
  }

  /** The path of a script that runs `program` in here. */
  async wrap(program: string): Promise<string> {
    const script = join(await this.workspace.folder(), 'inside');
    await writeFile(script, `#!/bin/sh\nexec ${this.#enter.join(' ')} '${program}' "$@"\n`, { mode: 0o755 });
    return script;
  }
}

export class Host extends Namespace {
  readonly address: string;
  /** For the commands of the product that run here. */
  nodeOptions: string[] = [];

  constructor(workspace: Workspace, address: string) {
    super(workspace);
    this.address = address;
  }

  /** Runs a command of the built product until it has printed its JSON. */
  async sotto<T>(...args: string[]): Promise<{ daemon: Daemon; ready: T }> {
    const daemon = this.spawn(process.execPath, ...this.nodeOptions, MAIN, ...args, '--json');
    return { daemon, ready: await daemon.ready((): T => JSON.parse(daemon.stdout)) };
  }

  /** Gives the function that stops the capture and reads it. */
  capture(): Promise<() => Promise<Buffer>> {
    return capture(this.workspace, (program, args) => this.spawn(program, ...args), 'eth0');
  }

  /** Silently drops what arrives and matches, as a firewall on the way would. Replaces the earlier matches. */
  block(...matches: string[]): void {
    const rules = matches.map((match) => `${match} drop;`).join(' ');
    const table = `table ip lab { chain input { type filter hook input priority 0; ${rules} }; }`;
    this.run(requireProgram('nft', 'nftables'), `flush ruleset; ${table}`);
  }
}

/** A router and its hosts, which are all in 10.`index`.0.0/16. */
export class Region extends Namespace {
  readonly #index: number;
  #hosts = 0;

  constructor(workspace: Workspace, index = 84) {
    super(workspace);
    this.#index = index;
    this.run('sh', '-c', 'echo 1 >/proc/sys/net/ipv4/ip_forward');
  }

  host(): Host {
    const network = this.#nextNetwork();
    const host = new Host(this.workspace, `${network}.200`);
    this.#wire(host, 'eth0', network);
    ip(host.name, `address add ${host.address}/24 dev eth0`, `route add default via ${network}.1`);
    return host;
  }

  /**
   * Gives `host` a further link, to this region, and gives the function that makes it the host's way out. The host's
   * earlier addresses then go, unless they `stay` for the flows that they have. `host.address` remains the first.
   */
  welcome(host: Host): (earlier?: 'stay') => void {
    const network = this.#nextNetwork();
    const table = network.split('.').slice(1).join('');
    this.#wire(host, `eth${table}`, network);
    return (earlier) => {
      const links: { ifname: string }[] = JSON.parse(host.run('ip', '-json', 'link'));
      const old = links.map(({ ifname }) => ifname).filter((name) => !['lo', `eth${table}`].includes(name));
      const [gateway] = /(?<=via )\S+/.exec(host.run('ip', 'route', 'show', 'default')) ?? [];
      ip(
        host.name,
        ...(earlier
          ? [`route add default via ${gateway} table ${table}`, `rule add from ${gateway}/24 table ${table}`]
          : old.map((name) => `address flush dev ${name}`)),
        `address add ${network}.200/24 dev eth${table}`,
        `route replace default via ${network}.1`,
      );
    };
  }

  /** All are of one length, so that no address is the beginning of another. */
  #nextNetwork(): string {
    return `10.${this.#index}.${100 + ++this.#hosts}`;
  }

  #wire(host: Host, device: string, network: string): void {
    const link = `host${this.#hosts}`;
    ip(
      this.name,
      `link add ${link} type veth peer name ${device} netns ${host.name}`,
      `address add ${network}.1/24 dev ${link}`,
      `link set ${link} up`,
    );
    // An IPv6 address would come a second later, and Chromium would drop its requests for the change of network.
    ip(host.name, `link set ${device} addrgenmode none up`);
    // The kernel takes up to a second to report the carrier, and until then programs do not list the address.
    const wait = `until ip link show ${device} | grep -q "state UP"; do sleep 0.05; done`;
    host.run('timeout', '10', 'sh', '-c', wait);
  }

  /** Gives `host` another address on its link, in place of the one that it has. */
  renumber(host: Host, last: number): void {
    const network = host.address.replace(/\.\d+$/, '');
    ip(
      host.name,
      'address flush dev eth0',
      `address add ${network}.${last}/24 dev eth0`,
      `route add default via ${network}.1`,
    );
  }

  /**
   * From now on `host` appears at the address ending in `last`, and its earlier flows vanish, as when a router
   * changes its uplink. The host itself sees nothing. Without `last`, nothing of it passes.
   */
  translate(host: Host, last?: number): void {
    const [table, outside] = [`nat${host.address.split('.')[2]}`, `10.${this.#index}.99.${last ?? 0}`];
    const chain = (name: string, hook: string, rules: string) => `chain ${name} { type ${hook}; ${rules} };`;
    const flows = `ct original ip saddr ${host.address}`;
    const chains = [
      chain('out', 'nat hook postrouting priority 100', `ip saddr ${host.address} snat to ${outside};`),
      chain(
        'cut',
        'filter hook postrouting priority 200',
        `${flows} ${last ? `ct reply ip daddr != ${outside}` : ''} drop;`,
      ),
    ];
    const script = `add table ip ${table}; delete table ip ${table}; table ip ${table} { ${chains.join(' ')} }`;
    this.run(requireProgram('nft', 'nftables'), script);
  }

  /** A line to another region that delays each direction. */
  async connect(other: Region, milliseconds: number): Promise<void> {
    const [switchProgram, filter] = [
      requireProgram('vde_switch', 'vde-switch'),
      requireProgram('wirefilter', 'vde-wirefilter'),
    ];
    const [near, far] = [`to${other.#index}`, `to${this.#index}`];
    const hub = join(await this.workspace.folder(), 'hub');
    ip(this.name, `tuntap add ${near} mode tap`, `tuntap add ${far} mode tap`);
    // Both programs stop when their standard input ends, so each reads a pipe that it also holds open.
    const withOpenInput = async (...command: string[]) => {
      const pipe = join(await this.workspace.folder(), 'input');
      return this.spawn('sh', '-c', `mkfifo ${pipe} && exec "$@" <>${pipe}`, 'sh', ...command);
    };
    const carries = (tap: string) =>
      ip(this.name, `link set ${tap} up`, `link show ${tap}`).includes('LOWER_UP');
    await (await withOpenInput(switchProgram, '--hub', '--tap', near, '--sock', hub)).ready(() =>
      carries(near),
    );
    await (await withOpenInput(filter, '-v', `${hub}:tap://${far}`, '-d', `${milliseconds}`)).ready(() =>
      carries(far),
    );
    ip(this.name, `link set ${far} netns ${other.name}`);
    for (const [from, to, tap] of [
      [this, other, near],
      [other, this, far],
    ] as const) {
      const [own, next] = [`10.${from.#index}.0.${to.#index}`, `10.${to.#index}.0.${from.#index}`];
      ip(
        from.name,
        `address add ${own} peer ${next} dev ${tap}`,
        `link set ${tap} up`,
        `route add 10.${to.#index}.0.0/16 via ${next}`,
      );
    }
  }
}
