import { sql } from 'kysely';
import { MESSAGE_LIMITS } from '../../../shared/base/limits.ts';
import type { MessageSettings } from '../../../shared/links/api.ts';
import {
  type Beginning,
  CHUNK_BYTES,
  type Finish,
  KINDS,
  mailboxOf,
  type Offer,
  WEEK_SECONDS,
} from '../../../shared/messages/api.ts';
import { DAY_SECONDS, now } from '../../base/clock.ts';
import { HttpError } from '../../base/errors.ts';
import { flag } from '../../storage/sql/link-tables.ts';
import type { Database } from '../../storage/sql/schema.ts';
import type { DataFolder } from '../keys/data-folder.ts';
import { count } from '../links/figures.ts';
import { Links, type OpenLink } from '../links/links.ts';
import { presentKeyOf, tellReaders } from './mailboxes.ts';
import { ProofOfWork, workFor } from './proof-of-work.ts';
import { chunksInDomain, hasDiskFor, quotasOf, settingsFrom, usageOf } from './usage.ts';

const HOUR_SECONDS = 3600;
/** This many chunks weigh as much as one more message. */
const CHUNKS_PER_LOAD = (5 * 1024 * 1024) / CHUNK_BYTES;

/** Takes guests' messages: a beginning, the chunks, and then the head. Each step can be repeated safely. */
export class Deliveries {
  readonly #data: DataFolder;
  readonly #proof: ProofOfWork;

  constructor(data: DataFolder) {
    this.#data = data;
    this.#proof = new ProofOfWork(data.keys.masterSecret);
  }

  /** Gives nothing until an owner's browser has made the keys. */
  async settingsOf(link: OpenLink): Promise<MessageSettings | undefined> {
    const mailbox = this.#data.db.selectFrom('mailboxes').select('id').where('id', '=', mailboxOf(link));
    return (await mailbox.executeTakeFirst()) && settingsFrom(link.messageSettings);
  }

  async offer(link: OpenLink): Promise<Offer> {
    const present = await presentKeyOf(this.#data.db, link);
    if (!present) throw new HttpError('messages_off');
    const work = workFor(await loadOf(this.#data.db, link.alias));
    const { key, week } = present;
    return { key, week, card: link.card, challenge: await this.#proof.challenge(link.alias, work) };
  }

  /** `admit` may refuse the sender. It is not asked about a repetition. */
  async begin(beginning: Beginning, admit: (alias: string) => Promise<void>): Promise<void> {
    const { chunks, challenge } = beginning;
    const id = challenge.parameters.nonce;
    const proven = await this.#proof.verify(beginning);
    if (!proven) throw new HttpError('outdated');
    if (await this.linkOf(id)) return;
    await admit(proven.alias);
    await this.#data.db.transaction().execute(async (db) => {
      const { alias, messageSettings } = await requireOpen(db, proven.alias);
      const settings = settingsFrom(messageSettings);
      if (!KINDS.some((kind) => settings[kind] && (kind !== 'text' || chunks === 0)))
        throw new HttpError('messages_off');
      const load = await loadOf(db, alias);
      if (load >= MESSAGE_LIMITS.messagesInAnHour) throw new HttpError('too_many_requests');
      // Cheap challenges cannot be saved up. One step is forgiven, which may have come while the sender worked.
      if (2 * proven.work < workFor(load)) throw new HttpError('outdated');
      await this.#requireRoom(db, alias, chunks);
      const expires = now() + MESSAGE_LIMITS.unfinishedSeconds;
      await db
        .insertInto('messages')
        .values({ id, alias, is_note: flag(false), time: now(), expires, chunks, stored: 0 })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    });
  }

  /** The alias of a message that has been begun. */
  async linkOf(id: string): Promise<string | undefined> {
    return (await messageOf(this.#data.db, id))?.alias;
  }

  addChunk(id: string, place: number, content: Buffer): Promise<void> {
    return this.#data.db.transaction().execute(async (db) => {
      const message = await messageOf(db, id);
      if (message?.number !== null) throw new HttpError('message_unknown');
      if (place >= message.chunks) throw new HttpError('bad_request');
      const stored = db
        .selectFrom('message_chunks')
        .select('place')
        .where((where) => where.and({ message: id, place }));
      if (await stored.executeTakeFirst()) return;
      await this.#requireRoom(db, message.alias, 1, id);
      await db.insertInto('message_chunks').values({ message: id, place, content }).execute();
      await db
        .updateTable('messages')
        .set({ stored: message.stored + 1, expires: now() + MESSAGE_LIMITS.unfinishedSeconds })
        .where('id', '=', id)
        .execute();
    });
  }

  /** Gives the link, unless the message had been finished before. */
  finish(id: string, { head, key }: Finish): Promise<OpenLink | undefined> {
    return this.#data.db.transaction().execute(async (db) => {
      const message = await messageOf(db, id);
      if (!message || message.stored < message.chunks) throw new HttpError('message_unknown');
      if (message.number !== null) return undefined;
      const link = await requireOpen(db, message.alias);
      const present = await presentKeyOf(db, link);
      if (present?.key !== key) throw new HttpError('outdated');
      const { lastNumber } = await this.#requireRoom(db, link.alias, 0);
      // The key's week shows if the clock is far behind. The message would then expire as soon as that is set right.
      const expires =
        Math.max(now(), present.week * WEEK_SECONDS) +
        settingsFrom(link.messageSettings).keepDays * DAY_SECONDS;
      await db
        .updateTable('messages')
        .set({ head, week: present.week, number: lastNumber + 1, time: now(), expires })
        .where('id', '=', id)
        .execute();
      if (link.line) await count(db, link.line, { messages: 1 });
      await tellReaders(db, link);
      return link;
    });
  }

  /** Texts are counted and chunks are weighed, so large files cannot keep a text out. */
  async #requireRoom(db: Database, alias: string, chunks: number, except = '') {
    const usage = await usageOf(db, alias);
    if (usage.messages >= MESSAGE_LIMITS.messages || !(await hasDiskFor(this.#data, 0)))
      throw new HttpError('no_room');
    if (chunks === 0 || (await this.#hasRoomFor(db, alias, chunks))) return usage;
    // Readers can neither see nor delete an upload that is kept unfinished.
    await db
      .updateTable('messages')
      .set({ alias: null })
      .where('number', 'is', null)
      .where('time', '<', now() - MESSAGE_LIMITS.unfinishedSeconds)
      .where('id', '!=', except)
      .execute();
    if (!(await this.#hasRoomFor(db, alias, chunks))) throw new HttpError('no_room_for_files');
    return usage;
  }

  async #hasRoomFor(db: Database, alias: string, chunks: number): Promise<boolean> {
    const quotas = quotasOf(this.#data.config);
    return (
      (await usageOf(db, alias)).chunks + chunks <= quotas.link &&
      (await chunksInDomain(db)) + chunks <= quotas.domain &&
      (await hasDiskFor(this.#data, chunks))
    );
  }
}

async function requireOpen(db: Database, alias: string): Promise<OpenLink> {
  const link = await new Links(db).open(alias);
  if (!link) throw new HttpError('link_unknown');
  return link;
}

const messageOf = (db: Database, id: string) =>
  db
    .selectFrom('messages')
    .select(['alias', 'number', 'chunks', 'stored'])
    .where('id', '=', id)
    .where('alias', 'is not', null)
    .$narrowType<{ alias: string }>()
    .executeTakeFirst();

async function loadOf(db: Database, alias: string): Promise<number> {
  const { load } = await db
    .selectFrom('messages')
    .select(sql<number>`coalesce(sum(1 + stored / ${sql.lit(CHUNKS_PER_LOAD)}), 0)`.as('load'))
    .where((where) => where.and({ alias, is_note: flag(false) }))
    .where('time', '>', now() - HOUR_SECONDS)
    .executeTakeFirstOrThrow();
  return load;
}
