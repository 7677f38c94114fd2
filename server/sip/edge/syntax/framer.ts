import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { append } from '../base/append.ts';
import { SipSyntaxError } from './errors.ts';
import { EMPTY_LINE } from './parse.ts';

const CONTENT_LENGTH = /\r\n(?:content-length|l)(?:[ \t]|\r\n[ \t])*:((?:[^\r]|\r\n[ \t])*)/gi;
const NOTHING: Buffer = Buffer.alloc(0);
const CR = 0x0d;
const LF = 0x0a;

export interface FrameSink {
  /** The bytes of one message, for `parseMessage`. Of one that is too large or has no end, only the head. */
  message(bytes: Buffer): void;
  /** A double CRLF, to be answered with a single one (RFC 5626 §4.4.1). */
  ping(): void;
}

function declaredLength(head: string): number | undefined {
  CONTENT_LENGTH.lastIndex = 0;
  const value = CONTENT_LENGTH.exec(head)?.[1]?.trim();
  if (value === undefined) return 0;
  return /^\d{1,9}$/.test(value) && !CONTENT_LENGTH.test(head) ? Number(value) : undefined;
}

/** Cuts a TCP or TLS stream into messages by Content-Length (RFC 3261 §18.3). */
export class StreamFramer {
  readonly #sink: FrameSink;
  #held = NOTHING;
  /** How much of `#held` is known to contain no empty line. */
  #searched = 0;
  /** The length of the message being read, once its head is complete. */
  #length = 0;
  /** What remains of an oversized body, which is skipped so that the connection survives it. */
  #skip = 0;
  #halfPing = false;

  constructor(sink: FrameSink) {
    this.#sink = sink;
  }

  /** Whether a message has begun and not ended. */
  get midMessage(): boolean {
    return this.#held.length > 0 || this.#skip > 0;
  }

  /** @throws {SipSyntaxError} if the next message cannot be found, after which the stream must be closed. */
  push(chunk: Buffer): void {
    let bytes = append(this.#held, chunk);
    while (bytes.length > 0) {
      const used = this.#take(bytes);
      if (used === 0) break;
      bytes = used === bytes.length ? NOTHING : bytes.subarray(used);
    }
    this.#held = bytes;
  }

  /** Handles what is at the front of `bytes` and returns its length, or 0 if it is incomplete. */
  #take(bytes: Buffer): number {
    if (this.#skip > 0) {
      const skipped = Math.min(this.#skip, bytes.length);
      this.#skip -= skipped;
      return skipped;
    }
    if (bytes[0] === CR && bytes.length === 1) return 0;
    if (bytes[0] === CR && bytes[1] === LF) {
      this.#halfPing = !this.#halfPing;
      if (!this.#halfPing) this.#sink.ping();
      return 2;
    }
    this.#halfPing = false;
    this.#length ||= this.#measure(bytes);
    const length = this.#length;
    if (length === 0 || bytes.length < length) return 0;
    this.#length = this.#searched = 0;
    this.#sink.message(bytes.subarray(0, length));
    return length;
  }

  #measure(bytes: Buffer): number {
    const end = bytes.indexOf(EMPTY_LINE, this.#searched);
    if (end < 0 ? bytes.length > EDGE_LIMITS.bufferedBytes : end > EDGE_LIMITS.bufferedBytes) {
      this.#sink.message(bytes.subarray(0, EDGE_LIMITS.bufferedBytes));
      throw new SipSyntaxError('too-large');
    }
    if (end < 0) {
      this.#searched = Math.max(0, bytes.length - EMPTY_LINE.length);
      return 0;
    }
    const headLength = end + EMPTY_LINE.length;
    const bodyLength = declaredLength(bytes.toString('latin1', 0, end));
    if (bodyLength === undefined) {
      this.#sink.message(bytes.subarray(0, headLength));
      throw new SipSyntaxError('bad-length');
    }
    if (headLength + bodyLength <= EDGE_LIMITS.messageBytes) return headLength + bodyLength;
    this.#skip = bodyLength;
    return headLength;
  }
}
