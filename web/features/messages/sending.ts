/** A guest's side of messages. Nothing here is stored in the browser. */
import { solveChallenge } from 'altcha-lib';
import { deriveKey } from 'altcha-lib/algorithms/web/pbkdf2';
import { base64url, randomBytes } from '../../../shared/base/bytes.ts';
import { importAesKey } from '../../../shared/base/cipher.ts';
import { KEY_LENGTH } from '../../../shared/base/layout.ts';
import { sealChunk } from '../../../shared/files/chunks.ts';
import type { Link } from '../../../shared/links/link.ts';
import {
  CHUNK_BYTES,
  chunksFor,
  type Finish,
  type Offer,
  SENDER_ROUTES,
} from '../../../shared/messages/api.ts';
import { type Reply, repliesOn } from '../../../shared/messages/board.ts';
import { guestKeysOf } from '../../../shared/messages/guest-keys.ts';
import { type Attachment, type Head, sealHead } from '../../../shared/messages/head.ts';
import { openWeeklyKey } from '../../../shared/messages/weekly-key.ts';
import { monotonicMs } from '../../base/clock.ts';
import { Failure, type FailureCode, failureOf } from '../../base/failure.ts';
import { reading } from '../../base/files.ts';
import { request, requestBytes } from '../../base/request.ts';
import { backoff, pause, untilThrough } from '../../base/waiting.ts';
import { openLatestCard } from '../links/seen-cards.ts';

/** Chunks go side by side while they go quickly. On a slow line they would keep each other from arriving in time. */
const MOST_AT_ONCE = 4;
const QUICK_MS = 4000;
/** Of a step that the home calls outdated. */
const MAX_TRIES = 6;

export interface Draft {
  text: string;
  attachments: (Omit<Attachment, 'size'> & { content: Blob })[];
}

export interface Progress {
  /** From 0 to 1. */
  share: number;
  /** The home does not answer, or asks for patience. */
  isWaiting: boolean;
}

/** Asks the same of the home, whoever the guest is. */
export async function fetchReplies({ alias }: Link, words: string[]): Promise<Reply[]> {
  const board = await requestBytes('POST', SENDER_ROUTES.board, { json: { alias }, isLarge: true });
  return repliesOn(board, await guestKeysOf(words, alias));
}

/** One message on its way. It outlasts any loss of the connection, and goes on where it was. */
export class Sending {
  readonly #link: Link;
  readonly #stopped: AbortSignal;
  readonly #onProgress: (progress: Progress) => void;
  #share = 0;

  constructor(link: Link, stopped: AbortSignal, onProgress: (progress: Progress) => void) {
    this.#link = link;
    this.#stopped = stopped;
    this.#onProgress = onProgress;
  }

  /** Resolves once the home has the message on its disk. If the home has forgotten its beginning, it begins again. */
  send({ text, attachments }: Draft, words: string[]): Promise<void> {
    const content = new Blob(attachments.map((one) => one.content));
    const listed = attachments.map(({ name, voice, content: { size } }) => ({ name, voice, size }));
    return this.#againAfter('message_unknown', async () => {
      const [chunks, secret] = [chunksFor(content.size), randomBytes(KEY_LENGTH)];
      const id = await this.#againAfter('outdated', () => this.#begin(chunks));
      await this.#upload(id, await importAesKey(secret), content, chunks);
      const head = { text, attachments: listed, chunkKey: base64url(secret) };
      await this.#againAfter('outdated', () => this.#finish(id, head, words));
    });
  }

  async #begin(chunks: number): Promise<string> {
    const { challenge } = await this.#offer();
    const controller = { signal: this.#stopped } as AbortController;
    const solved = await solveChallenge({ challenge, deriveKey, controller, timeout: 0 });
    this.#stopped.throwIfAborted();
    // The library also reports how long this device took, which the home must not learn.
    const solution = { counter: solved?.counter, derivedKey: solved?.derivedKey };
    await this.#ask(() => request('POST', SENDER_ROUTES.begin, { json: { chunks, challenge, solution } }));
    return challenge.parameters.nonce;
  }

  async #upload(bearer: string, key: CryptoKey, content: Blob, chunks: number): Promise<void> {
    for (let first = 0, width = 1; first < chunks; ) {
      const began = monotonicMs();
      const places = Array.from({ length: Math.min(width, chunks - first) }, (_, i) => first + i);
      // Each is sealed once. Sealed again, a file that has changed would use a nonce twice.
      const sealed = await reading(
        Promise.all(places.map((place) => sealChunk(key, content, place, CHUNK_BYTES))),
      );
      const puts = places.map(
        (place, i) => () => request('PUT', `${SENDER_ROUTES.chunks}/${place}`, { bearer, bytes: sealed[i] }),
      );
      const results = await Promise.allSettled(puts.map((put) => put()));
      for (const put of puts.filter((_, i) => results[i]?.status === 'rejected')) await this.#ask(put);
      this.#stopped.throwIfAborted();
      first += places.length;
      width = monotonicMs() - began < QUICK_MS ? Math.min(MOST_AT_ONCE, width + 1) : 1;
      this.#share = first / chunks;
      this.#report(false);
    }
  }

  /** The key is fetched last, so that a member who is removed during a long upload cannot open it. */
  async #finish(id: string, contents: Omit<Head, 'sender'>, words: string[]): Promise<void> {
    const { alias } = this.#link;
    const { key, publicKey } = await this.#offer();
    const head = await sealHead(contents, await guestKeysOf(words, alias), publicKey, { alias, id });
    const json: Finish = { key, head };
    await this.#ask(() => request('POST', SENDER_ROUTES.finish, { bearer: id, json }));
  }

  /** Its `publicKey` is the one that the pin vouches for. */
  async #offer(): Promise<Offer & { publicKey: string }> {
    const { alias, pin } = this.#link;
    const offer = await this.#ask(() => request<Offer>('POST', SENDER_ROUTES.mailbox, { json: { alias } }));
    const publicKey = await openLatestCard(offer.card, this.#link)
      .then((card) => openWeeklyKey(offer.key, offer.week, pin, card))
      .catch((cause) => Promise.reject(new Failure('link_unknown', { cause })));
    // A member has been removed, and the owner's browser is making new keys.
    if (!publicKey) throw new Failure('outdated');
    return { ...offer, publicKey };
  }

  async #ask<T>(ask: () => Promise<T>): Promise<T> {
    const answer = await untilThrough(ask, this.#stopped, () => this.#report(true));
    this.#report(false);
    return answer;
  }

  async #againAfter<T>(code: FailureCode, step: () => Promise<T>): Promise<T> {
    for (let tries = 0; ; tries++) {
      this.#stopped.throwIfAborted();
      try {
        return await step();
      } catch (error) {
        if (failureOf(error).code !== code || tries + 1 === MAX_TRIES) throw error;
        await pause(backoff(tries), this.#stopped);
      }
    }
  }

  #report(isWaiting: boolean): void {
    if (!this.#stopped.aborted) this.#onProgress({ share: this.#share, isWaiting });
  }
}
