import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { inOrder, PLACE_MS, type Queues, type Waiter } from '../state/queues.ts';
import type { RedisSession } from './session.ts';

/**
 * A queue is a hash. A field names a source and a caller. Its value has the times at which the place was taken and is
 * lost, by Redis's own clock, then whether the caller is barred, and then the members passed, sealed.
 */
const HOLD = `
local queue, caller, barred, passed = KEYS[1], ARGV[1], ARGV[2], ARGV[3]
local ms, room = tonumber(ARGV[4]), tonumber(ARGV[5])
local time = redis.call('TIME')
local now = time[1] * 1000 + time[2] / 1000
local places, since = redis.call('HGETALL', queue), nil
for i = 1, #places, 2 do
  local other, taken, lost, otherBarred = places[i], places[i + 1]:match('^(%S+) (%S+) (%S+)')
  if tonumber(lost) <= now then
    redis.call('HDEL', queue, other)
  elseif other == caller then
    since = tonumber(taken)
  elseif barred == 'true' or otherBarred == 'false' then
    room = room - (other:match('^%S+') == caller:match('^%S+') and 2 or 1)
  end
end
if not since and room <= 0 then return 0 end
redis.call('HSET', queue, caller, string.format('%.3f %.3f %s %s', since or now, now + ms, barred, passed))
redis.call('PEXPIRE', queue, ms)
return 1`;

/** One queue for each line, whichever nodes its callers came to. */
export function sharedQueues(session: RedisSession, placeMs = PLACE_MS): Queues {
  const { cipher } = session;
  const keyOf = (line: string) => session.key('callers', cipher.blind('line', line));
  const fieldOf = (line: string, { id, source }: Pick<Waiter, 'id' | 'source'>) =>
    `${cipher.blind('source', `${line} ${source}`)} ${id}`;
  return {
    async hold(line, caller) {
      const field = fieldOf(line, caller);
      const values = [field, String(caller.isBarred), cipher.seal(caller.passed, field)];
      const held = await session.run((client) =>
        client.eval(HOLD, 1, keyOf(line), ...values, placeMs, CALL_LIMITS.queue),
      );
      return held === 1;
    },
    async leave(line, caller) {
      await session.run((client) => client.hdel(keyOf(line), fieldOf(line, caller)));
    },
    async of(line) {
      const [fields, [seconds, microseconds]] = await session.run((client) =>
        Promise.all([client.hgetall(keyOf(line)), client.time()]),
      );
      const now = Number(seconds) * 1000 + Number(microseconds) / 1000;
      const places = Object.entries(fields).flatMap(([field, value]) => {
        const [[, id = ''], [since, until, barred, sealed = '']] = [field.split(' '), value.split(' ')];
        if (Number(until) <= now) return [];
        const passed = cipher.open<string[]>(sealed, field) ?? [];
        return { id, isBarred: barred === 'true', passed, waitedMs: now - Number(since) };
      });
      return inOrder(places);
    },
  };
}
