/** Other people's programs, which the load test is held against where they are installed. */
import { type ChildProcess, spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { LOOPBACK } from '../generator/host.ts';
import type { Rig } from '../generator/rig.ts';

export const findProgram = (name: string): string | undefined =>
  [...(process.env.PATH?.split(delimiter) ?? []), '/usr/sbin']
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));

export async function makeFolder(rig: Rig): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'sotto-load-'));
  rig.defer(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

export async function freeUdpPort(): Promise<number> {
  const socket = createSocket('udp4');
  await once(socket.bind(0, LOOPBACK), 'listening');
  const { port } = socket.address();
  await once(socket.close(), 'close');
  return port;
}

export function launch(rig: Rig, program: string, args: (string | number)[], cwd: string) {
  rig.signal.throwIfAborted();
  const child: ChildProcess = spawn(program, args.map(String), { cwd, stdio: 'ignore' });
  const exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
  rig.defer(() => child.kill() && exited);
  return { pid: child.pid, exited };
}
