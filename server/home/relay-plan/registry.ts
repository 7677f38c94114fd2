import { randomBytes } from 'node:crypto';
import { RELAY_LIMITS } from '../../../shared/base/limits.ts';
import { now } from '../../base/clock.ts';
import type { Config } from '../../base/config/config.ts';
import { EMBEDDED, RELAY_NAME } from '../../base/config/values.ts';
import { OperatorError } from '../../base/errors.ts';
import { sha256 } from '../../base/hashes.ts';
import { FetchError } from '../../base/network/fetch-json.ts';
import type { Database } from '../../storage/sql/schema.ts';
import type { Join, Link, Offer, Plan, Site, Terms } from './model.ts';
import { areAlike, idOf } from './model.ts';
import { relaysIn } from './topology.ts';

/** How far the clocks of two nodes may differ when one invites a relay and the other lets it join. */
const SKEW_SECONDS = 300;
/** A report that says nothing new is stored this often. */
const SEEN_SECONDS = 30;
/** The relay inside a node stores each of its reports, which come every two seconds, and is offered for this long after. */
const SILENT_SECONDS = 6;

/** A relay that the operator has added. Until it joins, it has no key. */
export interface Entry extends Site {
  name: string;
  publicKey: string | null;
  reaches: string[];
  seen: number | null;
  silent: boolean;
}

/** A domain's relays, links and shares. Commands change them while the server runs. */
export class RelayRegistry {
  readonly #db: Database;
  readonly #settings: Config['relay'];
  readonly #node: string | undefined;

  /** `node` is this node's name, in a cluster. */
  constructor(db: Database, settings: Config['relay'], node?: string) {
    this.#db = db;
    this.#settings = settings;
    this.#node = node;
  }

  /** The name of the relay inside this server. */
  get embedded(): string {
    return this.#node ?? EMBEDDED;
  }

  async entries(): Promise<Entry[]> {
    const rows = await this.#db.selectFrom('relays').selectAll().orderBy('name').execute();
    return rows.map(({ name, site, public_key: publicKey, password_hash: password, reaches, seen }) => ({
      ...JSON.parse(site),
      name,
      publicKey,
      reaches: JSON.parse(reaches),
      seen,
      silent: this.#node !== undefined && password === null && !isRecent(seen),
    }));
  }

  async plan(): Promise<Plan> {
    const links = await this.#db.selectFrom('relay_links').selectAll().orderBy('a').orderBy('b').execute();
    const shares = await this.#db.selectFrom('relay_shares').selectAll().orderBy('domain').execute();
    return {
      members: (await this.entries()).flatMap(({ publicKey, ...entry }) =>
        publicKey ? { ...entry, publicKey, id: idOf(publicKey) } : [],
      ),
      links: links.map(({ a, b, cost }) => ({ between: [a, b], cost })),
      shares: shares.map(({ domain, ours, theirs }) => ({
        domain,
        ours: JSON.parse(ours),
        theirs: theirs ? JSON.parse(theirs) : undefined,
      })),
      longestPath: this.#settings.longest_path,
    };
  }

  /** Gives the secret of a one-time invitation. Without `neighbours`, the relay is linked to every exit. */
  invite(name: string, site: Site, neighbours?: { name: string; cost: number }[]): Promise<string> {
    return this.#atomically(async (registry, db) => {
      if (!RELAY_NAME.test(name) || name === this.embedded) {
        throw new OperatorError(
          `Name the relay with 1 to 32 of a-z, 0-9 and "-", but not "${this.embedded}".`,
        );
      }
      await db.deleteFrom('relays').where('name', '=', name).where('public_key', 'is', null).execute();
      const others = await registry.#roles();
      if (others.has(name))
        throw new OperatorError(`${name} has joined. Remove it first, or give another name.`);
      const roles = [...others.values(), site.roles];
      within('relays', roles.length, 'relays');
      within('access', roles.flat().filter((role) => role === 'access').length, 'access relays');

      const secret = randomBytes(32).toString('base64url');
      const invitation = { invitation_hash: sha256(secret), expires: now() + RELAY_LIMITS.tokenSeconds };
      await db
        .insertInto('relays')
        .values({ name, site: JSON.stringify(site), reaches: '[]', ...invitation })
        .execute();
      await registry.#dropLinks(name);
      const exits = [...others].flatMap(([name, roles]) => (roles.includes('exit') ? { name, cost: 1 } : []));
      for (const other of neighbours ?? exits) await registry.link({ ...other, between: [name, other.name] });
      return secret;
    });
  }

  /** Spends an invitation, and gives the relay's name. */
  async join({ invitation, publicKey, password }: Join): Promise<string | undefined> {
    if ((await this.plan()).members.some(({ id }) => areAlike(id, idOf(publicKey)))) return undefined;
    const row = await this.#db
      .updateTable('relays')
      .set({ public_key: publicKey, password_hash: sha256(password), invitation_hash: null })
      .where('invitation_hash', '=', sha256(invitation))
      .where('expires', '>', now())
      // Setting the clock back must not make an invitation last longer.
      .where('expires', '<=', now() + RELAY_LIMITS.tokenSeconds + SKEW_SECONDS)
      .returning('name')
      .executeTakeFirst();
    return row?.name;
  }

  async withPassword(password: string): Promise<string | undefined> {
    const query = this.#db.selectFrom('relays').select('name').where('password_hash', '=', sha256(password));
    return (await query.executeTakeFirst())?.name;
  }

  /** Gives its name, unless the password is that of no relay, or of one that is no entry. */
  async entryWithPassword(password: string): Promise<string | undefined> {
    const query = this.#db.selectFrom('relays').select(['name', 'site']);
    const row = await query.where('password_hash', '=', sha256(password)).executeTakeFirst();
    return row && JSON.parse(row.site).entry ? row.name : undefined;
  }

  /** Of the entries that have joined. */
  async entryOrigins(): Promise<string[]> {
    return (await this.entries()).flatMap(({ entry, publicKey }) => (entry && publicKey ? entry : []));
  }

  async record(name: string, reached: string[]): Promise<void> {
    const reaches = JSON.stringify(reached);
    const stale = name === this.#node ? now() : now() - SEEN_SECONDS;
    await this.#db
      .updateTable('relays')
      .set({ reaches, seen: now() })
      .where('name', '=', name)
      .where((is) =>
        is.or([
          is('reaches', '!=', reaches),
          is('seen', 'is', null),
          is('seen', '<', stale),
          is('seen', '>', now()),
        ]),
      )
      .execute();
  }

  /** The server says at each start whether it runs a relay, and where. Its links stay either way. */
  embed(relay?: { site: Site; publicKey: string }): Promise<void> {
    return this.#atomically(async (_, db) => {
      const name = this.embedded;
      const site = relay && JSON.stringify(relay.site);
      const held = await db.selectFrom('relays').selectAll().where('name', '=', name).executeTakeFirst();
      const standalone = held?.password_hash || held?.invitation_hash;
      if (this.#node && held && (standalone || (held.site !== site && isRecent(held.seen)))) {
        if (!relay) return;
        throw new OperatorError(
          `Another node or relay is named "${name}". Give this one its own cluster.node.`,
        );
      }
      await db.deleteFrom('relays').where('name', '=', name).execute();
      if (!relay || !site) return;
      await db
        .insertInto('relays')
        .values({ name, site, public_key: relay.publicKey, reaches: '[]' })
        .execute();
    });
  }

  /** Tells the other nodes that this one's relay has stopped. */
  async retire(): Promise<void> {
    if (this.#node)
      await this.#db.updateTable('relays').set({ seen: null }).where('name', '=', this.#node).execute();
  }

  remove(name: string): Promise<void> {
    return this.#atomically(async (registry, db) => {
      if (name === this.embedded) {
        throw new OperatorError('That relay is part of the server. Set "embedded = false" under [relay].');
      }
      await registry.#expect([name]);
      await registry.#dropLinks(name);
      await db.deleteFrom('relays').where('name', '=', name).execute();
    });
  }

  /** Repeating it changes the cost. */
  async link({ between, cost }: Link): Promise<void> {
    const [a, b] = between.toSorted() as Link['between'];
    if (a === b) throw new OperatorError('A link needs two different relays.');
    await this.#expect(between);
    const others = (await this.plan()).links.filter((link) => link.between.join() !== `${a},${b}`);
    within('links', others.length + 1, 'links');
    await this.#db
      .insertInto('relay_links')
      .values({ a, b, cost })
      .onConflict((conflict) => conflict.columns(['a', 'b']).doUpdateSet({ cost }))
      .execute();
  }

  async unlink(between: Link['between']): Promise<boolean> {
    const query = this.#db.deleteFrom('relay_links').where('a', 'in', between).where('b', 'in', between);
    return (await query.executeTakeFirst()).numDeletedRows > 0;
  }

  async share(domain: string, terms: Terms): Promise<void> {
    const roles = await this.#expect('exit' in terms ? [terms.exit] : terms.through);
    if ('exit' in terms && !roles.get(terms.exit)?.includes('exit')) {
      throw new OperatorError(`${terms.exit} is not an exit. "sotto relay list" shows the roles.`);
    }
    if ('through' in terms) within('through', terms.through.length, 'relays that lead to a shared exit');
    const others = (await this.plan()).shares.filter((share) => share.domain !== domain);
    within('shares', others.length + 1, 'shares');
    const ours = JSON.stringify(terms);
    await this.#db
      .insertInto('relay_shares')
      .values({ domain, ours })
      .onConflict((conflict) => conflict.column('domain').doUpdateSet({ ours }))
      .execute();
  }

  async unshare(domain: string): Promise<boolean> {
    const query = this.#db.deleteFrom('relay_shares').where('domain', '=', domain);
    return (await query.executeTakeFirst()).numDeletedRows > 0;
  }

  /** Stores the other domain's half of a share, or that it makes none. A relay stays with the first to name it. */
  hear(domain: string, offer: Offer | undefined): Promise<void> {
    return this.#atomically(async (registry, db) => {
      const others = (await registry.plan()).shares.filter((share) => share.domain !== domain);
      const taken = others.flatMap((share) => (share.theirs ? relaysIn(share.theirs) : []));
      if (offer && relaysIn(offer).some(({ id }) => taken.some((other) => areAlike(id, other.id)))) {
        throw new FetchError('relay_taken');
      }
      const theirs = offer ? JSON.stringify(offer) : null;
      await db.updateTable('relay_shares').set({ theirs }).where('domain', '=', domain).execute();
    });
  }

  /** By name. The embedded relay counts by its settings, so that it can be linked before the first start. */
  async #roles(): Promise<Map<string, Site['roles']>> {
    const roles = new Map((await this.entries()).map((entry) => [entry.name, entry.roles]));
    if (this.#settings.embedded) roles.set(this.embedded, this.#settings.roles);
    else if (!this.#node) roles.delete(EMBEDDED);
    return roles;
  }

  async #expect(names: string[]): Promise<Map<string, Site['roles']>> {
    const roles = await this.#roles();
    const unknown = names.find((name) => !roles.has(name));
    if (unknown === undefined) return roles;
    throw new OperatorError(
      `No relay is named ${JSON.stringify(unknown)}. "sotto relay list" shows the names.`,
    );
  }

  async #dropLinks(name: string): Promise<void> {
    await this.#db
      .deleteFrom('relay_links')
      .where((is) => is.or([is('a', '=', name), is('b', '=', name)]))
      .execute();
  }

  #atomically<T>(work: (registry: RelayRegistry, db: Database) => Promise<T>): Promise<T> {
    return this.#db
      .transaction()
      .execute((db) => work(new RelayRegistry(db, this.#settings, this.#node), db));
  }
}

/** A report from the future was made before the clock was set back. */
const isRecent = (seen: number | null) => seen !== null && Math.abs(now() - seen) < SILENT_SECONDS;

function within(limit: keyof typeof RELAY_LIMITS, count: number, things: string): void {
  if (count > RELAY_LIMITS[limit]) {
    throw new OperatorError(`A domain can have ${RELAY_LIMITS[limit]} ${things}. Remove one first.`);
  }
}
