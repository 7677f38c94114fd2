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
    this.of = compileLookup(db, (user) =>
      db
        .selectFrom('push_subscriptions')
        .innerJoin('devices', 'devices.id', 'push_subscriptions.device')
        .select(['device', 'endpoint', 'public_key as publicKey', 'private_key as privateKey'])
        .where('devices.user', '=', user),
    );
  }

  async put({ device, endpoint, publicKey, privateKey }: Subscription): Promise<void> {
    const row = { endpoint, public_key: publicKey, private_key: privateKey };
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
