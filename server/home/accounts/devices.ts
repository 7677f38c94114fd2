import { randomBytes } from 'node:crypto';
import { deviceIdOf, type NewDevice } from '../../../shared/api/account.ts';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { digestSecret } from '../../../shared/sip/digest.ts';
import { HttpError, OperatorError } from '../../base/errors.ts';
import { md5, sameSecret, sha256 } from '../../base/hashes.ts';
import { compileLookup } from '../../storage/sql/lookup.ts';
import type { Database, Tables } from '../../storage/sql/schema.ts';
import { orderHangUps } from './hang-ups.ts';
import { noSuchUser, requireUser } from './names.ts';

/** Well within the 32,766 parameters that SQLite allows a statement. */
export const ROWS_PER_INSERT = 1000;

const COLUMNS = ['id', 'devices.user', 'kind', 'sha256', 'md5', 'created'] as const;

export type Device = Omit<Tables['devices'], 'record' | 'handed_key' | 'later_sign_in'>;

/** Stands in the slots that a user does not fill. Nobody knows its password. */
const DECOY = { sha256: randomBytes(32).toString('hex'), md5: randomBytes(16).toString('hex') };

function newDevice(
  user: string,
  realm: string,
  kind: Device['kind'],
  password = randomBytes(32).toString('base64url'),
) {
  const device: Device = {
    id: deviceIdOf(password),
    user,
    kind,
    created: Date.now(),
    sha256: digestSecret(sha256, user, realm, password),
    md5: digestSecret(md5, user, realm, password),
  };
  return { device, credentials: { username: user, password, realm } };
}

/** Adds a device. Unless it brings its `own` password, it gets a random one, which is shown once. A browser too many signs the oldest one out. */
export async function enrol(
  db: Database,
  user: string,
  realm: string,
  kind: Device['kind'],
  own?: NewDevice,
): Promise<DeviceCredentials> {
  const { device, credentials } = newDevice(user, realm, kind, own?.password);
  const insert = db.insertInto('devices').values({ ...device, record: own?.record });
  const added = await insert
    .onConflict((conflict) => conflict.doNothing())
    .returning('id')
    .execute();
  if (added.length === 0) throw new HttpError('bad_request');
  const others = await db
    .selectFrom('devices')
    .select('id')
    .where((where) => where.and({ user, kind }))
    .where('id', '!=', device.id)
    .orderBy('created', 'desc')
    .execute();
  for (const oldest of others.slice(ACCOUNT_LIMITS.devicesOfKind - 1)) {
    if (kind === 'phone') {
      throw new OperatorError(
        `A user has at most ${ACCOUNT_LIMITS.devicesOfKind} phones. Use "sotto device remove" first.`,
      );
    }
    await orderHangUps(db, [oldest.id]);
    await db.deleteFrom('devices').where('id', '=', oldest.id).execute();
  }
  return credentials;
}

/** What may register and call for a user. Each device has a Digest password of its own. */
export class Devices {
  readonly #db: Database;
  readonly #realm: string;
  readonly #byUser: (user: string) => Promise<Device[]>;
  readonly #byId: (id: string) => Promise<Device[]>;

  constructor(db: Database, realm: string) {
    this.#db = db;
    this.#realm = realm;
    // A disabled user's devices are not found, so they can do nothing. The lookups have room for one parameter.
    const devices = db
      .selectFrom('devices')
      .innerJoin('accounts', 'accounts.user', 'devices.user')
      .select(COLUMNS)
      .where(({ eb, lit }) => eb('disabled', '=', lit(0)));
    this.#byUser = compileLookup(db, (user) => devices.where('devices.user', '=', user));
    this.#byId = compileLookup(db, (id) => devices.where('id', '=', id));
  }

  async addPhone(name: string): Promise<DeviceCredentials> {
    const user = await this.#existing(name);
    return this.#db.transaction().execute((db) => enrol(db, user, this.#realm, 'phone'));
  }

  /** Makes new accounts with one phone each and no invitation: all of them, or none. */
  async provision(names: string[]): Promise<DeviceCredentials[]> {
    const phones = names.map((name) => newDevice(requireUser(name, this.#realm), this.#realm, 'phone'));
    await this.#db.transaction().execute(async (db) => {
      for (let first = 0; first < phones.length; first += ROWS_PER_INSERT) {
        const devices = phones.slice(first, first + ROWS_PER_INSERT).map(({ device }) => device);
        await db
          .insertInto('accounts')
          .values(devices.map(({ user }) => ({ user })))
          .execute();
        await db.insertInto('devices').values(devices).execute();
      }
    });
    return phones.map(({ credentials }) => credentials);
  }

  async list(name: string): Promise<Pick<Device, 'id' | 'kind' | 'created'>[]> {
    return this.#db
      .selectFrom('devices')
      .select(['id', 'kind', 'created'])
      .where('user', '=', await this.#existing(name))
      .orderBy('created')
      .execute();
  }

  /** Ends its calls too: once the device is gone, disabling its user could not find them. */
  remove(id: string): Promise<boolean> {
    return this.#removeWhere({ id });
  }

  /** Removes one of the user's own devices, and ends its calls. Any other id is passed over. */
  async revoke(user: string, id: string): Promise<void> {
    await this.#removeWhere({ id, user });
  }

  /** Takes back a phone whose password could not be handed over. */
  async withdraw({ username, password }: DeviceCredentials): Promise<void> {
    await this.#removeWhere({
      user: username,
      sha256: digestSecret(sha256, username, this.#realm, password),
    });
  }

  of(user: string): Promise<Device[]> {
    return this.#byUser(user);
  }

  async get(id: string): Promise<Device | undefined> {
    return (await this.#byId(id))[0];
  }

  /** Does the same work whether the user exists or not, and however many devices they have. */
  async find(user: string, matches: (secrets: typeof DECOY) => boolean): Promise<Device | undefined> {
    const devices = await this.of(user);
    let found: Device | undefined;
    for (let slot = 0; slot < 2 * ACCOUNT_LIMITS.devicesOfKind; slot++) {
      if (matches(devices[slot] ?? DECOY)) found = devices[slot];
    }
    return found;
  }

  withPassword(user: string, password: string): Promise<Device | undefined> {
    const secret = digestSecret(sha256, user, this.#realm, password);
    return this.find(user, (secrets) => sameSecret(secrets.sha256, secret));
  }

  #removeWhere(fields: Partial<Device>): Promise<boolean> {
    return this.#db.transaction().execute(async (db) => {
      const matching = db.deleteFrom('devices').where((where) => where.and(fields));
      const removed = await matching.returning('id').executeTakeFirst();
      if (removed) await orderHangUps(db, [removed.id]);
      return removed !== undefined;
    });
  }

  async #existing(name: string): Promise<string> {
    const user = requireUser(name, this.#realm);
    const account = await this.#db
      .selectFrom('accounts')
      .select('user')
      .where('user', '=', user)
      .executeTakeFirst();
    if (!account) throw noSuchUser();
    return user;
  }
}
