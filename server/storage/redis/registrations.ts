/**
 * A node keeps the registrations of its own connections in its memory, and publishes them in Redis: in a hash for
 * each user, sealed, and with a way to itself in place of the client's address. So it can publish them again.
 */

import type { ChainableCommander } from 'ioredis';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { dateOf, momentOf, now } from '../../base/clock.ts';
import {
  createRegistrations,
  keyOf,
  type Place,
  type Registration,
  type Registrations,
} from '../state/registrations.ts';
import type { RedisSession } from './session.ts';

/** Longer than any registration lasts. */
const KEPT_SECONDS = 3700;
const REPUBLISHED_AT_ONCE = 500;
const REMOTE_FLOW = /^(.+);node=([\w-]+);place=([\w-]+)$/;

/** `at` is when it was made, in Unix milliseconds. */
type Published = Omit<Registration, 'user'> & { at: number };

export interface SharedRegistrations extends Registrations {
  /** One of this node's own, by the `place` in the flow that the other nodes know it by. */
  own(place: string): Registration | undefined;
}

/** What the flow of a registration on another node says: the hop to that node, its name, and its name for the place. */
export function readRemoteFlow(flow: string): { hop: string; node: string; place: string } | undefined {
  const [, hop, node, place] = REMOTE_FLOW.exec(flow) ?? [];
  return hop && node && place ? { hop, node, place } : undefined;
}

/** `hop` is the SIP URI at which the other nodes reach this one. */
export function sharedRegistrations(session: RedisSession, hop: string): SharedRegistrations {
  const { cipher } = session;
  const hashOf = (user: string) => session.key('user', cipher.blind('user', user));
  // With the user in it, so that a branch for a place's former user rings nobody.
  const fieldOf = (registration: Place & { user: string }) =>
    readRemoteFlow(registration.flow)?.place ??
    cipher.blind('place', `${registration.user} ${keyOf(registration)}`);
  /** `until` is the expiry on the monotonic clock. */
  const byField = new Map<string, { registration: Registration; at: number; until: number }>();
  const local = createRegistrations((dropped) => {
    const field = fieldOf(dropped);
    // A refresh takes its place in one step, so that no call finds it missing.
    if (byField.get(field)?.registration !== dropped) return;
    byField.delete(field);
    // Should this fail, whoever rings it is told that it is gone.
    session.client.hdel(hashOf(dropped.user), field).catch(() => {});
  });
  let last = 0;

  function publish(batch: ChainableCommander, field: string): void {
    const entry = byField.get(field);
    if (!entry) return;
    const { user, ...rest } = entry.registration;
    const flow = `${hop};node=${rest.node};place=${field}`;
    const published: Published = { ...rest, at: entry.at, flow, expires: Math.round(dateOf(entry.until)) };
    const hash = hashOf(user);
    batch.hset(hash, field, cipher.seal(published, `${hash} ${field}`)).expire(hash, KEPT_SECONDS);
  }

  /** Oldest first. */
  async function read(user: string): Promise<[field: string, Published][]> {
    const hash = hashOf(user);
    return Object.entries(await session.run((client) => client.hgetall(hash)))
      .flatMap(([field, sealed]): [string, Published][] => {
        const published = cipher.open<Published>(sealed, `${hash} ${field}`);
        return published ? [[field, published]] : [];
      })
      .sort(([, a], [, b]) => a.at - b.at);
  }

  /** Nodes that have died leave theirs behind. */
  async function prune({ user, device }: Registration): Promise<void> {
    const all = await read(user);
    const expired = all.filter(([, { expires }]) => expires <= now());
    const surplus = all
      .filter(([, one]) => one.device === device && one.expires > now())
      .slice(0, -CALL_LIMITS.registrationsPerDevice);
    const fields = [...expired, ...surplus].map(([field]) => field);
    if (fields.length > 0) await session.run((client) => client.hdel(hashOf(user), ...fields));
  }

  async function republish(): Promise<void> {
    const fields = [...byField.keys()];
    while (fields.length > 0) {
      const batch = session.client.multi();
      for (const field of fields.splice(0, REPUBLISHED_AT_ONCE)) publish(batch, field);
      await batch.exec();
    }
  }
  // What stops this stops the session's beat too, and then this event comes again.
  session.on('forgotten', () => republish().catch(() => {}));
  session.on('clockSet', () => republish().catch(() => {}));

  return {
    own: (place) => byField.get(place)?.registration,
    closed: local.closed,

    async put(registration) {
      const field = fieldOf(registration);
      // Those of one millisecond keep their order.
      last = Math.max(Date.now(), last + 0.001);
      byField.set(field, { registration, at: last, until: momentOf(registration.expires) });
      await local.put(registration);
      await session.run((client) => {
        const batch = client.multi();
        publish(batch, field);
        return batch.exec();
      });
      await prune(registration);
    },

    async of(user) {
      const current = (await read(user)).filter(([, { expires }]) => expires > now());
      const alive = await session.alive(current.map(([, { node }]) => node));
      return current.flatMap(([field, { at, ...rest }]) => {
        if (rest.node === session.node) return byField.get(field)?.registration ?? [];
        return alive.has(rest.node) ? { ...rest, user } : [];
      });
    },

    async remove(registration) {
      if (registration.node === session.node) return local.remove(registration);
      await session.run((client) => client.hdel(hashOf(registration.user), fieldOf(registration)));
    },
  };
}
