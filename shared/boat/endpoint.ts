import type { Bytes } from '../base/bytes.ts';
import { CLIENT_LIMITS } from '../base/limits.ts';
import { Chain, type Role } from './chain.ts';
import { Pictures, type PictureTrack } from './picture.ts';
import type { PlayoutPolicy } from './playout.ts';
import { Receiver } from './receiver.ts';
import { Sender } from './sender.ts';
import { Assembly, Outgoing } from './slot.ts';

export const K0_LENGTH = 32;
/** How often `tick` is due, so that keys are erased on time when no frame moves. */
export const TICK_MS = 200;
/** Without a completed handshake for so long, speech stops; then the call ends. */
export const RECONNECTING_MS = 5000;
export const LOST_MS = 45_000;

/** 20 ms of CELT with the silence flag set (RFC 6716 sections 3.1 and 4.3). */
export const OPUS_SILENCE: Bytes = Uint8Array.of(0xf8, 0xff, 0xfe);

export interface FrameStatus {
  state: 'waiting' | 'flowing' | 'reconnecting' | 'lost';
  /** How many keys have protected what this side sent. */
  keys: number;
  windowMs: number | undefined;
  /** Audio frames that arrived, but were outside the window, forged, replayed or without a key. */
  dropped: number;
}

export interface EndpointOptions {
  k0: Bytes;
  role: Role;
  policy: PlayoutPolicy;
  /** In [0, 1). It times the handshakes; keys come from WebCrypto. */
  random(): number;
}

/**
 * One side of a call. It has no timers and no I/O: frames and the time go in, and frames come out. `now` is in
 * milliseconds on any clock that never goes back. Calls take effect in the order made, awaited or not.
 *
 * No class of this folder has `#` fields or keeps a secret in a closure, so that a test can steal all state.
 */
export class Endpoint {
  private readonly sender: Sender;
  private readonly receiver: Receiver;
  private readonly assembly = new Assembly();
  private readonly idle = new Outgoing('idle', 0);
  private readonly pictures = { video: new Pictures('video'), screen: new Pictures('screen') };
  private queue: Promise<unknown> = Promise.resolve();
  /** The call's clock is `now` less this. It is set forward to any later time that the other side has seen. */
  private zero: number;
  private time = 0;
  private heard = false;
  private lost = false;
  private dropped = 0;
  private turn = 0;
  /** Until then, the lack of handshakes does not lose the call. */
  private waitsUntil = 0;

  /** Keeps nothing from which `k0` follows. Erasing it is the caller's job. */
  constructor(now: number, { k0, role, policy, random }: EndpointOptions) {
    if (k0.length !== K0_LENGTH) throw new RangeError(`K0 must have ${K0_LENGTH} bytes`);
    this.zero = now;
    this.sender = new Sender(...Chain.from(k0, role), random);
    this.receiver = new Receiver(...Chain.from(k0, role === 'caller' ? 'callee' : 'caller'), policy);
  }

  get status(): FrameStatus {
    const live = this.isStale ? 'reconnecting' : 'flowing';
    return {
      state: this.lost ? 'lost' : this.heard ? live : 'waiting',
      keys: this.sender.keysUsed,
      windowMs: this.receiver.playout.windowMs,
      dropped: this.dropped,
    };
  }

  /** The rate at which the encoder should run. */
  get bitrate(): number {
    return this.sender.ladder.bitrate;
  }

  /** Protects one 20 ms Opus frame. Nothing, once the call is lost. */
  seal(now: number, audio: Bytes): Promise<Bytes | undefined> {
    return this.run(now, () =>
      this.sender.seal(this.time, this.nextSlot(), this.isStale ? OPUS_SILENCE : audio),
    );
  }

  /** Gives the Opus frame for the decoder, or nothing. */
  open(now: number, frame: Bytes): Promise<Bytes | undefined> {
    return this.run(now, async () => {
      const opened = await this.receiver.open(frame);
      if (!opened) return this.drop();
      const { sentAt, slot, audio } = opened;
      this.heard = true;
      if (sentAt > this.time) {
        this.zero -= sentAt - this.time;
        this.advance(now);
        if (this.lost) return undefined;
      }
      const isInTime = this.receiver.playout.admit(this.time, this.time - sentAt);
      const message = slot && this.assembly.add(slot);
      if (message) {
        await this.sender.receive(this.time, message);
        await this.receiver.receive(this.time, sentAt, message);
      }
      if (!isInTime) return this.drop();
      return audio.length > 0 ? audio : undefined;
    });
  }

  /** Protects one VP8 frame. Nothing, while silence replaces speech. */
  sealPicture(now: number, track: PictureTrack, picture: Bytes): Promise<Bytes | undefined> {
    return this.run(now, async () =>
      this.isStale ? undefined : this.pictures[track].seal(this.sender.current, this.time, picture),
    );
  }

  /** Gives the VP8 frame for the decoder, or nothing. The playout window does not apply. */
  openPicture(now: number, track: PictureTrack, frame: Bytes): Promise<Bytes | undefined> {
    return this.run(now, () => this.pictures[track].open(this.receiver.current, frame));
  }

  tick(now: number): Promise<void> {
    return this.run(now, async () => {});
  }

  /**
   * A device has taken one side's microphone away, or has given it back. That side sends no frames meanwhile, and so
   * no handshakes. Keys are erased on time all the same.
   */
  pause(now: number, paused: boolean): Promise<void> {
    return this.run(now, async () => {
      this.waitsUntil = this.time + (paused ? CLIENT_LIMITS.pauseMs : LOST_MS);
    });
  }

  /** Tells `classic` whether the other side's audio is silent. */
  hear(silent: boolean): void {
    this.receiver.playout.hear(silent);
  }

  private get isStale(): boolean {
    return this.time - this.sender.confirmedAt >= RECONNECTING_MS;
  }

  /** The two directions' handshakes share the slot. The first probe waits until the clocks have met. */
  private nextSlot(): Bytes {
    const request = this.heard ? this.sender.request(this.time) : undefined;
    const due = [request, this.receiver.reply(), this.receiver.report(this.time)];
    for (let tries = 0; tries < due.length; tries++) {
      const outgoing = due[this.turn++ % due.length];
      if (outgoing) return outgoing.nextSlot();
    }
    return this.idle.nextSlot();
  }

  private drop(): undefined {
    this.dropped++;
  }

  /** A failure, such as a share of small order, rejects and loses the call. */
  private run<T>(now: number, work: () => Promise<T>): Promise<T | undefined> {
    const result = this.queue.then(() => {
      this.advance(now);
      return this.lost ? undefined : work();
    });
    this.queue = result.then(
      () => {},
      () => this.lose(),
    );
    return result;
  }

  private advance(now: number): void {
    this.time = Math.max(this.time, Math.round(now - this.zero));
    const silentMs = this.time - this.sender.confirmedAt;
    if (silentMs >= LOST_MS && (this.time >= this.waitsUntil || silentMs >= CLIENT_LIMITS.pauseMs + LOST_MS))
      this.lose();
    if (this.lost) return;
    this.sender.age(this.time);
    this.receiver.age(this.time);
  }

  private lose(): void {
    this.lost = true;
    this.sender.erase();
    this.receiver.erase();
  }
}
