import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Daemon, MAIN } from './daemon.ts';

export { MAIN };

export interface Invitation {
  address: string;
  inviteUrl: string;
}

/** Runs a command of the built product to its end, and gives its JSON, if it prints any. */
export async function sotto<T = unknown>(...args: string[]): Promise<T> {
  const { stdout } = await promisify(execFile)(process.execPath, [MAIN, ...args, '--json']);
  return stdout.trim() ? JSON.parse(stdout) : (undefined as T);
}

/** Starts a command that runs until it is stopped. */
export const sottoDaemon = (args: string[], env?: NodeJS.ProcessEnv): Daemon =>
  new Daemon(process.execPath, [MAIN, ...args, '--json'], env);
