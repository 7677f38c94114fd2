import { createHash } from 'node:crypto';
import { solveChallenge } from 'altcha-lib';
import { deriveKey } from 'altcha-lib/algorithms/pbkdf2';
import type { DeviceCredentials } from '../../shared/api/home.ts';
import { LINK_ROUTES } from '../../shared/links/api.ts';
import {
  type Listing,
  type Offer,
  PUBLISHED_WEEKS,
  READER_ROUTES,
  SEALED_CHUNK_BYTES,
  SENDER_ROUTES,
  weekOf,
} from '../../shared/messages/api.ts';
import { type Domain, expect } from '../support/index.ts';

const KEY = 'a.b.c';

const headOf = (id: string) => id.repeat(100);
const chunkOf = (id: string, place: number) =>
  Buffer.alloc(
    SEALED_CHUNK_BYTES,
    createHash('sha256')
      .update(id + place)
      .digest(),
  );

/** A guest who sends message after message, one request at a time, and goes on after a crash where they were. */
export class Sender {
  readonly acknowledged: string[] = [];
  readonly #url: string;
  readonly #reader: string;
  readonly #places: number[];
  #alias = '';
  #steps: (() => Promise<Response>)[] = [];
  #checked = 0;

  /** The messages go to links of the user whose device this is. */
  constructor({ url }: Domain, { username, password }: DeviceCredentials, chunks = 2) {
    this.#places = [...Array(chunks).keys()];
    this.#url = url;
    this.#reader = `Basic ${btoa(`${username}:${password}`)}`;
  }

  async write(): Promise<Response> {
    if (this.#steps.length === 0) await this.#plan();
    const response = await (this.#steps[0] as () => Promise<Response>)();
    if (response.ok) this.#steps.shift();
    return response;
  }

  /** Every acknowledged message is listed. The new ones, or `all`, are read whole. */
  async expectNothingLost({ all = false } = {}): Promise<void> {
    const { entries } = (await (await this.#ask('GET', READER_ROUTES.inbox)).json()) as Listing;
    expect(entries.map(({ id }) => id)).toEqual(expect.arrayContaining(this.acknowledged));
    for (const id of this.acknowledged.slice(all ? 0 : this.#checked)) {
      expect(await (await this.#ask('POST', READER_ROUTES.heads, { ids: [id] })).json()).toEqual([
        { id, head: headOf(id) },
      ]);
      const chunks = await (await this.#ask('POST', READER_ROUTES.chunks, { id, first: 0 })).arrayBuffer();
      expect(
        Buffer.concat(this.#places.map((place) => chunkOf(id, place))).equals(Buffer.from(chunks)),
        'the chunks are whole',
      ).toBe(true);
    }
    this.#checked = this.acknowledged.length;
  }

  async #plan(): Promise<void> {
    // A new link now and then keeps the proof of work small.
    if (this.acknowledged.length % 40 === 0) await this.#newLink();
    const { challenge } = (await (
      await this.#ask('POST', SENDER_ROUTES.mailbox, { alias: this.#alias })
    ).json()) as Offer;
    const [id, solution] = [challenge.parameters.nonce, await solveChallenge({ challenge, deriveKey })];
    const chunk = (place: number) => () =>
      this.#ask('PUT', `${SENDER_ROUTES.chunks}/${place}`, chunkOf(id, place), `Bearer ${id}`);
    this.#steps = [
      () => this.#ask('POST', SENDER_ROUTES.begin, { chunks: this.#places.length, challenge, solution }),
      ...this.#places.map(chunk),
      async () => {
        const response = await this.#ask(
          'POST',
          SENDER_ROUTES.finish,
          { key: KEY, head: headOf(id) },
          `Bearer ${id}`,
        );
        if (response.ok) this.acknowledged.push(id);
        return response;
      },
    ];
  }

  async #newLink(): Promise<void> {
    const { alias } = (await (await this.#ask('POST', LINK_ROUTES.links, { card: 'card' })).json()) as {
      alias: string;
    };
    const [keys, week] = [Array(PUBLISHED_WEEKS).fill(KEY), weekOf(Date.now() / 1000)];
    await this.#ask('PUT', READER_ROUTES.mailbox, {
      mailbox: `link ${alias}`,
      revision: 0,
      week,
      keys,
      grants: [],
      kept: [],
    });
    this.#alias = alias;
  }

  #ask(method: string, path: string, content?: object, authorization = this.#reader): Promise<Response> {
    const body = Buffer.isBuffer(content) ? new Uint8Array(content) : JSON.stringify(content);
    return fetch(this.#url + path, {
      method,
      body,
      headers: { authorization, 'content-type': 'application/octet-stream' },
    });
  }
}
