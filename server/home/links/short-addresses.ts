import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import { BARE } from '../../../shared/links/api.ts';
import { HttpError } from '../../base/errors.ts';
import type { Database } from '../../storage/sql/schema.ts';
import type { Links } from './links.ts';
import { lockUser } from './shared-lines.ts';

interface Published {
  alias: string;
  pin: string;
}

/**
 * Links that are published under a name. The first user to ask gets a name, and keeps it. The operator's `publisher`
 * alone may use the bare domain, and may take any name over.
 */
export class ShortAddresses {
  readonly #db: Database;
  readonly #links: Links;
  readonly #publisher: string | undefined;

  constructor(db: Database, links: Links, publisher: string | undefined) {
    this.#db = db;
    this.#links = links;
    this.#publisher = publisher;
  }

  /** The link may be paused, or have expired. */
  async find(name: string): Promise<Published | undefined> {
    if (name === BARE && !this.#publisher) return undefined;
    const row = await this.#db
      .selectFrom('short_addresses')
      .selectAll()
      .where('name', '=', name)
      .executeTakeFirst();
    return row?.alias && row.pin ? { alias: row.alias, pin: row.pin } : undefined;
  }

  async publish(user: string, name: string, { alias, pin }: Published): Promise<void> {
    await this.#links.checkOwner(user, alias);
    const isPublisher = user === this.#publisher;
    if (name === BARE && !isPublisher) throw new HttpError('not_publisher');
    await this.#db.transaction().execute(async (db) => {
      await lockUser(db, user);
      const own = await db.selectFrom('short_addresses').select('name').where('user', '=', user).execute();
      const isNew = !own.some((row) => row.name === name);
      if (isNew && own.length >= LINK_LIMITS.shortNames) throw new HttpError('short_names_used');
      await unpublish(db, alias).execute();
      const published = await db
        .insertInto('short_addresses')
        .values({ name, user, alias, pin })
        .onConflict((conflict) => {
          const update = conflict.column('name').doUpdateSet({ user, alias, pin });
          // Not while it is in use: whoever published a line's link may since have been removed from the line.
          return isPublisher
            ? update
            : update.where('short_addresses.user', '=', user).where('short_addresses.alias', 'is', null);
        })
        .returning('name')
        .executeTakeFirst();
      if (!published) throw new HttpError('short_name_taken');
    });
  }

  /** The name then belongs to this user, so that a line's present owners can move it to another link. */
  async withdraw(user: string, alias: string): Promise<void> {
    await this.#links.checkOwner(user, alias);
    await unpublish(this.#db, alias).set({ user }).execute();
  }
}

const unpublish = (db: Database, alias: string) =>
  db.updateTable('short_addresses').set({ alias: null, pin: null }).where('alias', '=', alias);
