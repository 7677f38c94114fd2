import type { Command } from 'commander';
import { readDomain } from '../../shared/base/address.ts';
import { outerPortOf } from '../base/config/config.ts';
import { OperatorError } from '../base/errors.ts';
import { createProcessLog } from '../base/log.ts';
import { portsText } from '../home/relay-plan/listing.ts';
import { portBaseOption } from './arguments.ts';
import { type CommonOptions, print, runUntilStopped, subcommand, table } from './command.ts';
import { addHostingOptions, type HostingOptions, hostingOf } from './hosting-options.ts';

interface RunOptions extends CommonOptions, HostingOptions {
  join?: string[];
  portBase?: number;
}

const loadState = () => import('../app/entry/state.ts');

/** The commands for an entry's own machine, which has no domain. */
export function addEntryCommands(program: Command): void {
  const entry = program
    .command('entry')
    .description("run an entry, which hides browsers' addresses from their homes");

  const command = subcommand(entry, 'run', 'run an entry; "sotto entry" alone does the same', {
    isDefault: true,
  })
    .option('--join <token...>', 'serve these homes too, each by its token from "sotto relay add --entry"')
    .addOption(portBaseOption())
    .option('--public <host>', 'serve the world, under this name');
  addHostingOptions(command, 'serve TURN on the port of HTTPS too, as turn.HOST').action(run);

  subcommand(entry, 'add <token>', 'serve another home; an entry that runs takes it up by itself').action(
    async (token: string, options: CommonOptions) => {
      const { addHome } = await loadState();
      const home = await addHome(options.data, token);
      if (!home) throw new OperatorError('That token is used. Ask the home for a new one.');
      print(
        options,
        { domain: home.domain, url: home.url },
        `The entry serves ${home.domain}, at ${home.url}.`,
      );
    },
  );

  subcommand(entry, 'list', 'list the homes that the entry serves').action(async (options: CommonOptions) => {
    const { readState } = await loadState();
    const homes = (await readState(options.data)).homes.map(({ domain, url }) => ({ domain, url }));
    print(options, homes, table(homes) || 'The entry serves no home.');
  });

  subcommand(entry, 'remove <domain>', 'stop serving a home').action(
    async (name: string, options: CommonOptions) => {
      const { removeHome } = await loadState();
      const domain = readDomain(name) ?? '';
      await removeHome(options.data, domain);
      print(options, { domain }, `The entry no longer serves ${domain}.`);
    },
  );
}

async function run(options: RunOptions): Promise<void> {
  const [{ addHome }, { entryConfigOf }, { startEntry }] = await Promise.all([
    loadState(),
    import('../app/entry/config.ts'),
    import('../app/entry/index.ts'),
  ]);
  // A mistake in the options must not use a token up.
  const config = entryConfigOf(hostingOf(options), options.portBase);
  for (const token of options.join ?? []) await addHome(options.data, token);
  const entry = await startEntry({ data: options.data, config, log: createProcessLog() });
  const ready = { url: entry.url, homes: entry.homes() };
  const { tls, ...site } = entry.site;
  const tcp = new Set([outerPortOf(config), tls?.port]);
  const text = `The entry runs at ${ready.url}, for ${ready.homes.join(', ') || 'no home'}. Open ports: TCP ${[...tcp].join(' and ')}, ${portsText(site)}.`;
  await runUntilStopped(entry, () => print(options, ready, text));
}
