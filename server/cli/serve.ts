import { type Command, InvalidArgumentError } from 'commander';
import { LastingError, OperatorError } from '../base/errors.ts';
import { createProcessLog } from '../base/log.ts';
import { readHop } from '../sip/protocol/hop.ts';
import { portBaseOption } from './arguments.ts';
import { type CommonOptions, print, runUntilStopped, subcommand, withDomain } from './command.ts';
import { nextSignal } from './signals.ts';

const DEMO_PORT_BASE = 8100;

type HostAndPort = { host: string; port: number };

interface ServeOptions extends CommonOptions {
  drachtio?: HostAndPort;
  drachtioFilter?: HostAndPort;
  hold?: boolean;
}

function hostAndPort(text: string): HostAndPort {
  const hop = /:\d+$/.test(text) && readHop(`sip:${text}`);
  if (!hop) throw new InvalidArgumentError('Give HOST:PORT, such as 127.0.0.1:9022.');
  return { host: hop.host, port: hop.port };
}

function engineSecret(): string {
  const secret = process.env.SOTTO_DRACHTIO_SECRET;
  if (!secret)
    throw new OperatorError("--drachtio needs that server's secret. Put it in SOTTO_DRACHTIO_SECRET.");
  return secret;
}

/** Docker restarts a container whatever its status, and each new start would ask the CA again. */
async function holdIfLasting(error: unknown): Promise<void> {
  if (!(error instanceof LastingError)) throw error;
  const stopped = nextSignal();
  process.stderr.write(`sotto: ${error.message} Then restart the server, which does nothing until you do.\n`);
  process.exitCode = error.exitCode;
  // Waiting for a signal does not keep a process alive.
  const awake = setInterval(() => {}, 3_600_000);
  await stopped;
  clearInterval(awake);
}

/** The service is imported where it is run, so that the commands that need none of it start quickly. */
export function addServeCommands(program: Command): void {
  subcommand(program, 'serve', 'run the service')
    .option(
      '--drachtio <host:port>',
      'run on a drachtio-server, whose secret is in SOTTO_DRACHTIO_SECRET',
      hostAndPort,
    )
    .option('--drachtio-filter <host:port>', 'have it dial other domains through this proxy', hostAndPort)
    .option('--hold', 'wait to be stopped, in place of exiting with status 78')
    .action((options: ServeOptions) =>
      withDomain(options, async (domain) => {
        const filter = options.drachtioFilter;
        if (filter && !options.drachtio)
          throw new OperatorError('--drachtio-filter needs --drachtio. Give both.');
        const drachtio = options.drachtio && { ...options.drachtio, filter, secret: engineSecret() };
        const { startService } = await import('../app/service/service.ts');
        const service = await startService(domain, { log: createProcessLog(), drachtio });
        const ready = { domain: domain.config.domain, url: service.url };
        await runUntilStopped(service, () =>
          print(options, ready, `Sotto serves ${ready.domain} at ${ready.url}`),
        );
      }).catch(options.hold ? holdIfLasting : undefined),
    );

  subcommand(program, 'demo', 'run two domains with an untrusted proxy and a chain of relays between them')
    .addOption(portBaseOption().default(DEMO_PORT_BASE))
    .action(async (options: CommonOptions & { portBase: number }) => {
      const { startDemo } = await import('../app/demo/index.ts');
      const demo = await startDemo({
        data: options.data,
        portBase: options.portBase,
        log: createProcessLog(),
      });
      const { users, transitUrl } = demo;
      const text = [
        'Open each invitation in a tab, then call one address from the other:\n',
        ...users.map(({ address, inviteUrl, entryInviteUrl }) =>
          [address, inviteUrl, ...(entryInviteUrl ? [`or through the entry: ${entryInviteUrl}`] : [])]
            .map((line) => `  ${line}\n`)
            .join(''),
        ),
        `What the proxy, the relays and the entry see: ${transitUrl}\n`,
        'Ctrl+C stops the demo and erases it.',
      ];
      await runUntilStopped(demo, () => print(options, { users, transitUrl }, text.join('\n')));
    });
}
