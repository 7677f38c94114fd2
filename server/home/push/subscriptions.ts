import type { PushRegistration } from '../../../shared/api/push.ts';
import { compileLookup } from '../../storage/sql/lookup.ts';
import type { Database } from '../../storage/sql/schema.ts';

export interface Subscription extends PushRegistration {
  device: string;
}

/** Where each browser that opted in can be woken. A subscription goes with its device. */
export class Subscriptions {
  readonly #db: Database;
  readonly of: (user: string) => Promise<Subscription[]>;

  constructor(db: Database) {
    this.#db = db;
    const rowsOf = compileLookup(db, (user) =>
      db
        .selectFrom('push_subscriptions')
        .innerJoin('devices', 'devices.id', 'push_subscriptions.device')
        .select([
          'device',
          'endpoint',
          'p256dh',
          'auth',
          'public_key as publicKey',
          'private_key as privateKey',
        ])
        .where('devices.user', '=', user),
    );
    this.of = async (user) =>
      (await rowsOf(user)).map(({ p256dh, auth, ...row }) => ({
        ...row,
        ...(p256dh && auth && { keys: { p256dh, auth } }),
      }));
  }

  async put({ device, endpoint, keys, publicKey, privateKey }: Subscription): Promise<void> {
    const row = {
      endpoint,
      p256dh: keys?.p256dh ?? null,
      auth: keys?.auth ?? null,
      public_key: publicKey,
      private_key: privateKey,
    };
    await this.#db
      .insertInto('push_subscriptions')
      .values({ device, ...row })
      .onConflict((conflict) => conflict.column('device').doUpdateSet(row))
      .execute();
  }

  /** With an `endpoint`, only if the device has not subscribed anew. */
  async remove(device: string, endpoint?: string): Promise<void> {
    const own = this.#db.deleteFrom('push_subscriptions').where('device', '=', device);
    await (endpoint === undefined ? own : own.where('endpoint', '=', endpoint)).execute();
  }
}
