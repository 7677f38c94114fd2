import {
  type Grant,
  type KeyDate,
  mailboxOf,
  PUBLISHED_WEEKS,
  type Renewal,
  type StoredMailbox,
  type StoredReader,
  weekOf,
} from '../../../shared/messages/api.ts';
import { now } from '../../base/clock.ts';
import { HttpError } from '../../base/errors.ts';
import { JOINED } from '../../storage/sql/link-tables.ts';
import { tell } from '../../storage/sql/news.ts';
import type { Database } from '../../storage/sql/schema.ts';
import { linesOf } from '../links/membership.ts';

/** A line, or else a personal link. */
export interface Holder {
  alias?: string;
  line?: string | null;
}

function holderOf(mailbox: string): Holder {
  const [kind, id = ''] = mailbox.split(' ');
  return kind === 'line' ? { line: id } : { alias: id };
}

/** The users who may read a mailbox's messages, as a subquery. */
export const readersOf = (db: Database, { alias = '', line }: Holder) =>
  line
    ? db.selectFrom('line_members').select('user').where('line', '=', line).where('standing', 'in', JOINED)
    : db.selectFrom('links').select('user').where('alias', '=', alias).$narrowType<{ user: string }>();

export const tellReaders = (db: Database, holder: Holder): Promise<void> => tell(db, readersOf(db, holder));

/** The last key stays in use after its week, so a link takes messages however long its owners are away. */
const weekInUse = (renewed: number) =>
  Math.min(Math.max(weekOf(now()), renewed), renewed + PUBLISHED_WEEKS - 1);

/**
 * Only this week's, since the others would show when an owner was last online. Whatever is stored must be sealed to
 * it, since a renewal may have erased any other.
 */
export async function presentKeyOf(
  db: Database,
  holder: Holder,
): Promise<(KeyDate & { key: string }) | undefined> {
  const row = await db
    .selectFrom('mailboxes')
    .selectAll()
    .where('id', '=', mailboxOf(holder))
    .executeTakeFirst();
  if (!row) return undefined;
  const week = weekInUse(row.week);
  return { revision: row.revision, week, key: JSON.parse(row.keys)[week - row.week] };
}

/** A key keeps its first signature. Safari makes a different one each time, which would show a guest the renewal. */
function keepingSignatures(keys: string[], before: string[]): string[] {
  const payloadOf = (signed: string) => signed.split('.')[1];
  const known = new Map(before.map((signed) => [payloadOf(signed), signed]));
  return keys.map((signed) => known.get(payloadOf(signed)) ?? signed);
}

/** The public keys to which messages are sealed, and each reader's grant of the private ones. */
export class Mailboxes {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Those of the user's links and lines, whether or not they have keys yet. */
  async of(user: string): Promise<StoredMailbox[]> {
    const db = this.#db;
    const holders: Holder[] = [
      ...(await db.selectFrom('links').select('alias').where('user', '=', user).execute()),
      ...(await linesOf(db, user, 'member').execute()),
    ];
    const mailboxes: StoredMailbox[] = [];
    for (const holder of holders) {
      const id = mailboxOf(holder);
      const row = await db
        .selectFrom('mailboxes')
        .select(['revision', 'week'])
        .where('id', '=', id)
        .executeTakeFirst();
      const readers = await this.#readers(holder)
        .select(({ eb }) => [
          'readers.user',
          eb.case().when('readers.user', '=', user).then(eb.ref('grant')).end().as('own'),
        ])
        .execute();
      mailboxes.push({
        id,
        revision: row?.revision ?? 0,
        week: weekInUse(row?.week ?? 0),
        grant: readers.find((reader) => reader.user === user)?.own ?? null,
        weeks: await weeksIn(db, holder),
        isHeld: readers.some(({ granted }) => granted && granted !== user),
        isAwaited: readers.some(({ granted }) => !granted),
      });
    }
    return mailboxes;
  }

  async hasReaderKey(user: string): Promise<boolean> {
    return Boolean(
      await this.#db.selectFrom('readers').select('user').where('user', '=', user).executeTakeFirst(),
    );
  }

  async setReaderKey(user: string, key: string): Promise<void> {
    const db = this.#db;
    await db
      .insertInto('readers')
      .columns(['user', 'key'])
      .expression(
        db
          .selectFrom('vaults')
          .select(({ val }) => ['user', val(key).as('key')])
          .where('user', '=', user),
      )
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    for (const line of await linesOf(db, user, 'member').execute()) await tellReaders(db, line);
  }

  /** It leaves out whoever is only invited, or it would show which users exist. */
  async readers(user: string, mailbox: string): Promise<StoredReader[]> {
    const holder = await requireRole(this.#db, user, mailbox, 'member');
    const readers = await this.#readers(holder).select(['readers.user', 'key']).execute();
    return readers.map(({ granted, ...reader }) => ({ ...reader, hasGrant: granted !== null }));
  }

  /** Replaces the keys and every grant. */
  renew(user: string, { mailbox: id, revision, week, keys, grants, kept }: Renewal): Promise<void> {
    return this.#db.transaction().execute(async (db) => {
      const holder = await requireRole(db, user, id, 'owner');
      const before = await db
        .selectFrom('mailboxes')
        .select(['revision', 'keys'])
        .where('id', '=', id)
        .executeTakeFirst();
      const losesSome = (await weeksIn(db, holder)).some((stored) => !kept.includes(stored));
      if (revision !== (before?.revision ?? 0) || week !== weekOf(now()) || losesSome)
        throw new HttpError('outdated');
      const published = keepingSignatures(keys, JSON.parse(before?.keys ?? '[]'));
      await db.deleteFrom('mailboxes').where('id', '=', id).execute();
      await db
        .insertInto('mailboxes')
        .values({ id, ...holder, revision: revision + 1, week, keys: JSON.stringify(published) })
        .execute();
      await addGrants(db, holder, grants);
    });
  }

  /** Any reader can hand the secrets to a member who has joined since they were renewed. */
  grant(user: string, mailbox: string, revision: number, grants: Grant[]): Promise<void> {
    return this.#db.transaction().execute(async (db) => {
      const holder = await requireRole(db, user, mailbox, 'member');
      const row = await db
        .selectFrom('mailboxes')
        .select('revision')
        .where('id', '=', mailbox)
        .executeTakeFirst();
      if (row?.revision !== revision) throw new HttpError('outdated');
      await addGrants(db, holder, grants);
    });
  }

  async refuse(user: string, mailbox: string): Promise<void> {
    const holder = await requireRole(this.#db, user, mailbox, 'member');
    await this.#db
      .deleteFrom('mailbox_grants')
      .where((where) => where.and({ mailbox, user }))
      .execute();
    await tellReaders(this.#db, holder);
  }

  #readers(holder: Holder) {
    return this.#db
      .selectFrom('readers')
      .leftJoin('mailbox_grants', (join) =>
        join.onRef('mailbox_grants.user', '=', 'readers.user').on('mailbox', '=', mailboxOf(holder)),
      )
      .select('mailbox_grants.user as granted')
      .where('readers.user', 'in', readersOf(this.#db, holder));
  }
}

/** It goes by what is deleted, and not by the clock, which may be ahead. */
async function weeksIn(db: Database, { alias = '', line }: Holder): Promise<number[]> {
  const stored = await db
    .selectFrom('messages')
    .innerJoin('links', 'links.alias', 'messages.alias')
    .select('week')
    .distinct()
    .where(line ? 'links.line' : 'links.alias', '=', line ?? alias)
    .execute();
  return stored.flatMap(({ week }) => week ?? []);
}

/** To everyone else, a mailbox looks like none. */
async function requireRole(
  db: Database,
  user: string,
  mailbox: string,
  role: 'member' | 'owner',
): Promise<Holder> {
  const holder = holderOf(mailbox);
  const held = holder.line
    ? linesOf(db, user, role).where('line', '=', holder.line)
    : db
        .selectFrom('links')
        .select('line')
        .where((where) => where.and({ alias: holder.alias, user }));
  if (!(await held.executeTakeFirst())) throw new HttpError('link_unknown');
  return holder;
}

async function addGrants(db: Database, holder: Holder, grants: Grant[]): Promise<void> {
  const readers = new Set((await readersOf(db, holder).execute()).map(({ user }) => user));
  const rows = grants
    .filter(({ user }) => readers.has(user))
    .map((one) => ({ ...one, mailbox: mailboxOf(holder) }));
  if (rows.length > 0) {
    await db
      .insertInto('mailbox_grants')
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
  await tellReaders(db, holder);
}
