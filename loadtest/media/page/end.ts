import type { Bytes } from '../../../shared/base/bytes.ts';
import { RATES, type Role } from '../../../shared/boat/index.ts';
import {
  FrameProtection,
  type FrameStatus,
  PROTECTED_CONNECTION,
} from '../../../web/phone/frames/protection.ts';
import { Negotiation } from '../../../web/phone/media/negotiation.ts';
import { inbound } from '../../../web/phone/media/sdp.ts';
import type { Reception, Variant } from '../page-api.ts';

/** Opus's clock rate (RFC 7587 section 4.1). */
const SAMPLES_PER_MS = 48;

/** One end of a call, made of the product's frame layer and session descriptions. */
export class End {
  readonly #connection: RTCPeerConnection;
  readonly #negotiation: Negotiation;
  readonly #receiver: RTCRtpReceiver;
  readonly #protection: FrameProtection | undefined;
  readonly #idle: Worker | undefined;
  readonly #speaker = new Audio();
  #status: FrameStatus | undefined;
  #played: Reception['played'] = [];
  #marked = { samples: 0, concealedSamples: 0, packets: 0, dropped: 0 };

  constructor(variant: Variant, microphone: MediaStreamTrack) {
    this.#connection = new RTCPeerConnection(variant === 'bare' ? {} : PROTECTED_CONNECTION);
    this.#negotiation = new Negotiation(this.#connection);
    this.#connection.addTrack(microphone);
    const transceiver = this.#connection.getTransceivers()[0] as RTCRtpTransceiver;
    this.#receiver = transceiver.receiver;
    if (variant === 'idle') {
      this.#idle = new Worker(new URL('./pass-through.ts', import.meta.url), { type: 'module' });
      transceiver.sender.transform = new RTCRtpScriptTransform(this.#idle);
      transceiver.receiver.transform = new RTCRtpScriptTransform(this.#idle);
    }
    if (variant === 'bare' || variant === 'idle') {
      void this.#negotiation.setRate(RATES[0]);
      return;
    }
    this.#protection = new FrameProtection({
      policy: variant === 'low-data' ? 'boat' : variant,
      lowData: variant === 'low-data',
      onStatus: (status) => (this.#status = status),
    });
    this.#protection.attach(transceiver, (rate) => this.#negotiation.setRate(rate));
  }

  async describe(): Promise<string> {
    await this.#negotiation.describe();
    return this.#connection.localDescription?.sdp ?? '';
  }

  /** The proxy's port is the only candidate that this end learns. */
  async accept(sdp: string, port: number): Promise<void> {
    await this.#negotiation.accept(inbound(sdp.replace(/^a=candidate.*\r\n/gm, '')));
    const candidate = `candidate:1 1 udp 1 127.0.0.1 ${port} typ host`;
    await this.#connection.addIceCandidate({ candidate, sdpMLineIndex: 0 });
    this.#speaker.srcObject = new MediaStream([this.#receiver.track]);
    this.#speaker.autoplay = true;
  }

  start(k0: Bytes, role: Role): void {
    this.#protection?.start(k0, role);
  }

  get isPlaying(): boolean {
    return this.#receiver.getSynchronizationSources().length > 0;
  }

  async mark(): Promise<void> {
    this.#marked = await this.#totals();
  }

  samplePlayout(): void {
    const [source] = this.#receiver.getSynchronizationSources();
    if (!source) return;
    const sentUnder = (source.rtpTimestamp + SAMPLES_PER_MS * (this.#protection?.repair?.shiftMs ?? 0)) >>> 0;
    if (sentUnder !== this.#played.at(-1)?.[0]) this.#played.push([sentUnder, source.timestamp]);
  }

  async reception(): Promise<Reception> {
    const { samples, concealedSamples, packets, dropped } = await this.#totals();
    return {
      played: this.#played,
      samples: samples - this.#marked.samples,
      concealedSamples: concealedSamples - this.#marked.concealedSamples,
      packets: packets - this.#marked.packets,
      dropped: dropped - this.#marked.dropped,
      state: this.#status?.state,
    };
  }

  close(): void {
    this.#speaker.srcObject = null;
    this.#connection.close();
    this.#protection?.close();
    this.#idle?.terminate();
  }

  async #totals() {
    const reports: RTCInboundRtpStreamStats[] = [...(await this.#receiver.getStats()).values()];
    const stats = reports.find(({ type }) => type === 'inbound-rtp');
    return {
      samples: stats?.totalSamplesReceived ?? 0,
      concealedSamples:
        (stats?.concealedSamples ?? 0) + SAMPLES_PER_MS * (this.#protection?.repair?.unrepairedMs ?? 0),
      packets: stats?.packetsReceived ?? 0,
      dropped: this.#status?.dropped ?? 0,
    };
  }
}
