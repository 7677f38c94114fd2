import { now } from '../../base/clock.ts';
import type { ReplayMemory } from '../state/replay.ts';
import type { RedisSession } from './session.ts';

/** A value is kept until a node whose clock is this far behind takes it for expired too. */
const SKEW_SECONDS = 60;

/** In one step with the spending, so that a server that was emptied a moment ago admits nothing. */
const SPEND = `
if redis.call('HGET', KEYS[1], 'id') ~= ARGV[1] then return redis.error_reply('ERR it has lost its data') end
return redis.call('SET', KEYS[2], '', 'EX', ARGV[2], 'NX')`;

/** One memory for all nodes. Redis's `maxmemory` bounds it. */
export function sharedReplayMemory(session: RedisSession): ReplayMemory {
  const { cipher } = session;
  return {
    get since() {
      return session.epoch.since;
    },
    get key() {
      return cipher.derive('epoch', session.epoch.id);
    },
    async spend(value, expires) {
      const seconds = Math.ceil(expires - now());
      if (seconds <= 0) return false;
      const keys = [session.key('epoch'), session.key('spent', cipher.blind('spent', value))];
      const set = await session.run((client, { id }) =>
        client.eval(SPEND, keys.length, ...keys, id, seconds + SKEW_SECONDS),
      );
      return set !== null;
    },
  };
}
