import fc from 'fast-check';
import { expect, test } from 'vitest';
import { kind } from '../testing/messages.ts';
import { NOTHING, Simulation } from '../testing/simulation.ts';

const STEP = 250;
const delay = fc.nat(12).map((steps) => steps * STEP);
/** The fate of each datagram in turn, as the delays of its copies. None is a loss; the rest arrive at once. */
const fates = fc.array(fc.array(delay, { maxLength: 3 }), { maxLength: 40, size: 'max' });
const plans = fc.record({
  status: fc.constantFrom(200, 200, 200, 486),
  answerAt: delay,
  cancelAt: fc.option(delay),
  reinviteAt: fc.tuple(fc.option(delay), fc.option(delay)),
  byeAt: fc.tuple(delay, fc.option(delay)),
});

/** An application that follows a plan, and notes what it is told. */
function party(sim, index, plan, later) {
  const { app } = sim;
  const log = { requests: [], finals: new Map(), awaited: [], up: false };
  const send = (sent) => void (sent.txn && log.awaited.push(sent.txn));
  const established = (call) => {
    log.up = true;
    later(plan.reinviteAt[index], () => send(app.inDialog(call, 'INVITE')));
    later(plan.byeAt[index], () => {
      send(app.inDialog(call, 'BYE'));
      log.up = false;
    });
  };
  const handle = (message) => {
    if (message.status >= 200) {
      log.finals.set(message.txn, [...(log.finals.get(message.txn) ?? []), message.status]);
      if (message.method === 'INVITE') app.inDialog(message, 'ACK');
      if (message.status === 200 && message.txn === log.awaited[0] && index === 0) established(message);
    }
    if (message.status) return;
    if (message.txn !== 'unsolicited') log.requests.push(`${kind(message)} ${message.cseq}`);
    if (message.method === 'BYE') log.up = false;
    if (message.toTag) return app.respond(message, 200);
    if (message.method !== 'INVITE') return;
    app.respond(message, 180);
    later(plan.answerAt, () => {
      const answer = app.respond(message, plan.status);
      if (answer.status === 200) established(answer);
    });
  };
  return { sim, log, handle };
}

/** Two edges, one call, and a network between them that loses, repeats and reorders. */
function run(plan, network) {
  const sims = [new Simulation(), new Simulation()];
  const agenda = new Map();
  let now = 0;
  const later = (ms, action) => {
    if (ms !== null) agenda.set(now + STEP + ms, [...(agenda.get(now + STEP + ms) ?? []), action]);
  };
  const flows = sims.map((sim) => sim.flow('udp', 5060));
  let count = 0;
  for (const [index, flow] of flows.entries()) {
    flow.onSend = (text) => {
      for (const ms of network[count++] ?? [0]) later(ms, () => flows[1 - index].receive(text));
    };
  }
  const parties = sims.map((sim, index) => party(sim, index, plan, later));
  const invite = sims[0].app.request('INVITE', 'sip:192.0.2.1');
  parties[0].log.awaited.push(invite.txn);
  later(plan.cancelAt, () => sims[0].app.cancel(invite));

  for (; now < 300_000; now += STEP) {
    const drain = () => {
      for (const { sim, handle } of parties) for (const message of sim.app.take()) handle(message);
    };
    for (const action of agenda.get(now) ?? []) {
      action();
      drain();
    }
    for (const sim of sims) sim.advance(STEP);
    drain();
  }
  return parties;
}

test('each request is seen at most once and has one outcome, and nothing outlives the call', () => {
  const property = fc.property(plans, fates, (plan, network) => {
    for (const { sim, log } of run(plan, network)) {
      expect(log.requests).toEqual([...new Set(log.requests)]);
      for (const txn of log.awaited) expect(log.finals.get(txn)).toHaveLength(1);
      expect(log.up).toBe(false);
      expect(sim.remains).toEqual(NOTHING);
    }
  });
  fc.assert(property, { seed: 3261, numRuns: 400 });
});

test('a call succeeds whichever four datagrams are lost', () => {
  const plan = { status: 200, answerAt: 0, cancelAt: null, reinviteAt: [null, null], byeAt: [20_000, null] };
  const property = fc.property(fc.uniqueArray(fc.nat(11), { maxLength: 4 }), (lost) => {
    const [caller, callee] = run(
      plan,
      Array.from({ length: 12 }, (_, n) => (lost.includes(n) ? [] : [0])),
    );
    expect([...caller.log.finals.values()]).toEqual([[200], [200]]);
    expect(callee.log.requests).toEqual(['INVITE 1', 'ACK 1', 'BYE 2']);
  });
  fc.assert(property, { seed: 6026 });
});
