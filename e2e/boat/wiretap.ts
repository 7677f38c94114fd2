import { setTimeout as sleep } from 'node:timers/promises';
import { Daemon, requireProgram, type Workspace } from '../support/index.ts';

/** RTP, and neither RTCP, DTLS nor STUN (RFC 7983, and RFC 5761 section 4). */
const RTP = 'udp and udp[8] & 0xc0 = 0x80 and udp[9] & 0x7f >= 96';

/** Sees the audio packets of a test's own network namespace. */
export class Wiretap {
  readonly #tcpdump: Daemon;

  static async start(workspace: Workspace): Promise<Wiretap> {
    const tcpdump = new Daemon(requireProgram('tcpdump'), ['-i', 'lo', '-lnqt', '--immediate-mode', RTP]);
    workspace.defer(() => tcpdump.stop());
    await tcpdump.ready(() => tcpdump.output.includes('listening on'));
    return new Wiretap(tcpdump);
  }

  private constructor(tcpdump: Daemon) {
    this.#tcpdump = tcpdump;
  }

  /** For each sender, the lengths of the packets that it sends in the time to come. */
  async listen(milliseconds: number): Promise<number[][]> {
    const from = this.#tcpdump.stdout.length;
    await sleep(milliseconds);
    const senders = new Map<string | undefined, number[]>();
    for (const [, sender, length] of this.#tcpdump.stdout
      .slice(from)
      .matchAll(/IP (\S+) .*length (\d+)\n/g)) {
      senders.set(sender, [...(senders.get(sender) ?? []), Number(length)]);
    }
    return [...senders.values()];
  }
}
