/** What all commands have in common. */
import type { Command, CommandOptions } from 'commander';
import type { Domain } from '../home/domain.ts';
import { unwritten, writeLine } from './output.ts';
import { nextSignal } from './signals.ts';

/** How long a process that has stopped waits for someone to read the rest of its log. */
const LAST_LINES_MS = 2000;

export interface CommonOptions {
  data: string;
  json?: boolean;
}

export const subcommand = (
  parent: Command,
  usage: string,
  description: string,
  options?: CommandOptions,
): Command =>
  parent
    .command(usage, options)
    .description(description)
    .option('--data <dir>', 'the data folder', './data')
    .option('--json', 'print one JSON value');

/** Rejects if the output cannot be written. */
export const write = ({ json }: CommonOptions, value: unknown, text: string): Promise<void> =>
  writeLine(json ? JSON.stringify(value) : text);

/** For output that can be asked for again. A reader that has seen enough, such as `head`, is no failure. */
export function print(options: CommonOptions, value: unknown, text: string): void {
  write(options, value, text).catch((error) => {
    if (error.code === 'EPIPE') return;
    process.stderr.write(`sotto: ${unwritten(error)} The command itself has been carried out.\n`);
    process.exitCode ||= 1;
  });
}

export const table = (rows: object[]): string =>
  rows
    .map((row) =>
      Object.values(row)
        .map((value) => value ?? '-')
        .join('\t'),
    )
    .join('\n');

export async function withDomain(
  { data, portBase }: { data: string; portBase?: number },
  work: (domain: Domain) => Promise<void>,
): Promise<void> {
  // Imported here, so that a relay, which has no database, restarts quickly.
  const { openDomain } = await import('../home/domain.ts');
  const domain = await openDomain(data, portBase);
  try {
    await work(domain);
  } finally {
    await domain.close();
  }
}

/** Output that nobody reads would keep the process alive for ever. */
function abandonUnreadOutput(): void {
  if (process.stdout.writableLength + process.stderr.writableLength > 0) process.exit();
}

/**
 * Announces something that runs, and closes it when the process is asked to stop, or `failed` rejects. After
 * SIGTERM it may first drain, until a second signal comes.
 */
export async function runUntilStopped(
  running: { close(): Promise<void>; drain?(): Promise<void> },
  announce: () => unknown,
  failed: Promise<never> = new Promise(() => {}),
): Promise<void> {
  const stopped = nextSignal();
  const stoppedAgain = stopped.then(nextSignal);
  try {
    await announce();
    const signal = await Promise.race([stopped, failed]);
    if (signal === 'SIGTERM') await Promise.race([running.drain?.(), stoppedAgain, failed]);
    // A server does not fail because its announcement could not be written.
    process.exitCode = 0;
  } finally {
    await running.close().finally(() => setTimeout(abandonUnreadOutput, LAST_LINES_MS).unref());
  }
}
