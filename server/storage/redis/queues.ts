import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { PLACE_MS, type Queues, type Waiter } from '../state/queues.ts';
import type { RedisSession } from './session.ts';

/** A list has the order, and a sorted set the time at which each place is lost, by Redis's own clock. */
const HOLD = `
local order, places, caller, ms, room = KEYS[1], KEYS[2], ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
for _, lost in ipairs(redis.call('ZRANGEBYSCORE', places, 0, now)) do
  redis.call('LREM', order, 0, lost)
  redis.call('ZREM', places, lost)
end
local ahead = redis.call('LPOS', order, caller)
if not ahead then
  for _, other in ipairs(redis.call('LRANGE', order, 0, -1)) do
    room = room - (other:match('^%S+') == caller:match('^%S+') and 2 or 1)
  end
  if room <= 0 then return false end
  ahead = redis.call('RPUSH', order, caller) - 1
end
redis.call('ZADD', places, now + ms, caller)
redis.call('PEXPIRE', order, ms)
redis.call('PEXPIRE', places, ms)
return ahead`;

/** One queue for each line, whichever nodes its callers came to. */
export function sharedQueues(session: RedisSession, placeMs = PLACE_MS): Queues {
  const keyOf = (kind: string, line: string) => session.key(kind, session.cipher.blind('line', line));
  const nameOf = (line: string, { id, source }: Waiter) =>
    `${session.cipher.blind('source', `${line} ${source}`)} ${id}`;
  return {
    async hold(line, caller) {
      const keys = [keyOf('queue', line), keyOf('places', line)];
      const ahead = await session.run((client) =>
        client.eval(HOLD, keys.length, ...keys, nameOf(line, caller), placeMs, CALL_LIMITS.queue),
      );
      return (ahead as number | null) ?? undefined;
    },
    async leave(line, caller) {
      await session.run((client) => client.lrem(keyOf('queue', line), 0, nameOf(line, caller)));
    },
  };
}
