import { isIP } from 'node:net';
import { type Command, InvalidArgumentError, Option } from 'commander';
import ipaddr from 'ipaddr.js';
import { readDomain } from '../../shared/base/address.ts';
import { ENTRY_LIMITS, RELAY_LIMITS } from '../../shared/base/limits.ts';
import { portsFrom } from '../base/config/config.ts';
import { ROLES, type Role } from '../base/config/values.ts';
import { OperatorError } from '../base/errors.ts';
import { hostOfUrl, isLoopbackHost } from '../base/network/address-guard.ts';
import { listingOf, listingText, portsText } from '../home/relay-plan/listing.ts';
import { formatToken, homeOf } from '../relay/token.ts';
import { ip, numberUpTo, portBaseOption } from './arguments.ts';
import { type CommonOptions, print, subcommand, withDomain, write } from './command.ts';
import { showOnce } from './output.ts';
import { addRelayRunCommand } from './relay-run.ts';

interface AddOptions extends CommonOptions {
  address: string;
  roles: Role[];
  link?: ReturnType<typeof neighbours>;
  portBase?: number;
  tls?: ReturnType<typeof tlsName>;
  url?: string;
  entry?: string;
}

function reachableIp(text: string): string {
  if (['unspecified', 'multicast', 'broadcast'].includes(ipaddr.process(ip(text)).range()))
    throw new InvalidArgumentError('Give the address that others use.');
  return ip(text);
}

const cost = numberUpTo(
  RELAY_LIMITS.cost,
  `A cost is a number from 1 to ${RELAY_LIMITS.cost}, such as the delay in ms.`,
);

const neighbours = (text: string) =>
  text.split(',').map((item) => {
    const [name = '', digits = '1'] = item.split('=');
    return { name, cost: cost(digits) };
  });

function roles(text: string): Role[] {
  const names = text.split(',');
  if (names.every((name) => [...ROLES, 'middle'].includes(name)))
    return ROLES.filter((r) => names.includes(r));
  throw new InvalidArgumentError('Give access, middle, exit, or access,exit.');
}

function tlsName(text: string): { name: string; port?: number } {
  const [, host = '', digits] = /^([^:]+)(?::([1-9]\d*))?$/.exec(text) ?? [];
  const name = isIP(host) ? host : readDomain(host);
  if (!name || Number(digits) > 65535) throw new InvalidArgumentError('Give NAME or NAME:PORT.');
  return { name, ...(digits && { port: Number(digits) }) };
}

/** A browser allows calls only over HTTPS, or on its own machine. */
function entryOrigin(text: string): string {
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  const isSecure =
    url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopbackHost(hostOfUrl(url)));
  if (url && isSecure && url.href === `${url.origin}/`) return url.origin;
  throw new InvalidArgumentError('Give a name or a URL without a path, such as https://entry.example.org.');
}

export function addRelayCommands(program: Command): void {
  const relay = program.command('relay').description("run a relay alone, or manage this domain's relays");

  addRelayRunCommand(relay);

  subcommand(relay, 'add <name>', 'add a relay to the network, and print the command that starts it')
    .requiredOption('--address <ip>', 'where browsers and other relays reach it', reachableIp)
    .addOption(
      new Option('--roles <list>', 'access, middle or exit').argParser(roles).default(['access'], 'access'),
    )
    .option('--link <name[=cost],…>', 'its neighbours (default: every exit)', neighbours)
    .addOption(portBaseOption('use ports from n to n+99; TURN is n+4'))
    .option('--tls <name[:port]>', 'also serve TURN over TLS, under this name', tlsName)
    .option('--url <url>', 'where the relay reaches this server, if not at its public host')
    .addOption(
      new Option('--entry <url>', 'it is an entry, which another organisation serves at this URL')
        .argParser(entryOrigin)
        .conflicts(['roles', 'tls']),
    )
    .action(add);

  subcommand(relay, 'list', 'list the relays, their links and the shared exits').action(
    (options: CommonOptions) =>
      withDomain(options, async ({ relays }) => {
        const listing = listingOf(await relays.entries(), await relays.plan());
        print(options, listing, listingText(listing));
      }),
  );

  subcommand(relay, 'remove <name>', 'take a relay out of the network; it then stops').action(
    (name: string, options: CommonOptions) =>
      withDomain(options, async ({ relays }) => {
        await relays.remove(name);
        print(options, { name }, `${name} is removed.`);
      }),
  );

  subcommand(relay, 'link <a> <b>', 'make two relays neighbours')
    .option('--cost <n>', 'paths with the least sum are taken; give the delay in ms', cost, 1)
    .action((a: string, b: string, options: CommonOptions & { cost: number }) =>
      withDomain(options, async ({ relays }) => {
        await relays.link({ between: [a, b], cost: options.cost });
        print(options, { between: [a, b], cost: options.cost }, `${a} and ${b} are neighbours.`);
      }),
    );

  subcommand(relay, 'unlink <a> <b>', 'remove a link').action(
    (a: string, b: string, options: CommonOptions) =>
      withDomain(options, async ({ relays }) => {
        if (!(await relays.unlink([a, b])))
          throw new OperatorError('There is no such link. See "sotto relay list".');
        print(options, { between: [a, b] }, 'The link is removed.');
      }),
  );

  subcommand(
    relay,
    'share <domain>',
    'agree to one exit for calls with a peer, whose operator must agree too',
  )
    .addOption(new Option('--exit <name>', 'lend this exit').conflicts('through'))
    .option('--through <name,…>', "use the peer's exit, reached through these relays", (text) =>
      text.split(','),
    )
    .action(share);

  subcommand(relay, 'unshare <domain>', 'go back to an exit each').action(
    (name: string, options: CommonOptions) =>
      withDomain(options, async ({ relays }) => {
        const domain = readDomain(name) ?? '';
        if (!(await relays.unshare(domain)))
          throw new OperatorError('There is no such share. See "sotto relay list".');
        print(options, { domain }, `No exit is shared with ${domain}.`);
      }),
  );
}

const add = (name: string, { portBase, ...options }: AddOptions) =>
  withDomain(options, async (domain) => {
    const { turn, turns, link, media } = portsFrom(portBase);
    const { address, roles, tls, entry } = options;
    if (entry && domain.config.relay.longest_path !== ENTRY_LIMITS.longestPath)
      throw new OperatorError(
        `An entry needs relay.longest_path to be ${ENTRY_LIMITS.longestPath}. Set that first.`,
      );
    if (tls && !roles.includes('access'))
      throw new OperatorError('Only an access relay serves TLS. Leave --tls out.');
    const site = { address, roles, ports: { turn, link, media }, tls: tls && { port: turns, ...tls }, entry };
    const home = await homeOf(domain, options.url);
    await showOnce({
      make: () => domain.relays.invite(name, site, options.link),
      show(invitation) {
        const token = formatToken({ home, invitation });
        const command = `sotto relay ${tls ? '--cert FILE --key FILE ' : ''}--join ${token}`;
        const text = entry
          ? entryText(new URL(entry), token, portBase)
          : `On ${address}, open ${portsText(site)}, and run this within an hour:\n\n${command}`;
        return write(options, { name, token }, text);
      },
      undo: () => domain.relays.remove(name),
      outcome: 'The relay was not added.',
    });
  });

function entryText(url: URL, token: string, portBase: number | undefined): string {
  const reach = url.protocol === 'https:' ? ` --public ${hostOfUrl(url)} --acme --single-port` : '';
  return [
    "Give this to the entry's operator, who must run it within an hour:",
    `sotto entry${reach}${portBase ? ` --port-base ${portBase}` : ''} --join ${token}`,
    'If the entry runs already, "sotto entry add" takes the same token.',
  ].join('\n\n');
}

const share = (name: string, options: CommonOptions & { exit?: string; through?: string[] }) =>
  withDomain(options, async ({ relays, peers, config }) => {
    const { exit, through } = options;
    const terms = exit ? { exit } : through && { through };
    if (!terms) throw new OperatorError("Give --exit to lend an exit, or --through to use the other's.");
    const peer = await peers.get(readDomain(name) ?? '');
    if (!peer) throw new OperatorError('That domain is not a peer. Run "sotto peer add" first.');
    await relays.share(peer.domain, terms);
    const theirs = `sotto relay share ${config.domain} ${exit ? '--through' : '--exit'} NAME`;
    print(options, { domain: peer.domain, ...terms }, `It holds once ${peer.domain} has run "${theirs}".`);
  });
