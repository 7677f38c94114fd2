import { randomBytes } from 'node:crypto';
import type { ExpressionBuilder, Selectable } from 'kysely';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import type { NewLink, StoredLink } from '../../../shared/links/api.ts';
import { ALIAS_LENGTH } from '../../../shared/links/link.ts';
import { now } from '../../base/clock.ts';
import { HttpError } from '../../base/errors.ts';
import { type Flag, flag } from '../../storage/sql/link-tables.ts';
import { tell } from '../../storage/sql/news.ts';
import type { Database, Tables } from '../../storage/sql/schema.ts';
import { linesOf, lockLine, lockUser, tellLine } from './membership.ts';

/** A link whose page guests may open now. It rings its user, or else its line. */
export interface OpenLink {
  alias: string;
  user: string | null;
  line: string | null;
  card: string;
  /** As it is stored. */
  messageSettings: string | null;
  /** A line's link keeps its page and its messages while it is paused. */
  paused: Flag;
  pausedUntil: number | null;
}

type Where = ExpressionBuilder<Tables, 'links'>;

export const unexpired = (where: Where) =>
  where.or([where('expires', 'is', null), where('expires', '>', now())]);

/** A link outlasts its expiry for as long as it has messages, so that they can still be read. */
export const expired = (db: Database, date = now()) =>
  db
    .deleteFrom('links')
    .where('expires', '<=', date)
    .where(({ not, exists, selectFrom }) =>
      not(exists(selectFrom('messages').select('id').whereRef('messages.alias', '=', 'links.alias'))),
    );

export const heldBy = (db: Database, user: string, role: 'member' | 'owner') => (where: Where) =>
  where.or([where('user', '=', user), where('line', 'in', linesOf(db, user, role))]);

const tellHolders = (db: Database, { user, line }: Pick<OpenLink, 'user' | 'line'>) =>
  line ? tellLine(db, line) : tell(db, [user as string]);

const storedOf = ({
  alias,
  line,
  expires,
  paused,
  paused_until,
}: Pick<
  Selectable<Tables['links']>,
  'alias' | 'line' | 'expires' | 'paused' | 'paused_until'
>): StoredLink => ({
  alias,
  line,
  expires: expires === null ? null : Number(expires),
  paused: paused === 1,
  ...(paused_until !== null && { pausedUntil: Number(paused_until) }),
});

/** Aliases, and whom each rings. The home draws them, so that nobody can claim one that was revoked. */
export class Links {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /**
   * Gives nothing for an alias that is unknown, revoked, expired, or a user's own and paused. One query covers them all,
   * so they look alike. Disabling a user closes no link: their own looks like one that nobody answers, and a line rings the others.
   */
  async open(alias: string): Promise<OpenLink | undefined> {
    return this.#db
      .selectFrom('links')
      .leftJoin('lines', 'lines.id', 'links.line')
      .select(({ fn }) => [
        'alias',
        'user',
        'line',
        'message_settings as messageSettings',
        'paused',
        'paused_until as pausedUntil',
        fn.coalesce('links.card', 'lines.card').$notNull().as('card'),
      ])
      .where('alias', '=', alias)
      .where((where) => where('paused', '=', flag(false)).or('line', 'is not', null))
      .where(unexpired)
      .executeTakeFirst();
  }

  async of(user: string): Promise<StoredLink[]> {
    const links = await this.#db
      .selectFrom('links')
      .select(['alias', 'line', 'expires', 'paused', 'paused_until', 'card'])
      .select((from) =>
        from
          .selectFrom('short_addresses')
          .select('name')
          .whereRef('short_addresses.alias', '=', 'links.alias')
          .as('short'),
      )
      .where(heldBy(this.#db, user, 'member'))
      .where(unexpired)
      .execute();
    return links.map(({ short, card, ...link }) => ({
      ...storedOf(link),
      ...(card !== null && { card }),
      ...(short !== null && { short }),
    }));
  }

  add(user: string, link: NewLink): Promise<StoredLink> {
    return this.#db.transaction().execute(async (db) => {
      const holder = 'line' in link ? { line: link.line } : { user };
      await ('line' in link ? lockLine(db, link.line, user) : lockUser(db, user));
      const others = await db
        .selectFrom('links')
        .select('alias')
        .where((where) => where.and(holder))
        .execute();
      // An expired link goes only to make room, since it may look expired because the clock is ahead.
      if (others.length >= LINK_LIMITS.links) {
        const { numDeletedRows } = await expired(db)
          .where((where) => where.and(holder))
          .executeTakeFirstOrThrow();
        if (!numDeletedRows) throw new HttpError('limit_reached');
      }
      const row = {
        ...holder,
        alias: randomBytes(ALIAS_LENGTH).toString('hex'),
        card: 'card' in link ? link.card : null,
        expires: link.seconds ? now() + link.seconds : null,
        paused: flag(false),
      };
      return storedOf(await db.insertInto('links').values(row).returningAll().executeTakeFirstOrThrow());
    });
  }

  /** Without `seconds`, a pause lasts until someone ends it. */
  async pause(user: string, alias: string, paused: boolean, seconds?: number): Promise<void> {
    const link = await this.#db
      .updateTable('links')
      .set({ paused: flag(paused), paused_until: paused && seconds ? now() + seconds : null })
      .where('alias', '=', alias)
      .where(heldBy(this.#db, user, 'member'))
      .returning(['user', 'line'])
      .executeTakeFirst();
    if (!link) throw new HttpError('link_unknown');
    await tellHolders(this.#db, link);
  }

  async endExpiredPauses(): Promise<void> {
    const db = this.#db;
    const due = await db
      .selectFrom('links')
      .select(['alias', 'user', 'line'])
      .where('paused_until', '<=', now())
      .execute();
    for (const link of due) {
      await db
        .updateTable('links')
        .set({ paused: flag(false), paused_until: null })
        .where('alias', '=', link.alias)
        .where('paused_until', '<=', now())
        .execute();
      await tellHolders(db, link);
    }
  }

  async setCard(user: string, alias: string, card: string): Promise<void> {
    const own = this.#db.updateTable('links').where((where) => where.and({ alias, user }));
    if (!(await own.set({ card }).executeTakeFirstOrThrow()).numUpdatedRows)
      throw new HttpError('link_unknown');
  }

  async revoke(user: string, alias: string): Promise<void> {
    const { numDeletedRows } = await this.#db
      .deleteFrom('links')
      .where('alias', '=', alias)
      .where(heldBy(this.#db, user, 'owner'))
      .executeTakeFirstOrThrow();
    if (!numDeletedRows) throw new HttpError('link_unknown');
  }

  /** Throws unless the user made the link, or owns its line. It gives that line. */
  async checkOwner(user: string, alias: string): Promise<{ line: string | null }> {
    const links = this.#db.selectFrom('links').select('line').where('alias', '=', alias);
    const link = await links.where(heldBy(this.#db, user, 'owner')).executeTakeFirst();
    if (!link) throw new HttpError('link_unknown');
    return link;
  }

  async pageOf(alias: string): Promise<string | undefined> {
    const link = await this.#db
      .selectFrom('links')
      .select('page')
      .where('alias', '=', alias)
      .executeTakeFirst();
    return link?.page ?? undefined;
  }

  async setPage(user: string, alias: string, page: string): Promise<void> {
    await this.checkOwner(user, alias);
    await this.#db.updateTable('links').set({ page }).where('alias', '=', alias).execute();
  }
}
