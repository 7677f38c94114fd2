import { expect, test } from 'vitest';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { response } from '../testing/messages.ts';
import { NOTHING, Simulation } from '../testing/simulation.ts';

test.each([
  ['INVITE', 'udp', [0, 500, 1500, 3500, 7500, 15_500, 31_500]],
  ['OPTIONS', 'udp', [0, 500, 1500, 3500, 7500, 11_500, 15_500, 19_500, 23_500, 27_500, 31_500]],
  ['INVITE', 'tls', [0]],
])('an unanswered %s over %s is sent on schedule and ends in a made-up 408', (method, transport, times) => {
  const sim = new Simulation();
  sim.app.request(method, `sip:peer.test;transport=${transport}`);
  sim.advance(31_950);
  expect(sim.app.kinds()).toEqual([]);
  sim.advance(50);
  const [{ status, fields }] = sim.app.take();
  expect([status, ...fields.slice(2, 7)]).toEqual([408, 'network', '0', transport, '', '0']);
  expect(sim.dialled[0].sent.map(({ at }) => at)).toEqual(times);
  expect(sim.remains).toEqual(NOTHING);
});

test('a provisional response slows a non-INVITE request to T2', () => {
  const sim = new Simulation();
  const options = sim.app.request('OPTIONS', 'sip:peer.test');
  sim.dialled[0].receive(response(options, 100));
  sim.advance(9000);
  expect(sim.dialled[0].sent.map(({ at }) => at)).toEqual([0, 500, 4500, 8500]);
});

test('each copy of a failure is acknowledged, and one is passed up', () => {
  const sim = new Simulation();
  const { flow, invite } = sim.ringOut('udp');
  for (const status of [100, 486, 486, 180]) flow.receive(response(invite, status));
  const ack = { method: 'ACK', toTag: 'bob', via: invite.via };
  expect(flow.take()).toMatchObject([ack, ack]);
  expect(sim.app.kinds()).toEqual([486]);
});

test('each copy of a 2xx draws the same ACK', () => {
  const sim = new Simulation();
  const { flow, invite, ack } = sim.callOut('udp');
  flow.receive(response(invite, 200));
  expect([flow.take(), sim.app.kinds()]).toEqual([[ack], []]);
});

test('a CANCEL waits for a provisional response, and the INVITE ends without its 487', () => {
  const sim = new Simulation();
  const { flow, invite } = sim.ringOut('tcp');
  sim.app.cancel(invite);
  expect(flow.kinds()).toEqual([]);
  flow.receive(response(invite, 100));
  flow.receive(response(flow.take()[0], 200));
  sim.advance(32_000);
  expect([sim.app.kinds(), sim.remains]).toEqual([[487], NOTHING]);
});

test('timer C cancels endless ringing, and a late answer is hung up', () => {
  const sim = new Simulation();
  const { flow, invite } = sim.ringOut('tcp');
  flow.receive(response(invite, 180));
  sim.advance(EDGE_LIMITS.ringingMs);
  flow.receive(response(invite, 200));
  expect(flow.kinds()).toEqual(['CANCEL', 'ACK', 'BYE']);
  expect(sim.app.kinds()).toEqual([180, 408]);
});

test('stray responses, and those from another connection, are dropped', () => {
  const sim = new Simulation();
  const { flow, invite } = sim.ringOut('tls');
  flow.receive(response(sim.ringOut('tls').invite, 200));
  sim.flow('udp').receive(response(invite, 200));
  expect([flow.kinds(), sim.app.kinds()]).toEqual([[], []]);
});
