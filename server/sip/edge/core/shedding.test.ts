import { expect, onTestFinished, test } from 'vitest';
import { TRANSACTION_TIMEOUT } from '../base/timing.ts';
import { OverloadGuard } from '../load/overload-guard.ts';
import { siblingRequest } from '../syntax/build.ts';
import { lowerLimits } from '../testing/limits.ts';
import { header, inDialog, request } from '../testing/messages.ts';
import { Simulation } from '../testing/simulation.ts';
import { Core } from './core.ts';

/** The tests do not yield, so the event loop never turns, and the backlog only grows. */
function start() {
  lowerLimits({ backlog: 8, strangerMessagesPerSecond: 5, statelessRepliesPerSecond: 20 });
  const sim = new Simulation();
  const guard = new OverloadGuard(
    () => false,
    () => sim.now,
  );
  onTestFinished(() => guard.close());
  sim.core = new Core(sim.network, sim.timers, guard);
  sim.app = sim.connectApp();
  return sim;
}

/** Sends until one is refused, and gives the refusal. */
function fill(sim, flow, method = 'INVITE') {
  for (let count = 0; count < 10; count++) flow.receive(request(method));
  sim.app.take();
  return flow.take().at(-1);
}

test.each(['udp', 'tls', 'wss'])(
  'over %s, a refusal says when to come back, and leaves nothing',
  (transport) => {
    const sim = start();
    const flow = sim.flow(transport);
    const refusal = fill(sim, flow);
    expect([refusal.status, header(refusal, 'Retry-After')]).toEqual([503, '1']);
    const before = sim.remains;
    flow.receive(request('MESSAGE'));
    flow.receive(inDialog(refusal, 'ACK', 1));
    expect([flow.kinds(), sim.app.kinds(), sim.remains]).toEqual([[503], [], before]);
  },
);

test.each(['udp', 'wss'])('over %s, what belongs to a call or a registration goes on', (transport) => {
  const sim = start();
  const { flow, answer } = sim.callIn(transport);
  const [ringing, challenged] = [request('INVITE'), request('INVITE')];
  for (const invite of [ringing, challenged]) flow.receive(invite);
  sim.app.respond(sim.app.take()[1], 407);
  expect(fill(sim, flow).status).toBe(503);

  flow.receive(ringing);
  flow.receive(request('INVITE', { 'Call-ID': header(challenged, 'Call-ID'), CSeq: '2 INVITE' }));
  flow.receive(siblingRequest(ringing, 'CANCEL'));
  flow.receive(inDialog(answer, 'INFO', 2));
  flow.receive(inDialog(answer, 'BYE', 3));
  flow.receive(request('REGISTER'));
  expect(sim.app.kinds()).toEqual(['INVITE', 'CANCEL', 'INFO', 'BYE', 'REGISTER']);
  expect(flow.kinds()).not.toContain(503);
});

test('a connection is known by a registration or a call that rings, not by OPTIONS or a challenge', () => {
  const sim = start();
  const known = ([method, status]) => {
    const flow = sim.flow('tcp', undefined, `192.0.2.${sim.flows.length}`);
    flow.receive(request(method));
    sim.app.respond(sim.app.take()[0], status);
    return flow.known;
  };
  const answers = [
    ['REGISTER', 200],
    ['INVITE', 180],
    ['OPTIONS', 200],
    ['REGISTER', 401],
    ['INVITE', 100],
  ];
  expect(answers.map(known)).toEqual([true, true, false, false, false]);
});

test('datagrams for no call cannot fill the table of transactions, or silence the refusals on connections', () => {
  const sim = start();
  const [datagrams, connection] = [sim.flow('udp'), sim.flow('tcp')];
  for (let count = 0; count < 50; count++)
    datagrams.receive(request('BYE', { To: '<sip:bob@edge.test>;tag=x' }));
  expect(sim.remains.transactions).toBe(20);
  for (let count = 0; count < 50; count++) datagrams.receive(request('INVITE'));
  expect(datagrams.kinds().filter((status) => status === 503)).toHaveLength(20);
  expect(fill(sim, connection).status).toBe(503);
});

test.each([
  ['transactions', 40],
  ['transactionBytes', 10_000],
])('neither forged datagrams nor one connection can use up the %s', (name, most) => {
  const sim = start();
  lowerLimits({ [name]: most });
  const stray = () => request('INVITE', { To: '<sip:bob@edge.test>;tag=x' });
  for (let count = 0; count < 50; count++) sim.flow('udp', undefined, `198.51.100.${count}`).receive(stray());
  // It never sends an ACK, so each refusal is kept.
  const hoarder = sim.flow('tcp', undefined, '203.0.113.1');
  for (let count = 0; count < 50; count++) hoarder.receive(stray());
  expect([...new Set(hoarder.kinds())]).toEqual([481, 503]);
  sim.flow('wss', undefined, '203.0.113.2').receive(request('INVITE'));
  expect(sim.app.kinds()).toEqual(['INVITE']);

  sim.advance(TRANSACTION_TIMEOUT);
  hoarder.receive(stray());
  expect(hoarder.kinds()).toEqual([481]);
});
