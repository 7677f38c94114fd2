/** `sotto entry` in a process of its own, for a host's first domain. */
import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { builtPath } from '../../server/app/index.ts';
import type { PinnedHome } from '../../shared/api/entry.ts';
import { LoadTestError } from './errors.ts';
import { type Host, LOOPBACK } from './host.ts';
import { makeFolder } from './programs.ts';
import type { TestSetup } from './setup.ts';

/** Below those of the domains. */
const PORTS = { first: 10_100, end: 10_900, attempts: 5 };

export interface Entry {
  /** Over TLS. */
  url: string;
  ca: string;
  home: PinnedHome;
  pid: number;
}

export async function startEntry(setup: TestSetup, host: Host): Promise<Entry> {
  for (let attempt = 0; attempt < PORTS.attempts; attempt++) {
    const [data, portBase] = [await makeFolder(setup), randomInt(PORTS.first, PORTS.end)];
    const url = `https://${LOOPBACK}:${portBase + 1}`;
    const { token, home } = await host.ask('inviteEntry', { url, portBase });
    const args = ['entry', '--data', data, '--port-base', String(portBase), '--join', token];
    const child = spawn(process.execPath, [builtPath('server/cli/main.js'), ...args], {
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const exited = new Promise<false>((resolve) => child.once('exit', () => resolve(false)));
    setup.defer(() => child.kill('SIGINT') && exited);
    // It prints a line once it runs, and exits if one of its ports is taken.
    if (await Promise.race([exited, new Promise((resolve) => child.stdout.once('data', resolve))]))
      return { url, ca: await readFile(join(data, 'ca.crt'), 'utf8'), home, pid: child.pid as number };
  }
  throw new LoadTestError(
    'server_failed',
    `The entry does not start. Free some ports from ${PORTS.first} up.`,
  );
}
