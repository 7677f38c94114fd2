/** A helpline's day on a fake clock, with the real ringer and a real queue. The members and callers are played. */
import { Refusal } from '../../../sip/protocol/refusal.ts';
import { LineRinger } from '../line-ringer.ts';

const [SECOND, MINUTE] = [1000, 60_000];
const MEMBERS = 25;
export const CALLERS = 500;
const RING_MS = 30 * SECOND;

/** Events in the order of their times. Each runs to its end, real requests to a store included, before the next. */
function fakeClock() {
  const events = [];
  let now = 0;
  return {
    now: () => now,
    after(ms, work) {
      const event = { at: now + ms, work };
      events.splice(events.findLastIndex(({ at }) => at <= event.at) + 1, 0, event);
    },
    async run() {
      for (let event = events.shift(); event; event = events.shift()) {
        now = event.at;
        await event.work();
        await new Promise(setImmediate);
      }
    },
  };
}

/** `nodes` has each node's view of the queue. A `share` below 1 gives a shorter day that is as busy. */
export async function simulateDay(nodes, seed, share) {
  const HOUR = share * 60 * MINUTE;
  let state = seed;
  function random() {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  }
  const clock = fakeClock();
  const between = (least, most) => least + random() * (most - least);
  const waiting = new Set();
  const result = {
    outcomes: {},
    longestNeedlessMs: 0,
    droppedWhileWilling: 0,
    longestQueue: 0,
    closedPages: 0,
  };

  // Three shifts that overlap by a quarter of an hour.
  const members = Array.from({ length: MEMBERS }, (_, index) => {
    const from = (index % 3) * 8 * HOUR;
    return {
      name: `m${index}`,
      from,
      until: from + 8.25 * HOUR,
      isAway: false,
      ringing: undefined,
      talksUntil: 0,
    };
  });
  const isOnDuty = ({ from, until }) => clock.now() >= from && clock.now() < until;
  const isFree = (one) => isOnDuty(one) && !one.isAway && !one.ringing && one.talksUntil <= clock.now();

  /** The store is up to 50 ms away, so the nodes' requests pass each other. */
  const remote = (request) =>
    new Promise((resolve, reject) => clock.after(between(1, 50), () => request().then(resolve, reject)));

  function ring(caller, member, branch, onRinging) {
    let end;
    const outcome = new Promise((resolve) => {
      end = (value) => {
        if (member.ringing === end) member.ringing = undefined;
        resolve(typeof value === 'number' ? new Refusal(branch.failed(value, true)) : value);
      };
    });
    if (member.isAway) end(480);
    else if (member.ringing || member.talksUntil > clock.now()) end(486);
    else {
      member.ringing = end;
      clock.after(50, onRinging);
      const act = (ms, work) => clock.after(ms, () => member.ringing === end && work());
      const mood = caller.isUnwelcome ? random() * 0.25 : random();
      if (mood < 0.25) {
        act(mood < 0.2 ? between(1, 4) * SECOND : RING_MS, () => {
          caller.refusedBy.add(member);
          end(mood < 0.2 ? 603 : 408);
        });
      } else {
        act(between(2, 12) * SECOND, () => {
          member.talksUntil = clock.now() + between(3, 25) * MINUTE;
          // The home hangs up on the slower of two who answer at once.
          end({ connected: true, destroy: () => Object.assign(member, { talksUntil: 0 }) });
        });
      }
    }
    return { outcome, cancel: () => end(undefined) };
  }

  function call(id) {
    const queues = nodes[Math.floor(random() * nodes.length)];
    const caller = { refusedBy: new Set(), isUnwelcome: random() < 0.05, needlessSince: new Map() };
    const ringer = new LineRinger(
      {
        line: 'line',
        caller: { id, source: id },
        queues: Object.fromEntries(
          ['hold', 'leave', 'of'].map((name) => [name, (...values) => remote(() => queues[name](...values))]),
        ),
        isBarred: async () => false,
        members: async () => members.filter((one) => isOnDuty(one) && !one.isAway).map(({ name }) => name),
        branchesTo: async (name) => [{ device: name, failed: (status) => status }],
        ring: ([branch], onRinging) =>
          ring(
            caller,
            members.find(({ name }) => name === branch.device),
            branch,
            onRinging,
          ),
        onRinging() {},
        onWaiting() {},
      },
      clock,
    );
    if (waiting.size === 0) watch();
    waiting.add(caller);
    clock.after(between(1, 25) * MINUTE, () => ringer.cancel());
    ringer.outcome.then((outcome) => {
      waiting.delete(caller);
      const name = outcome instanceof Refusal ? outcome.status : outcome ? 'answered' : 'abandoned';
      result.outcomes[name] = (result.outcomes[name] ?? 0) + 1;
      const isWilling = (one) => isOnDuty(one) && !caller.refusedBy.has(one);
      if ([408, 480].includes(name) && members.some(isWilling)) result.droppedWhileWilling++;
    });
  }

  /** Measures for how long a caller waits beside a free member who has not refused them. */
  function watch() {
    clock.after(SECOND / 2, () => {
      result.longestQueue = Math.max(result.longestQueue, waiting.size);
      for (const { needlessSince, refusedBy } of waiting) {
        for (const member of members) {
          if (!isFree(member) || refusedBy.has(member)) needlessSince.delete(member);
          else needlessSince.set(member, needlessSince.get(member) ?? clock.now());
        }
        const since = Math.min(clock.now(), ...needlessSince.values());
        result.longestNeedlessMs = Math.max(result.longestNeedlessMs, clock.now() - since);
      }
      if (waiting.size > 0) watch();
    });
  }

  // Half of the callers come in the evening's six hours.
  for (let id = 0; id < CALLERS * share; id++)
    clock.after((id % 2 ? between(0, 24) : between(16, 22)) * HOUR, () => call(String(id)));
  for (const member of members) {
    for (let time = 0; time < 200 * share; time++) {
      clock.after(between(member.from, member.until), () => {
        if (member.isAway || member.talksUntil > clock.now()) return;
        member.isAway = true;
        if (member.ringing) result.closedPages++;
        member.ringing?.(480);
        clock.after(6 * SECOND, () => Object.assign(member, { isAway: false }));
      });
    }
  }
  await clock.run();
  return result;
}
