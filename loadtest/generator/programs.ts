/** Other people's programs, which the load test is held against where they are installed. */
import { type ChildProcess, spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sum } from '../statistics.ts';
import { LOOPBACK } from './host.ts';
import type { TestSetup } from './setup.ts';

export async function makeFolder(setup: TestSetup): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'sotto-load-'));
  setup.defer(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

export async function freePort(protocol: 'udp' | 'tcp'): Promise<number> {
  const socket =
    protocol === 'udp' ? createSocket('udp4').bind(0, LOOPBACK) : createServer().listen(0, LOOPBACK);
  await once(socket, 'listening');
  const { port } = socket.address() as AddressInfo;
  await once(socket.close(), 'close');
  return port;
}

export function launch(setup: TestSetup, program: string, args: (string | number)[], cwd: string) {
  setup.signal.throwIfAborted();
  const child: ChildProcess = spawn(program, args.map(String), { cwd, stdio: 'ignore' });
  const exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
  setup.defer(() => child.kill() && exited);
  return { pid: child.pid, exited };
}

/** Of a process and its children, as Linux's scheduler counts it. */
export async function cpuMsOf(pid: number | string): Promise<number> {
  const tasks = (await readdir(`/proc/${pid}/task`)).map(async (task) => {
    const read = (file: string) => readFile(`/proc/${pid}/task/${task}/${file}`, 'utf8');
    const children = (await read('children')).match(/\d+/g) ?? [];
    return Number.parseInt(await read('schedstat'), 10) / 1e6 + sum(await Promise.all(children.map(cpuMsOf)));
  });
  return sum(await Promise.all(tasks));
}
