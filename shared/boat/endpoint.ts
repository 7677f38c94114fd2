import type { Bytes } from '../base/bytes.ts';
import { CLIENT_LIMITS } from '../base/limits.ts';
import { Chain, type Role } from './chain.ts';
import type { Rate } from './ladder.ts';
import { OPUS_SILENCE } from './opus.ts';
import { Pictures, type PictureTrack } from './picture.ts';
import type { PlayoutPolicy } from './playout.ts';
import { Receiver, type Sound } from './receiver.ts';
import { Sender } from './sender.ts';
import { Assembly, IDLE, type Message } from './slot.ts';

export const K0_LENGTH = 32;
/** How often `tick` is due, so that keys are erased on time when no frame moves. */
export const TICK_MS = 200;
/** Without a completed handshake for so long, speech stops; then the call ends. */
export const RECONNECTING_MS = 5000;
export const LOST_MS = 45_000;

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
  /** Whether this side asks for the rates `LOW_DATA`, in both directions. */
  lowData: boolean;
  /** In [0, 1). It times the handshakes; keys come from WebCrypto. */
  random(): number;
}

/**
 * One side of a call. It has no timers and no I/O: frames and the time go in, and frames come out. `now` is in
 * milliseconds on any clock that never goes back. A frame never waits for a handshake's X25519.
 *
 * No class of this folder has `#` fields or keeps a secret in a closure, so that a test can steal all state.
 */
export class Endpoint {
  /** The work on the last messages that came, until it is done. It never rejects. */
  handshaking: Promise<void> | undefined;
  private readonly sender: Sender;
  private readonly receiver: Receiver;
  private readonly assembly = new Assembly();
  private readonly pictures = { video: new Pictures('video'), screen: new Pictures('screen') };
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
  constructor(now: number, { k0, role, policy, lowData, random }: EndpointOptions) {
    if (k0.length !== K0_LENGTH) throw new RangeError(`K0 must have ${K0_LENGTH} bytes`);
    this.zero = now;
    this.sender = new Sender(...Chain.from(k0, role), random, lowData);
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
  get rate(): Rate {
    return this.sender.ladder.rate;
  }

  /** Protects one Opus packet, which it may keep. Nothing, once the call is lost. */
  seal(now: number, audio: Bytes): Bytes | undefined {
    if (!this.tick(now)) return undefined;
    const slots: Bytes[] = [];
    while (slots.length < this.rate.slots) slots.push(this.nextSlot());
    return this.sender.seal(this.time, slots, this.isStale ? OPUS_SILENCE : audio);
  }

  /** Gives what is to be played, or nothing. */
  open(now: number, frame: Bytes): Sound | undefined {
    if (!this.tick(now)) return undefined;
    const opened = this.receiver.open(frame);
    if (!opened) return this.drop();
    const { sentAt, slots, sound } = opened;
    this.heard = true;
    if (sentAt > this.time) {
      this.zero -= sentAt - this.time;
      if (!this.tick(now)) return undefined;
    }
    this.sender.ladder.follow(this.time, sound.rate);
    const isInTime = this.receiver.playout.admit(this.time, this.time - sentAt);
    const messages: Message[] = [];
    for (const slot of slots) {
      const message = this.assembly.add(slot);
      if (message) messages.push(message);
    }
    // Messages that come during the work on others are as good as lost, and come again.
    if (messages.length > 0) this.handshaking ??= this.receive(this.time, sentAt, messages);
    return isInTime ? sound : this.drop();
  }

  /** Protects one VP8 frame. Nothing, while silence replaces speech. */
  sealPicture(now: number, track: PictureTrack, picture: Bytes): Bytes | undefined {
    if (!this.tick(now) || this.isStale) return undefined;
    return this.pictures[track].seal(this.sender.current, this.time, picture);
  }

  /** Gives the VP8 frame for the decoder, or nothing. The playout window does not apply. */
  openPicture(now: number, track: PictureTrack, frame: Bytes): Bytes | undefined {
    return this.tick(now) ? this.pictures[track].open(this.receiver.current, frame) : undefined;
  }

  /** Erases the keys whose time is up. False, once the call is lost. */
  tick(now: number): boolean {
    this.time = Math.max(this.time, Math.round(now - this.zero));
    const silentMs = this.time - this.sender.confirmedAt;
    if (silentMs >= LOST_MS && (this.time >= this.waitsUntil || silentMs >= CLIENT_LIMITS.pauseMs + LOST_MS))
      this.lose();
    if (this.lost) return false;
    this.sender.age(this.time);
    this.receiver.age(this.time);
    return true;
  }

  /**
   * A device has taken one side's microphone away, or has given it back. That side sends no frames meanwhile, and so
   * no handshakes. Keys are erased on time all the same.
   */
  pause(now: number, paused: boolean): void {
    if (this.tick(now)) this.waitsUntil = this.time + (paused ? CLIENT_LIMITS.pauseMs : LOST_MS);
  }

  /** Tells `classic` whether the other side's audio is silent. */
  hear(silent: boolean): void {
    this.receiver.playout.hear(silent);
  }

  private get isStale(): boolean {
    return this.time - this.sender.confirmedAt >= RECONNECTING_MS;
  }

  /** The two directions' handshakes share the slots. The first probe waits until the clocks have met. */
  private nextSlot(): Bytes {
    const request = this.heard ? this.sender.request(this.time) : undefined;
    const due = [request, this.receiver.reply(), this.receiver.report(this.time)];
    for (let tries = 0; tries < due.length; tries++) {
      const outgoing = due[this.turn++ % due.length];
      if (outgoing) return outgoing.nextSlot();
    }
    return IDLE;
  }

  private drop(): undefined {
    this.dropped++;
  }

  /** A failure, such as a share of small order, loses the call. */
  private async receive(time: number, sentAt: number, messages: Message[]): Promise<void> {
    try {
      for (const message of messages) {
        await this.sender.receive(time, message);
        await this.receiver.receive(time, sentAt, message);
      }
    } catch {
      this.lost = true;
    }
    // Also if it was lost meanwhile, because the work may have made new keys.
    if (this.lost) this.lose();
    this.handshaking = undefined;
  }

  private lose(): void {
    this.lost = true;
    this.sender.erase();
    this.receiver.erase();
  }
}
