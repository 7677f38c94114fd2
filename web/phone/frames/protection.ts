import type { Bytes } from '../../../shared/base/bytes.ts';
import {
  type FrameStatus,
  K0_LENGTH,
  LOW_DATA,
  type PlayoutPolicy,
  RATES,
  type Rate,
  type RepairStatus,
  type Role,
} from '../../../shared/boat/index.ts';
import { curvesUrl } from '../curves/load.ts';
import type { Command, Job, Report, Streams } from './messages.ts';
import { watchSilence } from './silence.ts';

export type { FrameStatus, PlayoutPolicy };

/** Without this, Chromium ignores a transform that is set late, and sends the frames as they are. */
export const PROTECTED_CONNECTION = { encodedInsertableStreams: true } as Partial<RTCConfiguration>;

/** The most that `jitterBufferTarget` accepts (WebRTC section 5.3). */
const MAX_TARGET_MS = 4000;

/** What Chromium had before version 141, in place of `RTCRtpScriptTransform`. */
interface WithStreams {
  createEncodedStreams(): Streams;
}

/** Safari before 27 cannot be told how long to wait for sound. Dropping late frames would then only lose more. */
export const supportsPlayout = (): boolean => 'jitterBufferTarget' in RTCRtpReceiver.prototype;

/** Has the encoder follow the rate ladder. */
export type SetRate = (rate: Rate) => Promise<void>;

export interface FrameChoices {
  policy: PlayoutPolicy;
  /** Whether this side asks for the rates `LOW_DATA`. The other side may ask too. */
  lowData: boolean;
}

interface Options extends FrameChoices {
  /** Called on every change of state and once a second, until `close` or the state `lost`. */
  onStatus(status: FrameStatus): void;
}

/** Encrypts a call's frames end to end and governs its playout. The keys live in a worker, which it owns. */
export class FrameProtection {
  /** For the load test, which cannot get this from the browser's statistics. */
  repair: RepairStatus | undefined;
  readonly #worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  readonly #closed = new AbortController();
  readonly #options: Options;
  #audio: RTCRtpTransceiver | undefined;
  #setRate: SetRate | undefined;
  #started = false;
  #status: FrameStatus = { state: 'waiting', keys: 0, windowMs: undefined, dropped: 0 };
  #rate: Rate | undefined;

  constructor(options: Options) {
    this.#options = options;
    const { signal } = this.#closed;
    this.#worker.addEventListener('message', ({ data }) => this.#follow(data), { signal });
    this.#worker.addEventListener('error', () => this.#lose(), { signal });
  }

  /** Call it in the same task as `addTrack`. Nothing passes either way until `start`. */
  attach(transceiver: RTCRtpTransceiver, setRate: SetRate): void {
    if (this.#audio || transceiver.receiver.track.kind !== 'audio')
      throw new TypeError('A call has one audio track');
    this.#audio = transceiver;
    this.#setRate = setRate;
    this.#encodeAt(this.#options.lowData ? LOW_DATA[0] : RATES[0]);
    this.cover(transceiver, 'audio');
  }

  /** For video, call it before the sender has a track: until then, Firefox sends frames as they are. */
  cover({ sender, receiver }: RTCRtpTransceiver, track: Job['track']): void {
    this.#transform(sender, { direction: 'seal', track });
    this.#transform(receiver, { direction: 'open', track });
  }

  /** The worker gets a copy of `k0` and erases it. Erase this one too: it opens the call's first second. */
  start(k0: Bytes, role: Role): void {
    if (k0.length !== K0_LENGTH) throw new RangeError(`K0 must have ${K0_LENGTH} bytes`);
    // A second start from one K0 would repeat nonces.
    if (this.#started || !this.#audio) throw new TypeError('Protection starts once, after attach');
    this.#started = true;
    if (this.#closed.signal.aborted) return;
    const policy = supportsPlayout() ? this.#options.policy : 'browser';
    const [copy, { lowData }] = [k0.slice(), this.#options];
    this.#send({ type: 'start', k0: copy, role, policy, lowData, curvesUrl }, [copy.buffer]);
    if (policy === 'classic') {
      const { track } = this.#audio.receiver;
      watchSilence(track, this.#closed.signal, (silent) => this.#send({ type: 'hear', silent }));
    }
  }

  /** While either side's device withholds its sound, the call outlasts the handshakes that cannot run. */
  pause(paused: boolean): void {
    this.#send({ type: 'pause', paused });
  }

  /** The transforms stay in place, with nothing behind them. */
  close(): void {
    this.#closed.abort();
    this.#worker.terminate();
  }

  #transform(end: RTCRtpSender | RTCRtpReceiver, options: Job): void {
    if (globalThis.RTCRtpScriptTransform) {
      end.transform = new RTCRtpScriptTransform(this.#worker, options);
      return;
    }
    const { readable, writable } = (end as unknown as WithStreams).createEncodedStreams();
    this.#send({ type: 'streams', options, readable, writable }, [readable, writable]);
  }

  #send(command: Command, transfer: Transferable[] = []): void {
    this.#worker.postMessage(command, transfer);
  }

  #follow({ status, repair, rate }: Report): void {
    if (this.#audio && status.windowMs !== undefined && status.windowMs !== this.#status.windowMs) {
      this.#audio.receiver.jitterBufferTarget = Math.min(status.windowMs, MAX_TARGET_MS);
    }
    this.#encodeAt(RATES[rate] as Rate);
    this.repair = repair;
    this.#publish(status);
  }

  #encodeAt(rate: Rate): void {
    // An encoder that stayed at a higher rate would make frames that no longer fit.
    if (rate !== this.#rate) this.#setRate?.(rate).catch(() => this.#lose());
    this.#rate = rate;
  }

  #lose(): void {
    if (!this.#closed.signal.aborted) this.#publish({ ...this.#status, state: 'lost' });
  }

  #publish(status: FrameStatus): void {
    this.#status = status;
    if (status.state === 'lost') this.close();
    this.#options.onStatus(status);
  }
}
