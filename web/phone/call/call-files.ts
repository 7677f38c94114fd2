import { type Bytes, base64url, fromBase64url, randomBytes } from '../../../shared/base/bytes.ts';
import { importAesKey } from '../../../shared/base/cipher.ts';
import { KEY_LENGTH, TAG_LENGTH } from '../../../shared/base/layout.ts';
import { CLIENT_LIMITS, MESSAGE_LIMITS } from '../../../shared/base/limits.ts';
import type { InCallMessage, MessageOf } from '../../../shared/call-keys/in-call.ts';
import { openChunk, paddedCount, sealChunk } from '../../../shared/files/chunks.ts';
import { monotonicMs } from '../../base/clock.ts';
import { Failure, failureOf } from '../../base/failure.ts';
import { type OutgoingFile, reading } from '../../base/files.ts';
import { pause } from '../../base/waiting.ts';
import type { CallHandle } from './dependencies.ts';
import { type CallFile, fileFrom } from './file-state.ts';

/** With its tag, a chunk is within the 16 KiB that every browser takes as one message (RFC 8831 section 6.6). */
const CHUNK_BYTES = 16_000;
const CHUNK_MS = (1000 * 8 * CHUNK_BYTES) / CLIENT_LIMITS.fileBitsPerSecond;
/** Timers are coarse, so a sender may catch up by this much. */
const BURST_MS = 250;

interface Channel {
  send(message: InCallMessage): boolean;
  /** False while the channel has too much to send. */
  sendChunk(sealed: Bytes): boolean;
}

/** Moves a call's files over its data channel, slowly enough to leave room for speech. */
export class CallFiles {
  readonly #call: CallHandle;
  readonly #channel: Channel;
  #arriving: { key: string; cipher: Promise<CryptoKey>; chunks: Blob[] } | undefined;

  constructor(call: CallHandle, channel: Channel) {
    this.#call = call;
    this.#channel = channel;
  }

  /** Nothing of it leaves until the other side accepts. A failure shows as the call's trouble. */
  async offer({ name, content }: OutgoingFile): Promise<void> {
    const key = base64url(randomBytes(KEY_LENGTH));
    try {
      if (content.size > MESSAGE_LIMITS.filesBytes) throw new Failure('files_too_large');
      if (this.#channel.send({ type: 'file', key, name, size: content.size })) await this.#send(key, content);
    } catch (error) {
      this.stop(key);
      this.#call.dispatch({ type: 'trouble', trouble: failureOf(error) });
    }
  }

  accept({ key, size }: CallFile): void {
    this.#arriving = { key, cipher: importAesKey(fromBase64url(key)), chunks: [] };
    if (this.#say(key, 'accepted') && size === 0) this.#arrived(key, new Blob());
  }

  /** Declines, withdraws or stops it. It counts here even if the other side cannot be told now. */
  stop(key: string): void {
    if (this.#arriving?.key === key) this.#arriving = undefined;
    if (!this.#say(key, 'stopped'))
      this.#call.dispatch({
        type: 'message',
        from: 'here',
        message: { type: 'file-status', key, status: 'stopped' },
      });
  }

  /** Takes one chunk at a time. Those of a file that was stopped may still be on their way, and are dropped. */
  async receive(sealed: Bytes): Promise<void> {
    const [file, arriving] = [fileFrom(this.#call.state.inCall.files, 'there'), this.#arriving];
    if (file?.status !== 'accepted' || arriving?.key !== file.key) return;
    const { key, cipher, chunks } = arriving;
    if (sealed.length !== CHUNK_BYTES + TAG_LENGTH) throw new Failure('tampered');
    const opening = openChunk(await cipher, sealed, chunks.length);
    chunks.push(await opening.catch((cause) => Promise.reject(new Failure('tampered', { cause }))));
    const count = paddedCount(file.size, CHUNK_BYTES);
    if (chunks.length === count) this.#arrived(key, new Blob(chunks).slice(0, file.size));
    else this.#moved(key, chunks.length, count);
  }

  async #send(key: string, content: Blob): Promise<void> {
    const cipher = await importAesKey(fromBase64url(key));
    const count = paddedCount(content.size, CHUNK_BYTES);
    let due = 0;
    for (let index = 0; index < count; index++) {
      const sealed = await reading(sealChunk(cipher, content, index, CHUNK_BYTES));
      for (;;) {
        const file = fileFrom(this.#call.state.inCall.files, 'here');
        if (file?.key !== key) return;
        if (file.status === 'accepted' && monotonicMs() >= due && this.#channel.sendChunk(sealed)) break;
        await pause(CHUNK_MS);
      }
      due = Math.max(due, monotonicMs() - BURST_MS) + CHUNK_MS;
      this.#moved(key, index + 1, count);
    }
  }

  #arrived(key: string, content: Blob): void {
    this.#arriving = undefined;
    this.#call.dispatch({ type: 'file_moved', key, share: 1, content });
    this.#say(key, 'done');
  }

  /** The screen is drawn again only for each hundredth. */
  #moved(key: string, done: number, count: number): void {
    if (done % Math.ceil(count / 100) === 0)
      this.#call.dispatch({ type: 'file_moved', key, share: done / count });
  }

  #say(key: string, status: MessageOf<'file-status'>['status']): boolean {
    return this.#channel.send({ type: 'file-status', key, status });
  }
}
