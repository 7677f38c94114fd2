import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import { BARE } from '../../../shared/links/api.ts';
import { HttpError } from '../../base/errors.ts';
import { flag } from '../../storage/sql/link-tables.ts';
import type { Database } from '../../storage/sql/schema.ts';
import type { Links } from './links.ts';
import { lockUser } from './membership.ts';

interface Published {
  alias: string;
  pin: string;
}

/**
 * Links that are published under a name. The first user or line to use a name keeps it. The operator's `publisher`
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
    const row = await this.#rowOf(name);
    return row?.alias && row.pin ? { alias: row.alias, pin: row.pin } : undefined;
  }

  /** It stays so when that link is revoked. Whoever types a printed address must not get a page that leaves traces. */
  async isBareForGuests(): Promise<boolean> {
    return (await this.#rowOf(BARE)) !== undefined;
  }

  async publish(user: string, name: string, { alias, pin }: Published): Promise<void> {
    const { line } = await this.#links.checkOwner(user, alias);
    const isPublisher = user === this.#publisher;
    if (name === BARE && !isPublisher) throw new HttpError('not_publisher');
    await this.#db.transaction().execute(async (db) => {
      await lockUser(db, user);
      await unpublish(db, alias);
      const row = { alias, pin, line, for_line: flag(line !== null) };
      const published = await db
        .insertInto('short_addresses')
        .values({ name, user, ...row })
        .onConflict((conflict) => {
          if (isPublisher) return conflict.column('name').doUpdateSet({ user, ...row });
          return conflict
            .column('name')
            .doUpdateSet(row)
            .where(({ and, or, eb }) =>
              or([
                and([
                  eb('short_addresses.for_line', '=', flag(false)),
                  eb('short_addresses.user', '=', user),
                ]),
                eb('short_addresses.line', '=', line ?? ''),
              ]),
            );
        })
        .returning('name')
        .executeTakeFirst();
      if (!published) throw new HttpError('short_name_taken');
      const own = await db.selectFrom('short_addresses').select('name').where('user', '=', user).execute();
      if (!isPublisher && own.length > LINK_LIMITS.shortNames) throw new HttpError('short_names_used');
    });
  }

  async withdraw(user: string, alias: string): Promise<void> {
    await this.#links.checkOwner(user, alias);
    await unpublish(this.#db, alias);
  }

  async #rowOf(name: string) {
    if (name === BARE && !this.#publisher) return undefined;
    const row = await this.#db
      .selectFrom('short_addresses')
      .selectAll()
      .where('name', '=', name)
      .executeTakeFirst();
    return name !== BARE || row?.user === this.#publisher ? row : undefined;
  }
}

/** A name stays reserved, while the bare domain goes back to the phone. */
async function unpublish(db: Database, alias: string): Promise<void> {
  await db.deleteFrom('short_addresses').where('alias', '=', alias).where('name', '=', BARE).execute();
  await db
    .updateTable('short_addresses')
    .set({ alias: null, pin: null })
    .where('alias', '=', alias)
    .execute();
}
