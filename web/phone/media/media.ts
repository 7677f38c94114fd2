import { LOST_MS } from '../../../shared/boat/index.ts';
import { Failure, failureOf } from '../../failure.ts';
import { PROTECTED_CONNECTION } from '../frames/protection.ts';
import type { Layer } from '../keys/layer.ts';
import { concealed, withoutNames } from '../relay/candidates.ts';
import type { Path } from '../relay/path.ts';
import { abortable, pause } from '../waiting.ts';
import type { Microphone } from './microphone.ts';
import { Negotiation } from './negotiation.ts';
import { inbound, outbound } from './sdp.ts';

const GATHERING_MS = 8000;
/** Host candidates come together, but an interface that is down can keep gathering open for long. */
const AFTER_FIRST_CANDIDATE_MS = 250;
/** How long a path may take to come up. To come back, it has as long as the handshakes do. */
const PATH_MS = 15_000;

export interface MediaEvents {
  onTrack(track: MediaStreamTrack): void;
  onUp(): void;
  onDown(): void;
  onFailure(failure: Failure): void;
}

/** Owns a call's peer connection, which closes when `ended` aborts. Every description passes through here. */
export class Media {
  readonly #connection: RTCPeerConnection;
  readonly #negotiation: Negotiation;
  readonly #relayed: boolean;
  readonly #layer: Layer | undefined;
  readonly #ended: AbortSignal;
  readonly #events: MediaEvents;
  #description = '';
  #wasUp = false;
  #deadline: ReturnType<typeof setTimeout> | undefined;

  constructor(
    microphone: Microphone,
    path: Path,
    layer: Layer | undefined,
    ended: AbortSignal,
    events: MediaEvents,
  ) {
    this.#ended = ended;
    this.#events = events;
    this.#layer = layer;
    this.#relayed = path.kind !== 'direct';
    const connection = new RTCPeerConnection({
      ...path.ice,
      bundlePolicy: 'max-bundle',
      ...(layer && PROTECTED_CONNECTION),
    });
    this.#connection = connection;
    this.#negotiation = new Negotiation(connection);
    this.#followDevice(microphone, connection.addTrack(microphone.track));
    const channel = connection.createDataChannel('sotto', { negotiated: true, id: 0 });
    layer?.attach(connection.getTransceivers()[0] as RTCRtpTransceiver, channel, (bitrate) =>
      this.#negotiation.setBitrate(bitrate),
    );
    connection.ontrack = ({ track }) => track.kind === 'audio' && events.onTrack(track);
    connection.onconnectionstatechange = () => this.#watchPath();
    connection.onsignalingstatechange = () => connection.signalingState === 'stable' && this.#watchPath();
    ended.addEventListener('abort', () => {
      clearTimeout(this.#deadline);
      connection.close();
    });
  }

  /** Gives the offer or answer that is due. An offer stays the same, byte for byte, until it is answered. */
  async describe(): Promise<string> {
    const isNew = await abortable(this.#negotiation.describe(), this.#ended);
    if (!isNew) return this.#description;
    await this.#gather();
    this.#ended.throwIfAborted();
    const sdp = this.#ownDescription();
    this.#description = this.#layer ? await this.#layer.outbound(sdp) : sdp;
    return this.#description;
  }

  /** Takes the other side's offer or answer. */
  async accept(sdp: string): Promise<void> {
    await this.#layer?.inbound(sdp).catch((error) => {
      this.#events.onFailure(failureOf(error));
      throw error;
    });
    try {
      const usable = inbound(this.#relayed ? withoutNames(sdp) : sdp);
      await abortable(this.#negotiation.accept(usable), this.#ended);
    } catch (cause) {
      // A refused re-INVITE leaves a running call as it was (RFC 3261 section 14.1).
      if (!this.#wasUp) this.#events.onFailure(new Failure('incompatible', { cause }));
      throw cause;
    }
    for (const transceiver of this.#connection.getTransceivers()) {
      if (!transceiver.sender.track) transceiver.stop();
    }
  }

  #ownDescription(): string {
    const sdp = outbound(this.#connection.localDescription?.sdp ?? '');
    try {
      return this.#relayed ? concealed(sdp) : sdp;
    } catch (error) {
      // SIP.js would keep the reason to itself.
      this.#events.onFailure(failureOf(error));
      throw error;
    }
  }

  /** A relayed call waits for its first candidate only. */
  async #gather(): Promise<void> {
    const { iceGatheringState, localDescription } = this.#connection;
    if (iceGatheringState === 'complete') return;
    if (this.#relayed && localDescription?.sdp.includes('a=candidate:')) return;
    const enough = new AbortController();
    const onCandidate = ({ candidate }: RTCPeerConnectionIceEvent) =>
      candidate && !this.#relayed
        ? setTimeout(() => enough.abort(), AFTER_FIRST_CANDIDATE_MS)
        : enough.abort();
    this.#connection.addEventListener('icecandidate', onCandidate, { signal: enough.signal });
    await pause(GATHERING_MS, enough.signal, this.#ended);
    enough.abort();
  }

  /** ICE's consent checks (RFC 7675) notice a dead path, also while nobody speaks. */
  #watchPath(): void {
    const { connectionState, signalingState } = this.#connection;
    const giveUp = () => this.#events.onFailure(new Failure(this.#wasUp ? 'media_lost' : 'no_media_path'));
    if (connectionState === 'connected') {
      clearTimeout(this.#deadline);
      this.#deadline = undefined;
      this.#wasUp = true;
      this.#layer?.pathIsUp();
      this.#events.onUp();
    } else if (connectionState === 'failed' && !this.#wasUp) {
      giveUp();
    } else if (signalingState === 'stable') {
      this.#deadline ??= setTimeout(giveUp, this.#wasUp ? LOST_MS : PATH_MS);
      this.#events.onDown();
    }
  }

  #followDevice(microphone: Microphone, sender: RTCRtpSender): void {
    microphone.track.onended = async () => {
      try {
        await microphone.reopen();
        await sender.replaceTrack(microphone.track);
        this.#followDevice(microphone, sender);
      } catch (error) {
        this.#events.onFailure(failureOf(error));
      }
    };
  }
}
