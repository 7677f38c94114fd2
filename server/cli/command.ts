/** What all commands have in common. */
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Domain, openDomain } from '../domain/domain.ts';

export interface CommonOptions {
  data: string;
  json?: boolean;
}

export const subcommand = (parent: Command, usage: string, description: string): Command =>
  parent
    .command(usage)
    .description(description)
    .option('--data <dir>', "the domain's folder", './data')
    .option('--json', 'print one JSON value');

export const portBaseOption = (): Option =>
  new Option('--port-base <n>', 'use ports from n to n+99; HTTP is n and HTTPS n+1').argParser((text) => {
    if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 65_436) return Number(text);
    throw new InvalidArgumentError('Give a number from 1 to 65436.');
  });

export function print({ json }: CommonOptions, value: unknown, text: string): void {
  console.log(json ? JSON.stringify(value) : text);
}

export async function withDomain(
  { data, portBase }: { data: string; portBase?: number },
  work: (domain: Domain) => Promise<void>,
): Promise<void> {
  const domain = await openDomain(data, portBase);
  try {
    await work(domain);
  } finally {
    await domain.close();
  }
}

/** Announces something that runs, and closes it when the process is asked to stop. */
export async function runUntilStopped(
  running: { close(): Promise<void> },
  announce: () => unknown,
): Promise<void> {
  const stopped = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  try {
    await announce();
    await stopped;
  } finally {
    await running.close();
  }
}
