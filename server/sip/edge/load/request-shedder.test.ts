import { expect, test } from 'vitest';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { TRANSACTION_TIMEOUT } from '../base/timing.ts';
import { RequestShedder } from './request-shedder.ts';

const EXEMPT = '127.0.0.1';

function start() {
  const clock = { now: 0 };
  const shedder = new RequestShedder(
    () => clock.now,
    (address) => address === EXEMPT,
  );
  let calls = 0;
  const ask = (address, { method = 'INVITE', callId = `call${calls++}`, ...more } = {}) =>
    shedder.admits({ method, callId }, { key: address, address, reliable: true, known: false, ...more });
  /** How many of so many requests are let in. */
  const burst = (count, address, more = {}) =>
    Array.from({ length: count }, (_, index) => ask(address ?? host(index), more)).filter(Boolean).length;
  return { clock, shedder, ask, burst };
}

const host = (index) => `10.0.${Math.floor(index / 250) % 250}.${index % 250}`;

/** An event loop on which a call costs 3 ms and a refusal 0.1, and which is offered so many times its capacity. */
function run({ clock, shedder, burst }, load, ms) {
  const totals = { admitted: 0, refused: 0, lastTurnMs: 0 };
  for (let end = clock.now + ms, waiting = 0; clock.now < end; waiting += (totals.lastTurnMs * load) / 3) {
    const offered = Math.floor(waiting);
    const admitted = burst(offered);
    waiting -= offered;
    totals.admitted += admitted;
    totals.refused += offered - admitted;
    totals.lastTurnMs = 0.05 + 3 * admitted + 0.1 * (offered - admitted);
    clock.now += totals.lastTurnMs;
    shedder.turn(false);
  }
  return totals;
}

test('nothing is refused below capacity, nor after a long stall', () => {
  const world = start();
  expect(run(world, 0.9, 3000).refused).toBe(0);
  world.clock.now += 10_000;
  expect(world.burst(200, '192.0.2.1')).toBe(200);
  expect(run(world, 0.5, 1000).refused).toBe(0);
});

test('at three times its capacity the loop stays quick and productive, and then opens again', () => {
  const world = start();
  run(world, 3, 6000);
  const { admitted, refused, lastTurnMs } = run(world, 3, 6000);
  expect((admitted * 3) / 6000).toBeGreaterThan(0.9);
  expect(refused).toBeGreaterThan(admitted);
  expect(lastTurnMs).toBeLessThan(4 * EDGE_LIMITS.requestsPerTurn);
  expect(run(world, 0.5, 1000).refused).toBe(0);
  expect(world.shedder.busy).toBe(false);
});

test('sources that never let up share equally, and leave room for one that asks little', () => {
  const { shedder, burst, ask } = start();
  const admitted = [0, 0];
  for (let turn = 0; turn < 400; turn++) {
    const counts = [burst(200, '192.0.2.1'), burst(20, '192.0.2.2')];
    if (turn >= 200) for (const index of [0, 1]) admitted[index] += counts[index];
    expect(ask('192.0.2.3')).toBe(true);
    shedder.turn(false);
  }
  expect(admitted[0] / admitted[1]).toBeCloseTo(1, 0);
});

test('an IPv6 /64 is one source', () => {
  const { burst, ask } = start();
  expect(burst(EDGE_LIMITS.backlog, '2001:db8::1')).toBe(EDGE_LIMITS.backlog / 2);
  expect([ask('2001:db8::2'), ask('2001:db8:0:1::1'), ask('fe80::1%eth0.5')]).toEqual([false, true, true]);
});

test('a request that was let in may answer its challenge, once, and only from where it came', () => {
  const { ask, burst } = start();
  ask('192.0.2.1', { callId: 'paid' });
  burst(EDGE_LIMITS.backlog);
  expect(['192.0.2.2', '192.0.2.1', '192.0.2.1'].map((from) => ask(from, { callId: 'paid' }))).toEqual([
    false,
    true,
    false,
  ]);
});

test('strangers, datagrams and calls cannot crowd out known connections or registrations', () => {
  const { burst } = start();
  for (const reliable of [false, true]) {
    for (const known of reliable ? [false, true] : [false]) {
      for (const method of ['INVITE', 'REGISTER']) {
        expect(burst(2 * EDGE_LIMITS.backlog, undefined, { reliable, known, method })).toBe(
          EDGE_LIMITS.backlog,
        );
      }
    }
  }
});

test("exempt addresses have room for the load test's deepest queue, and no more", () => {
  const { burst } = start();
  expect(burst(5000, EXEMPT)).toBe(EDGE_LIMITS.exemptBacklog);
  expect(EDGE_LIMITS.exemptBacklog).toBeGreaterThan(1000);
});

test('a turn that leaves datagrams unread takes on little more of them', () => {
  const { shedder, burst } = start();
  for (const reliable of [false, true]) burst(EDGE_LIMITS.backlog, undefined, { reliable });
  shedder.turn(true);
  const admitted = [false, true].map((reliable) => burst(100, undefined, { reliable }));
  expect(admitted[0]).toBeLessThanOrEqual(1);
  expect(admitted[1]).toBeGreaterThan(EDGE_LIMITS.requestsPerTurn / 2);
});

test('datagrams have a rate by source, however idle the server, and all is forgotten in time', () => {
  const { clock, shedder, ask } = start();
  function oneByOne(count) {
    let admitted = 0;
    for (let index = 0; index < count; index++, shedder.turn(false))
      admitted += ask('192.0.2.1', { reliable: false });
    return admitted;
  }
  expect(oneByOne(3000)).toBe((EDGE_LIMITS.strangerMessagesPerSecond * EDGE_LIMITS.burstMs) / 1000);
  for (let second = 0; second < 6; second++) {
    clock.now += 1000;
    expect(oneByOne(600)).toBe(EDGE_LIMITS.strangerMessagesPerSecond);
  }
  expect(shedder.size).toBe(EDGE_LIMITS.passes + 1);
  clock.now += TRANSACTION_TIMEOUT;
  shedder.sweep();
  expect(shedder.size).toBe(0);
});
