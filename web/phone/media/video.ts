import type { MessageOf } from '../../../shared/call-keys/in-call.ts';
import { Failure, failureOf } from '../../base/failure.ts';
import { cameraAllowed, capture, captureScreen } from './capture.ts';
import { devices, followChoice } from './devices.ts';
import type { Negotiation } from './negotiation.ts';
import { sourcesOf, VIDEO_KINDS, type VideoKind, withVideo } from './video-sdp.ts';

type Announcement = MessageOf<'video'>;

export interface Picture {
  side: 'here' | 'there';
  kind: VideoKind;
  track: MediaStreamTrack;
}

/** What video needs of the end-to-end layer. A call without one has no video. */
export interface VideoSession {
  protectVideo(transceiver: RTCRtpTransceiver, kind: VideoKind): void;
  send(message: Announcement): boolean;
}

export interface VideoEvents {
  onPictures(pictures: Picture[]): void;
  /** The call goes on without the picture. Without a failure, the last one no longer holds. */
  onTrouble(failure: Failure | undefined): void;
}

/**
 * A call's camera and screen, both ways. Each side announces its whole state and answers an offer that it
 * wrote itself, so two who start at once cannot collide. Only `start` opens a device.
 */
export class Video {
  readonly #connection: RTCPeerConnection;
  readonly #negotiation: Negotiation;
  readonly #session: VideoSession;
  readonly #ended: AbortSignal;
  readonly #events: VideoEvents;
  readonly #transceivers = new Map<VideoKind, RTCRtpTransceiver>();
  readonly #own = new Map<VideoKind, MediaStreamTrack>();
  /** The latest request for each device. One that opens after another request, or after `stop`, is closed. */
  readonly #requests = new Map<VideoKind, symbol>();
  #theirs: Announcement | undefined;
  #announced = '';
  #negotiated: string | undefined;
  #reported: Failure | undefined;

  constructor(
    connection: RTCPeerConnection,
    negotiation: Negotiation,
    session: VideoSession,
    ended: AbortSignal,
    events: VideoEvents,
  ) {
    this.#connection = connection;
    this.#negotiation = negotiation;
    this.#session = session;
    this.#ended = ended;
    this.#events = events;
    followChoice('camera', ended, () => this.#own.has('camera') && void this.start('camera'));
  }

  /** Never rejects. */
  async start(kind: VideoKind): Promise<void> {
    const request = Symbol(kind);
    this.#requests.set(kind, request);
    this.#report(undefined);
    // A phone opens only one of its cameras at a time.
    this.#own.get(kind)?.stop();
    const opening = kind === 'camera' ? capture(kind, this.#ended) : captureScreen(this.#ended);
    const track = await opening.catch((error) => this.#report(failureOf(error)));
    if (this.#requests.get(kind) !== request) return track?.stop();
    if (!track) return this.stop(kind);
    track.onended = () => this.stop(kind);
    this.#own.set(kind, track);
    void devices.refresh();
    this.#negotiate();
  }

  stop(...kinds: VideoKind[]): void {
    for (const kind of kinds) {
      this.#requests.delete(kind);
      this.#own.get(kind)?.stop();
      this.#own.delete(kind);
    }
    this.settle();
  }

  receive(announcement: Announcement): void {
    this.#theirs = announcement;
    this.#negotiate();
  }

  /** Brings the senders, the other side and the screen up to date. Due whenever a negotiation has ended. */
  settle(): void {
    if (this.#ended.aborted) return;
    const pictures: Picture[] = [...this.#own].map(([kind, track]) => ({ side: 'here', kind, track }));
    for (const [kind, { sender, receiver }] of this.#transceivers) {
      // Their announcement shows that they know this side's sources, or will before the first packet.
      const track = (this.#theirs && this.#own.get(kind)) ?? null;
      sender.replaceTrack(track).catch((cause) => this.#trouble(cause));
      if (this.#theirs?.[kind].on) pictures.push({ side: 'there', kind, track: receiver.track });
    }
    this.#announce();
    this.#events.onPictures(pictures);
  }

  #negotiate(): void {
    const theirs = this.#theirs;
    const sources = JSON.stringify(VIDEO_KINDS.map((kind) => [theirs?.[kind].ssrc, theirs?.[kind].rtx]));
    if (sources !== this.#negotiated) {
      this.#negotiated = sources;
      this.#negotiation
        .setVideo({ addTo: (sdp) => withVideo(sdp, theirs), onSet: () => this.#protect() })
        .catch((cause) => {
          this.#negotiated = undefined;
          this.#trouble(cause);
          this.stop(...VIDEO_KINDS);
        });
    }
    this.settle();
  }

  /** No sender has a track before it has its transform. */
  #protect(): void {
    for (const transceiver of this.#connection.getTransceivers()) {
      const kind = VIDEO_KINDS.find((mid) => mid === transceiver.mid);
      if (!kind || transceiver.receiver.track.kind !== 'video') continue;
      if (this.#transceivers.get(kind) === transceiver) continue;
      this.#session.protectVideo(transceiver, kind);
      transceiver.direction = 'sendrecv';
      this.#transceivers.set(kind, transceiver);
    }
  }

  #announce(): void {
    const sources = this.#negotiated && sourcesOf(this.#connection.currentLocalDescription?.sdp ?? '');
    if (!sources) return;
    const stateOf = (kind: VideoKind) => ({ ...sources[kind], on: this.#own.has(kind) });
    const announcement = { type: 'video', camera: stateOf('camera'), screen: stateOf('screen') } as const;
    const text = JSON.stringify(announcement);
    if (text !== this.#announced && this.#session.send(announcement)) this.#announced = text;
  }

  #trouble(cause: unknown): void {
    this.#report(new Failure('video_failed', { cause }));
  }

  #report(failure: Failure | undefined): void {
    if (failure || this.#reported) this.#events.onTrouble(failure);
    this.#reported = failure;
    if (failure?.code !== 'camera_refused') return;
    void cameraAllowed(this.#ended).then(() => this.#reported === failure && this.#report(undefined));
  }
}
