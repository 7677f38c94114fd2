import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { DeviceCredentials } from '../../shared/api/home.ts';
import { requireProgram, type Workspace } from '../support/index.ts';

const LOOPBACK = '127.0.0.1';
const DEADLINE = '60s';

/** Where a phone sends its requests, on loopback. */
export interface NextHop {
  transport: 'udp' | 'tcp';
  port: number;
}

export interface SippRun {
  /** Settles when SIPp exits. `passed` means that every message came as its scenario has it. */
  result: Promise<{ passed: boolean; report: string }>;
  /** The messages that it has received so far, without retransmissions. */
  received(): string[];
}

const scenario = (name: string) => fileURLToPath(new URL(`${name}.xml`, import.meta.url));

/** A desk phone played by SIPp. Each of its actions is one run of the program. */
export class SippPhone {
  readonly #program = requireProgram('sipp', 'sip-tester');
  readonly #workspace: Workspace;
  readonly #device: DeviceCredentials;
  readonly #hop: NextHop;

  constructor(workspace: Workspace, device: DeviceCredentials, hop: NextHop) {
    this.#workspace = workspace;
    this.#device = device;
    this.#hop = hop;
  }

  registerAndAnswer(): Promise<SippRun> {
    return this.#run('-sf', scenario('register'), '-oocsf', scenario('answer'));
  }

  callAndHangUp(user: string): Promise<SippRun> {
    return this.#run('-sf', scenario('call'), '-s', user);
  }

  async #run(...action: string[]): Promise<SippRun> {
    const { username, password, realm } = this.#device;
    const traceFile = join(await this.#workspace.folder(), 'messages.log');
    const trace = () => (existsSync(traceFile) ? readFileSync(traceFile, 'utf8') : '');
    const port = await this.#workspace.portBase();
    const args = [
      [`${LOOPBACK}:${this.#hop.port}`, '-t', this.#hop.transport === 'udp' ? 'u1' : 't1', ...action],
      ['-key', 'user', username, '-key', 'domain', realm, '-au', username, '-ap', password],
      // SIPp opens sockets for control and media too, by default on fixed ports of every interface.
      ['-i', LOOPBACK, '-p', port, '-bind_local', '-ci', LOOPBACK, '-cp', port + 1],
      ['-mi', LOOPBACK, '-mp', port + 2],
      ['-m', 1, '-timeout', DEADLINE, '-timeout_error', '-nostdin', '-trace_msg', '-message_file', traceFile],
    ].flatMap((group) => group.map(String));

    const result: SippRun['result'] = new Promise((resolve) => {
      const child = execFile(this.#program, args, (error, _screen, errors) =>
        resolve({ passed: !error, report: `${errors}\n${trace()}` }),
      );
      this.#workspace.defer(() => child.kill('SIGKILL') && result);
    });
    return { result, received: () => receivedIn(trace()) };
  }
}

function receivedIn(trace: string): string[] {
  const entries = trace.split(/^-{40,}.*\n/m);
  return [
    ...new Set(entries.flatMap((entry) => entry.match(/^\w+ message received [^\n]*\n\n(.*)/s)?.[1] ?? [])),
  ];
}
