import { expect, test } from 'vitest';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { siblingRequest } from '../syntax/build.ts';
import { header, inDialog, request } from '../testing/messages.ts';
import { NOTHING, Simulation } from '../testing/simulation.ts';

const CAPPED_AT_T2 = [0, 500, 1500, 3500, 7500, 11_500, 15_500, 19_500, 23_500, 27_500, 31_500];

test.each([
  [486, 'udp', CAPPED_AT_T2],
  [486, 'tcp', [0]],
  [200, 'udp', CAPPED_AT_T2],
  [200, 'tcp', CAPPED_AT_T2],
])('an unacknowledged %i over %s is sent on schedule', (status, transport, times) => {
  const sim = new Simulation();
  const { flow, offered } = sim.ringIn(transport);
  sim.app.respond(offered, status);
  sim.advance(70_000);
  expect(flow.sent.filter((sent) => sent.status === status).map(({ at }) => at)).toEqual(times);
  expect(sim.remains).toEqual(NOTHING);
});

test('the ACK of a failure stops its retransmission and is absorbed', () => {
  const sim = new Simulation();
  const { flow, invite, offered } = sim.ringIn('udp');
  flow.receive(siblingRequest(invite, 'ACK', header(sim.app.respond(offered, 486), 'To')));
  flow.receive(invite);
  sim.advance(5000);
  expect([flow.kinds(), sim.app.kinds(), sim.remains]).toEqual([[486], [], NOTHING]);
});

test('a repeated INVITE draws the last provisional, and after a 2xx nothing', () => {
  const sim = new Simulation();
  const { flow, invite, offered } = sim.ringIn('udp');
  flow.receive(invite);
  sim.app.respond(offered, 180);
  flow.receive(invite);
  const ack = inDialog(sim.app.respond(offered, 200), 'ACK', 1);
  for (const message of [invite, ack, ack, invite]) flow.receive(message);
  expect([flow.kinds(), sim.app.kinds()]).toEqual([[180, 180, 200], ['ACK']]);
});

test('a repeated request draws its response again, but not from another source', () => {
  const sim = new Simulation();
  const [flow, other] = [sim.flow(), sim.flow()];
  const register = request('REGISTER');
  flow.receive(register);
  sim.app.respond(sim.app.take()[0], 200);
  flow.receive(register);
  other.receive(register);
  expect([flow.kinds(), other.kinds(), sim.app.kinds()]).toEqual([[200, 200], [], ['REGISTER']]);
});

test.each([
  ['OPTIONS', EDGE_LIMITS.unansweredRequestMs, 504, []],
  ['INVITE', EDGE_LIMITS.unansweredInviteMs, 408, ['CANCEL']],
])('an %s that the application ignores gets a final response', (method, ms, status, told) => {
  const sim = new Simulation();
  const flow = sim.flow('tcp');
  flow.receive(request(method));
  const [offered] = sim.app.take();
  sim.advance(ms);
  expect([flow.kinds().at(-1), sim.app.kinds()]).toEqual([status, told]);
  expect(sim.app.respond(offered, 200).refusal).toBe('unable to find transaction');
});

test('an INVITE waits for as long as the application keeps saying so', () => {
  const sim = new Simulation();
  const flow = sim.flow('tcp');
  flow.receive(request('INVITE'));
  const [offered] = sim.app.take();
  for (let i = 0; i < 3; i++) {
    sim.advance(EDGE_LIMITS.unansweredInviteMs - 1000);
    sim.app.respond(offered, 182);
  }
  sim.advance(EDGE_LIMITS.unansweredInviteMs);
  expect(flow.kinds()).toEqual([100, 182, 182, 182, 408]);
});

test('a CANCEL must match its INVITE, and shares its To tag', () => {
  const sim = new Simulation();
  const { flow, invite, offered } = sim.ringIn('udp');
  flow.receive(request('CANCEL', { 'Call-ID': offered.callId }));
  expect([flow.kinds(), sim.app.kinds()]).toEqual([[481], []]);
  const { toTag } = sim.app.respond(offered, 180);
  flow.receive(siblingRequest(invite, 'CANCEL'));
  expect(flow.take().slice(1)).toMatchObject([
    { status: 200, toTag },
    { status: 487, toTag },
  ]);
  expect(sim.app.take()).toMatchObject([{ method: 'CANCEL', txn: offered.txn }]);
});

test('a CANCEL after the answer changes nothing', () => {
  const sim = new Simulation();
  const { flow, invite } = sim.callIn('udp');
  flow.receive(siblingRequest(invite, 'CANCEL'));
  expect([flow.kinds(), sim.app.kinds(), sim.remains.dialogs]).toEqual([[200], [], 1]);
});

test('an INVITE gets 100 within 200 ms, unless the application has responded', () => {
  const sim = new Simulation();
  sim.advance(1);
  const [silent, rung] = [sim.ringIn('udp'), sim.ringIn('udp')];
  sim.app.respond(rung.offered, 180);
  sim.advance(199);
  expect([silent.flow.kinds(), rung.flow.kinds()]).toEqual([[100], [180]]);
});

test('an INVITE with the Call-ID of an unanswered one gets 482', () => {
  const sim = new Simulation();
  const { flow, offered } = sim.ringIn('udp');
  flow.receive(request('INVITE', { 'Call-ID': offered.callId }));
  sim.app.respond(offered, 407);
  flow.receive(request('INVITE', { 'Call-ID': offered.callId }));
  expect([flow.kinds(), sim.app.kinds()]).toEqual([[482, 407], ['INVITE']]);
});

test('the topmost Via names the true source, whatever it claimed', () => {
  const sim = new Simulation();
  const flow = sim.flow('udp', 4000);
  flow.receive(request('INVITE', { Via: 'SIP/2.0/UDP a.test;received=192.0.2.9;rport=1;branch=z9hG4bKx' }));
  sim.advance(200);
  expect(header(flow.sent[0], 'Via')).toBe(
    'SIP/2.0/UDP a.test;branch=z9hG4bKx;rport=4000;received=192.0.2.1',
  );
});
