/** How a command, or another node, has the calls of some devices ended. */
import { now } from '../../base/clock.ts';
import type { Database } from '../../storage/sql/schema.ts';

/** Ample for a node that had lost the store to see an order. */
const KEPT_SECONDS = 3600;
/** Each sign-out leaves one, and nodes read them all every second. Beyond this many, they last a minute. */
const MAX_KEPT = 10_000;
const LEAST_SECONDS = 60;

/** For a transaction that goes on to remove or disable those devices. */
export async function orderHangUps(db: Database, devices: string[]): Promise<void> {
  if (devices.length === 0) return;
  await db
    .insertInto('hang_ups')
    .values(devices.map((device) => ({ device, time: now() })))
    .onConflict((conflict) => conflict.column('device').doUpdateSet({ time: now() }))
    .execute();
}

export async function orderedHangUps(db: Database): Promise<Set<string>> {
  const rows = await db.selectFrom('hang_ups').select('device').execute();
  return new Set(rows.map(({ device }) => device));
}

export async function forgetOldHangUps(db: Database): Promise<void> {
  const surplus = await db
    .selectFrom('hang_ups')
    .select('device')
    .limit(1)
    .offset(MAX_KEPT)
    .executeTakeFirst();
  await db
    .deleteFrom('hang_ups')
    .where('time', '<', now() - (surplus ? LEAST_SECONDS : KEPT_SECONDS))
    .execute();
}
