import { LOST_MS } from '../../../shared/boat/index.ts';
import { Failure, failureOf } from '../../base/failure.ts';
import { abortable, pause } from '../../base/waiting.ts';
import type { EndToEndSession } from '../keys/end-to-end-session.ts';
import {
  addressesIn,
  concealed,
  transportsOf,
  ufragOf,
  withAliases,
  withGathered,
} from '../relay/candidates.ts';
import type { Path } from '../relay/path.ts';
import { release } from '../relay/release.ts';
import { Keypad } from './keypad.ts';
import type { SoundSource } from './microphone.ts';
import { Negotiation } from './negotiation.ts';
import { createConnection } from './peer-connection.ts';
import { inbound, outbound } from './sdp.ts';
import { Video, type VideoEvents } from './video.ts';
import { versionOf, withoutVideo } from './video-sdp.ts';

const GATHERING_MS = 8000;
/** Host candidates come together, but an interface that is down can keep gathering open for long. */
const AFTER_FIRST_CANDIDATE_MS = { direct: 250, relayed: 5 };
/** How long a path may take to come up. To come back, it has as long as the handshakes do. */
const PATH_MS = 15_000;

export interface MediaEvents extends VideoEvents {
  onTrack(track: MediaStreamTrack): void;
  onUp(): void;
  onDown(): void;
  onFailure(failure: Failure): void;
}

/** Owns a call's peer connection, which closes when `ended` aborts. Every description passes through here. */
export class Media {
  /** Only a call with the end-to-end layer has it. */
  readonly video: Video | undefined;
  /** Only a call without the end-to-end layer has it. */
  readonly keypad: Keypad | undefined;
  readonly #connection: RTCPeerConnection;
  readonly #negotiation: Negotiation;
  /** Only a relayed call has it. */
  readonly #aliasKey: string | undefined;
  readonly #session: EndToEndSession | undefined;
  readonly #ended: AbortSignal;
  readonly #events: MediaEvents;
  #description = '';
  /** The first description is set, and has not been given yet. */
  #hasBegun = false;
  /** The latest path's candidates. Chromium's answer can lack those that came for its provisional one. */
  #gathered: RTCIceCandidate[] = [];
  #remoteTransports = '';
  /** Counts the other side's descriptions that had new transports. */
  #paths = 0;
  /** On a direct path, the addresses that the device had when the person agreed to show them. */
  #shown: string[] | undefined;
  #version: number | undefined;
  #wasUp = false;
  #deadline: ReturnType<typeof setTimeout> | undefined;

  constructor(
    microphone: Pick<SoundSource, 'track' | 'feed'>,
    path: Path,
    session: EndToEndSession | undefined,
    ended: AbortSignal,
    events: MediaEvents,
    connection = createConnection(path, session !== undefined),
  ) {
    this.#ended = ended;
    this.#events = events;
    this.#session = session;
    this.#aliasKey = path.aliasKey;
    this.#connection = connection;
    this.#negotiation = new Negotiation(connection);
    const sender = connection.addTrack(microphone.track);
    microphone.feed(sender);
    this.keypad = session ? undefined : new Keypad(sender);
    // Only the layer needs a data channel, and a browser cannot read how a desk phone refuses one.
    session?.attach(
      connection.getTransceivers()[0] as RTCRtpTransceiver,
      connection.createDataChannel('sotto', { negotiated: true, id: 0 }),
      (rate) => this.#negotiation.setRate(rate),
    );
    this.video = session && new Video(connection, this.#negotiation, session, ended, events);
    connection.ontrack = ({ track }) => track.kind === 'audio' && events.onTrack(track);
    connection.onicecandidate = ({ candidate }) => {
      if (!candidate?.candidate) return;
      const { usernameFragment } = candidate;
      this.#gathered = [
        ...this.#gathered.filter((one) => one.usernameFragment === usernameFragment),
        candidate,
      ];
      this.#refuseNewAddress(candidate.candidate);
    };
    connection.onconnectionstatechange = () => this.#watchPath();
    connection.onsignalingstatechange = () => {
      if (connection.signalingState !== 'stable') return;
      this.#watchPath();
      this.video?.settle();
    };
    ended.addEventListener('abort', () => {
      clearTimeout(this.#deadline);
      const bye = session?.sayBye();
      // A path that never came up carries nothing while its allocation is waited for.
      const close = () => (this.#relayed && !this.#wasUp ? release(connection) : connection.close());
      if (bye) void bye.finally(close);
      else close();
    });
  }

  /** Takes the other side's offer, if it called, and sets the first description. `describe` then gives it. */
  async begin(offer: string | undefined): Promise<void> {
    if (offer !== undefined) await this.accept(offer);
    this.#hasBegun = await abortable(this.#negotiation.describe(), this.#ended);
  }

  /**
   * Gives the offer or answer that is due. An offer stays the same, byte for byte, until it is answered.
   * Descriptions that come and go here are those of SIP: audio and data, also while video is on.
   */
  async describe(): Promise<string> {
    const isNew = this.#hasBegun || (await abortable(this.#negotiation.describe(), this.#ended));
    this.#hasBegun = false;
    if (isNew) await this.#write();
    return this.#description;
  }

  /** Allocates on `path` ahead of a restart, which may never come. */
  expectRestart(path: Path): void {
    this.#negotiation.expectRestart(path.ice).catch(() => {
      // The restart itself then configures the connection, or fails.
    });
  }

  /** Sets an offer that restarts ICE on `path`. `describe` then gives it. */
  async offerRestart(path: Path): Promise<void> {
    this.#shown = undefined;
    await abortable(this.#negotiation.restart(path.ice), this.#ended);
    await this.#write();
  }

  withdrawOffer(): Promise<void> {
    return abortable(this.#negotiation.withdraw(), this.#ended);
  }

  isRestart(offer: string): boolean {
    return transportsOf(offer) !== this.#remoteTransports;
  }

  /** Takes the other side's offer or answer. If it is an offer that restarts ICE, `path` is this side's new one. */
  async accept(sdp: string, path?: Path): Promise<void> {
    await this.#session?.inbound(sdp).catch((error) => {
      this.#events.onFailure(failureOf(error));
      throw error;
    });
    try {
      const paths = this.#paths + Number(this.isRestart(sdp));
      const usable = inbound(this.#aliasKey ? withAliases(sdp, this.#aliasKey, paths) : sdp, !this.#session);
      if (path) this.#shown = undefined;
      await abortable(this.#negotiation.accept(usable, path?.ice), this.#ended);
      this.#remoteTransports = transportsOf(sdp);
      this.#paths = paths;
    } catch (cause) {
      // A refused re-INVITE leaves a running call as it was (RFC 3261 section 14.1).
      if (!this.#wasUp && !this.#ended.aborted)
        this.#events.onFailure(new Failure('incompatible', { cause }));
      throw cause;
    }
    // The end-to-end session admits no other section, and those of video are this side's own.
    if (this.#session) return;
    for (const transceiver of this.#connection.getTransceivers()) {
      if (!transceiver.sender.track) transceiver.stop();
    }
  }

  statistics(): Promise<RTCStatsReport> {
    return this.#connection.getStats();
  }

  /** The audio packets received so far, and whether ICE's checks fail. */
  async pulse(): Promise<{ packets: number; frameMs: number | undefined; cutOff: boolean }> {
    const reports = await this.#connection.getReceivers()[0]?.getStats();
    const audio = [...(reports?.values() ?? [])].filter(({ type }) => type === 'inbound-rtp');
    const packets = audio.reduce((sum, { packetsReceived = 0 }) => sum + packetsReceived, 0);
    // Both directions have frames of one length.
    const frameMs = this.#negotiation.rate?.frameMs;
    return { packets, frameMs, cutOff: this.#connection.connectionState !== 'connected' };
  }

  /** Each side's ICE user name, which is new for each path. */
  get ufrags(): { here: string; there: string } {
    const { localDescription, remoteDescription } = this.#connection;
    return { here: ufragOf(localDescription?.sdp), there: ufragOf(remoteDescription?.sdp) };
  }

  get otherIsRelayed(): boolean {
    return this.#connection.remoteDescription?.sdp.includes(' typ relay') ?? false;
  }

  get #relayed(): boolean {
    return this.#aliasKey !== undefined;
  }

  get #local(): string {
    const sdp = this.#connection.localDescription?.sdp ?? '';
    return this.#relayed ? withGathered(sdp, this.#gathered) : sdp;
  }

  async #write(): Promise<void> {
    await this.#gather();
    this.#ended.throwIfAborted();
    const sdp = this.#ownDescription();
    this.#description = this.#session ? await this.#session.outbound(sdp) : sdp;
  }

  #ownDescription(): string {
    const whole = this.#local;
    if (!this.#relayed) this.#shown ??= addressesIn(whole);
    this.#version = this.#version === undefined ? versionOf(whole) : this.#version + 1;
    const sdp = outbound(this.#session ? withoutVideo(whole, this.#version) : whole, !this.#session);
    try {
      return this.#aliasKey ? concealed(sdp, this.#aliasKey) : sdp;
    } catch (error) {
      // SIP.js would keep the reason to itself. A running call tries again.
      if (!this.#wasUp) this.#events.onFailure(failureOf(error));
      throw error;
    }
  }

  /** A relayed call waits only for its first candidate, and those that come with it. */
  async #gather(): Promise<void> {
    // Just after a restart, the state is still that of the last gathering.
    const enoughAlready = this.#relayed || this.#connection.iceGatheringState === 'complete';
    if (enoughAlready && this.#local.includes('a=candidate:')) return;
    const enough = new AbortController();
    const restMs = AFTER_FIRST_CANDIDATE_MS[this.#relayed ? 'relayed' : 'direct'];
    const onCandidate = ({ candidate }: RTCPeerConnectionIceEvent) =>
      candidate ? setTimeout(() => enough.abort(), restMs) : enough.abort();
    this.#connection.addEventListener('icecandidate', onCandidate, { signal: enough.signal });
    await pause(GATHERING_MS, enough.signal, this.#ended);
    enough.abort();
  }

  /**
   * Until a path is up, Chromium gathers on each network that appears. Its checks would show that address, although
   * no description has it (RFC 8445 section 7.3.1.3). Only closing the connection stops them.
   */
  #refuseNewAddress(candidate: string): void {
    // RFC 8839 section 5.1.
    const address = candidate.split(' ')[4];
    if (!address || !this.#shown || this.#shown.includes(address)) return;
    this.#connection.close();
    this.#events.onFailure(new Failure('network_changed'));
  }

  /** ICE's consent checks (RFC 7675) notice a dead path, also while nobody speaks. */
  #watchPath(): void {
    if (this.#ended.aborted) return;
    const { connectionState, signalingState } = this.#connection;
    const giveUp = () => this.#events.onFailure(new Failure(this.#wasUp ? 'media_lost' : 'no_media_path'));
    if (connectionState === 'connected') {
      clearTimeout(this.#deadline);
      this.#deadline = undefined;
      this.#wasUp = true;
      this.#session?.pathIsUp();
      this.#events.onUp();
    } else if (connectionState === 'failed' && !this.#wasUp) {
      giveUp();
    } else if (signalingState === 'stable') {
      this.#deadline ??= setTimeout(giveUp, this.#wasUp ? LOST_MS : PATH_MS);
      this.#events.onDown();
    }
  }
}
