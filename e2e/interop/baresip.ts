import { once } from 'node:events';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { SAMPLE_RATE } from '../speech/similarity.ts';
import type { Voice } from '../speech/voices.ts';
import { Daemon, expect, requireProgram, type Workspace } from '../support/index.ts';
import { NAMESPACE_ADDRESS } from '../support/namespace.ts';
import { fromManual } from './manual.ts';

const WAV_HEADER_LENGTH = 44;
/** baresip hangs up at the end of its file. */
const REPEATS = 20;

interface Event {
  type?: string;
  param?: string;
  peeruri?: string;
}

/** In place of a sound card and a keyboard: it says a file, records what it hears, and obeys a socket. */
const harness = (folder: string, port: number) => `
module_path /usr/lib/baresip/modules
net_interface ${NAMESPACE_ADDRESS}
dns_server 127.0.0.1:${port + 1}
opus_samplerate ${SAMPLE_RATE}
opus_stereo no
audio_source aufile,${folder}/says.wav
audio_player aubridge,ear
audio_alert aubridge,bell
snd_path ${folder}
ctrl_tcp_listen 127.0.0.1:${port}
module aufile.so
module aubridge.so
module sndfile.so
module_app account.so
module_app menu.so
module_app ctrl_tcp.so
`;

async function repeated({ file }: Voice): Promise<Buffer> {
  const once = await readFile(file);
  const wav = Buffer.concat([once, ...Array(REPEATS - 1).fill(once.subarray(WAV_HEADER_LENGTH))]);
  wav.writeUInt32LE(wav.length - 8, 4);
  wav.writeUInt32LE(wav.length - WAV_HEADER_LENGTH, WAV_HEADER_LENGTH - 4);
  return wav;
}

/** baresip with the manual's configuration. Its ICE skips loopback, so it needs the test's network namespace. */
export class Baresip {
  readonly daemon: Daemon;
  readonly #folder: string;
  readonly #control: Socket;
  #received = '';

  private constructor(daemon: Daemon, folder: string, control: Socket) {
    this.daemon = daemon;
    this.#folder = folder;
    this.#control = control.setEncoding('utf8').on('data', (text) => {
      this.#received += text;
    });
  }

  /** Resolves once it has registered. */
  static async start(workspace: Workspace, account: string, caFile: string, voice: Voice): Promise<Baresip> {
    const program = requireProgram('baresip', 'baresip-core');
    const [folder, port] = [await workspace.folder(), await workspace.portBase()];
    const config = (await fromManual('interop.md', '~/.baresip/config')).replace(
      /(?<=sip_cafile\s+)\S+/,
      caFile,
    );
    await writeFile(join(folder, 'config'), harness(folder, port) + config);
    await writeFile(join(folder, 'accounts'), account);
    await writeFile(join(folder, 'says.wav'), await repeated(voice));
    const daemon = new Daemon(program, ['-f', folder, '-4']);
    workspace.defer(() => daemon.kill());
    await daemon.ready(() => /200 OK.*\[\d+ bindings?\]/.test(daemon.output));
    const control = connect(port, '127.0.0.1').on('error', () => control.destroy());
    await once(control, 'connect');
    return new Baresip(daemon, folder, control);
  }

  /** Of the present call. */
  events(type: string): Event[] {
    const all = Array.from(this.#received.matchAll(/\d+:(\{.*?\}),(?=\d+:|$)/g), ([, json = '']) =>
      JSON.parse(json),
    );
    return all.filter((event: Event) => event.type === type);
  }

  async expect(type: string): Promise<Event> {
    await expect.poll(() => this.events(type).length, `baresip's ${type}`).toBeGreaterThan(0);
    return this.events(type)[0] as Event;
  }

  command(command: string, params = ''): void {
    const json = JSON.stringify({ command, params });
    this.#control.write(`${Buffer.byteLength(json)}:${json},`);
  }

  /** Waits for the present call to end, and forgets its events. */
  async closed(): Promise<void> {
    await this.expect('CALL_CLOSED');
    this.#received = '';
  }

  /** The last three seconds that it decoded. */
  async heard(): Promise<number[]> {
    const last = (await readdir(this.#folder))
      .filter((name) => name.endsWith('-dec.wav'))
      .sort()
      .at(-1);
    const pcm = last
      ? (await readFile(join(this.#folder, last))).subarray(WAV_HEADER_LENGTH)
      : Buffer.alloc(0);
    const samples = Array.from(
      { length: pcm.length >> 1 },
      (_, index) => pcm.readInt16LE(2 * index) / 2 ** 15,
    );
    return samples.slice(-3.1 * SAMPLE_RATE);
  }
}
