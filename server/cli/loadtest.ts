import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import type { Output, Scenario } from '../../loadtest/index.ts';
import { OperatorError } from '../base/errors.ts';
import { type CommonOptions, print, subcommand } from './command.ts';

const SCENARIOS: Record<Scenario, string> = {
  client: 'preparing an INVITE, TLS and the time to sound, in Chromium',
  server: 'delay, CPU and rate of calls through two domains, in each mode',
  tls: 'what each transport costs, and a model to plan with',
  relay: 'CPU per packet, and what a sealed route adds',
  media: 'playout on bad paths; codec, handshake and cipher time',
  all: 'every scenario in turn',
};

const PACKAGE = fileURLToPath(new URL('../../../', import.meta.url));

/** The load test needs a browser driver, a plotting library and a DOM. An operator's install leaves them out. */
async function loadTest() {
  try {
    return await import('../../loadtest/index.ts');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw error;
    const { peerDependencies } = JSON.parse(await readFile(join(PACKAGE, 'package.json'), 'utf8'));
    const packages = Object.entries(peerDependencies).map(([name, range]) => `'${name}@${range}'`);
    const project = join(PACKAGE, '../..');
    const where = existsSync(join(project, 'package.json')) ? `--prefix '${project}'` : '--global';
    throw new OperatorError(
      `The load test needs more packages. Add them with: npm install ${where} ${packages.join(' ')}`,
    );
  }
}

/** The first signal lets the run clean up and write its report. A second ends it at once. */
function interruption(): AbortSignal {
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => (stop.signal.aborted ? process.exit(130) : stop.abort()));
  }
  return stop.signal;
}

const writing = (parent: Command, usage: string, description: string) =>
  subcommand(parent, usage, description)
    .requiredOption('--out <dir>', 'where report.html, report.json and the CSV files go')
    .option('--compare <report>', 'an earlier report: its JSON file or its folder');

export function addLoadTestCommands(program: Command): void {
  const loadtest = program
    .command('loadtest')
    .description('measure what privacy costs, and what a machine carries');

  for (const [scenario, description] of Object.entries(SCENARIOS)) {
    writing(loadtest, scenario, description)
      .option('--quick', 'fewer samples: all scenarios in under three minutes')
      .option('--baseline <dir>', 'a built checkout of another version, to measure in turns with this one')
      .option('--target <url>', 'for server and tls: load a server of your own')
      .option('--credentials <file>', 'for the target: the output of "sotto device add NAME --json"')
      .option('--ca <file>', "the target's private CA")
      .action(async (options: CommonOptions & Output) => {
        const { runLoadTest } = await loadTest();
        const { json, text, failure } = await runLoadTest(
          scenario as Scenario,
          options,
          interruption(),
        ).finally(() =>
          // A scenario that hung may still hold sockets.
          setTimeout(() => process.exit(), 2000).unref(),
        );
        print(options, json, text);
        if (failure) throw new OperatorError(failure);
      });
  }

  subcommand(
    loadtest,
    'plan <report>',
    'how many cores this many users and calls need, by the model in a report',
  )
    .requiredOption('--users <n>', 'registered at the same time')
    .requiredOption('--calls-per-hour <n>', 'in the busiest hour')
    .option('--mode <mode>', 'the privacy mode (default: privasip2-ecies)')
    .option('--transport <name>', 'udp, tcp, tls or wss (default: wss)')
    .option('--certificate <kind>', 'rsa or ecdsa (default: rsa)')
    .option('--reconnects-per-hour <n>', 'for each user (default: 2)')
    .action(async (report: string, options: CommonOptions) => {
      const { json, text } = await (await loadTest()).planFor(report, options);
      print(options, json, text);
    });

  writing(loadtest, 'report <report>', 'draw a report again from its figures').action(
    async (report: string, options: CommonOptions & Output) => {
      const { json, text } = await (await loadTest()).redraw(report, options);
      print(options, json, text);
    },
  );
}
