import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Daemon } from './daemon.ts';
import { requireProgram } from './programs.ts';
import type { Workspace } from './workspace.ts';

/** A pcap file's header, and each record's, with the place of its length (pcap-savefile(5)). */
const PCAP = { header: 24, record: 16, lengthAt: 8 };

/** Runs tcpdump through `spawn`, and gives the function that stops it and reads its pcap file. */
export async function capture(
  workspace: Workspace,
  spawn: (program: string, args: string[]) => Daemon,
  device: string,
  filter = '',
): Promise<() => Promise<Buffer>> {
  const file = join(await workspace.folder(), 'packets.pcap');
  const options = ['-i', device, '-n', '--immediate-mode', '-Z', 'root', '-w', file];
  // In immediate mode, each packet takes a slot of the greatest size. The default of 2 MiB soon overflows.
  const tcpdump = spawn(requireProgram('tcpdump'), [...options, '-B', '32768', filter]);
  workspace.defer(() => tcpdump.stop());
  await tcpdump.ready(() => tcpdump.output.includes('listening on'));
  return async () => {
    await tcpdump.stop();
    return readFile(file);
  };
}

/** The Ethernet frames of a capture. */
export function* framesOf(pcap: Buffer): Generator<Buffer> {
  for (let at = PCAP.header; at < pcap.length; ) {
    const start = at + PCAP.record;
    at = start + pcap.readUInt32LE(at + PCAP.lengthAt);
    yield pcap.subarray(start, at);
  }
}
