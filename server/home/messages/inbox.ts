import { MESSAGE_LIMITS } from '../../../shared/base/limits.ts';
import type { MessageSettings } from '../../../shared/links/api.ts';
import {
  CHUNK_BYTES,
  CHUNKS_PER_READ,
  type Entry,
  type LinkUsage,
  type Listing,
  MAX_CHUNKS,
  mailboxOf,
  type NewNote,
  weekOf,
} from '../../../shared/messages/api.ts';
import { DAY_SECONDS, now } from '../../base/clock.ts';
import { HttpError } from '../../base/errors.ts';
import { flag } from '../../storage/sql/link-tables.ts';
import type { Database } from '../../storage/sql/schema.ts';
import type { DataFolder } from '../keys/data-folder.ts';
import { heldBy } from '../links/links.ts';
import { isInvited } from '../links/membership.ts';
import { freeSlot } from './board.ts';
import { type Mailboxes, presentKeyOf, tellReaders } from './mailboxes.ts';
import { chunksInDomain, hasDiskFor, quotasOf, settingsFrom, usageOf } from './usage.ts';

const NEARLY_FULL = 0.8;

/** Expired and paused ones too. */
const linksOf = (db: Database, user: string, role: 'member' | 'owner' = 'member') =>
  db.selectFrom('links').where(heldBy(db, user, role));

const entriesOf = (db: Database, user: string) =>
  db
    .selectFrom('messages')
    .where('alias', 'in', linksOf(db, user).select('alias'))
    .where('number', 'is not', null)
    .where('expires', '>', now());

/** The messages and notes of the links that a user has a part in. */
export class Inbox {
  readonly #data: DataFolder;
  readonly #mailboxes: Mailboxes;

  constructor(data: DataFolder, mailboxes: Mailboxes) {
    this.#data = data;
    this.#mailboxes = mailboxes;
  }

  async list(user: string): Promise<Listing> {
    const entries = await entriesOf(this.#data.db, user)
      .select(['id', 'alias', 'number', 'week', 'time', 'expires', 'is_note'])
      .orderBy('number')
      .execute();
    return {
      week: weekOf(now()),
      hasReaderKey: await this.#mailboxes.hasReaderKey(user),
      isInvited: await isInvited(this.#data.db, user),
      mailboxes: await this.#mailboxes.of(user),
      links: await this.#usage(user),
      entries: entries.map(({ is_note, ...entry }) => ({ ...entry, isNote: is_note === 1 }) as Entry),
    };
  }

  heads(user: string, ids: string[]) {
    return entriesOf(this.#data.db, user).select(['id', 'head']).where('id', 'in', ids).execute();
  }

  async chunks(user: string, id: string, first: number): Promise<Buffer> {
    const { db } = this.#data;
    const rows = await db
      .selectFrom('message_chunks')
      .select('content')
      .where('message', 'in', entriesOf(db, user).select('id').where('id', '=', id))
      .where('place', '>=', first)
      .orderBy('place')
      .limit(CHUNKS_PER_READ)
      .execute();
    if (rows.length === 0) throw new HttpError('message_unknown');
    return Buffer.concat(rows.map(({ content }) => content));
  }

  /** A repetition changes nothing. */
  addNote(user: string, { id, alias, head, reply, revision, week }: NewNote): Promise<void> {
    return this.#data.db.transaction().execute(async (db) => {
      const link = await requireLink(db, user, alias, 'member');
      if (await entriesOf(db, user).select('id').where('id', '=', id).executeTakeFirst()) return;
      const present = await presentKeyOf(db, link);
      if (present?.revision !== revision || present.week !== week) throw new HttpError('outdated');
      const { notes, lastNumber } = await usageOf(db, alias);
      if (notes >= MESSAGE_LIMITS.notes) throw new HttpError('limit_reached');
      if (!(await hasDiskFor(this.#data, 0))) throw new HttpError('no_room');
      const keptUntil = now() + settingsFrom(link.message_settings).keepDays * DAY_SECONDS;
      // A mark must outlast the message that it is about, which may be from when the link kept them for longer.
      const { last } = await db
        .selectFrom('messages')
        .select(({ fn }) => fn.max('expires').as('last'))
        .where((where) => where.and({ alias, is_note: flag(false) }))
        .executeTakeFirstOrThrow();
      const particulars = reply
        ? { expires: keptUntil, slot: await freeSlot(db, alias), reply: Buffer.from(reply, 'base64url') }
        : { expires: Math.max(keptUntil, last) };
      const row = {
        id,
        alias,
        head,
        week,
        number: lastNumber + 1,
        time: now(),
        chunks: 0,
        stored: 0,
      };
      await db
        .insertInto('messages')
        .values({ ...row, is_note: flag(true), ...particulars })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      await tellReaders(db, link);
    });
  }

  /** The heads go at once, and with them the keys of the chunks. */
  erase(user: string, ids: string[]): Promise<void> {
    return this.#data.db.transaction().execute(async (db) => {
      const own = entriesOf(db, user).where('id', 'in', ids);
      const links = await db
        .selectFrom('links')
        .select(['alias', 'line'])
        .where('alias', 'in', own.select('alias'))
        .execute();
      await db
        .updateTable('messages')
        .set({ alias: null, head: null, reply: null })
        .where('id', 'in', own.select('id'))
        .execute();
      for (const link of links) await tellReaders(db, link);
    });
  }

  /** Messages that have arrived keep the time that their sender was told. */
  setSettings(user: string, alias: string, change: Partial<MessageSettings>): Promise<void> {
    return this.#data.db.transaction().execute(async (db) => {
      const link = await requireLink(db, user, alias, 'owner');
      const settings = { ...settingsFrom(link.message_settings), ...change };
      await db
        .updateTable('links')
        .set({ message_settings: JSON.stringify(settings) })
        .where('alias', '=', alias)
        .execute();
      await tellReaders(db, link);
    });
  }

  /** Whom to push to: a link's user, or a line's members on duty, or else its owners. */
  async toAlert({ user, line }: { user: string | null; line: string | null }): Promise<string[]> {
    if (user) return [user];
    const members = await this.#data.db
      .selectFrom('line_members')
      .select(['user', 'standing', 'owner'])
      .where('line', '=', line)
      .execute();
    const onDuty = members.filter(({ standing }) => standing === 'on_duty');
    const owners = members.filter(({ standing, owner }) => standing === 'off_duty' && owner);
    return (onDuty.length > 0 ? onDuty : owners).map((member) => member.user);
  }

  async #usage(user: string): Promise<LinkUsage[]> {
    const { db, config } = this.#data;
    const links = await linksOf(db, user).select(['alias', 'line', 'message_settings']).execute();
    const quotas = quotasOf(config);
    const ofDomain = links.length > 0 ? (await chunksInDomain(db)) / quotas.domain : 0;
    const isDiskShort = !(await hasDiskFor(this.#data, MAX_CHUNKS));
    const usages: LinkUsage[] = [];
    for (const link of links) {
      const usage = await usageOf(db, link.alias);
      const counts = (['messages', 'notes', 'replies'] as const).map(
        (kind) => usage[kind] / MESSAGE_LIMITS[kind],
      );
      usages.push({
        alias: link.alias,
        mailbox: mailboxOf(link),
        settings: settingsFrom(link.message_settings),
        bytes: usage.chunks * CHUNK_BYTES,
        quotaBytes: quotas.link * CHUNK_BYTES,
        isNearlyFull: isDiskShort || Math.max(ofDomain, usage.chunks / quotas.link, ...counts) >= NEARLY_FULL,
      });
    }
    return usages;
  }
}

async function requireLink(db: Database, user: string, alias: string, role: 'member' | 'owner') {
  const links = linksOf(db, user, role).select(['alias', 'line', 'message_settings']);
  const link = await links.where('alias', '=', alias).executeTakeFirst();
  if (!link) throw new HttpError('link_unknown');
  return link;
}
