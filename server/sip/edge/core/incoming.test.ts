import { expect, test } from 'vitest';
import { header, request } from '../testing/messages.ts';
import { Simulation } from '../testing/simulation.ts';

test.each([
  ['tls', 'sips:bob@edge.test', {}, 'sips'],
  ['tls', 'sip:bob@edge.test', { Contact: '<sips:alice@peer.test>' }, 'sips'],
  ['tls', 'sip:bob@edge.test', { 'Record-Route': '<sips:one.test;lr>' }, 'sips'],
  ['tls', 'sip:bob@edge.test', {}, 'sip'],
  ['tcp', 'sips:bob@edge.test', {}, 'sip'],
])('over %s, an INVITE for %s with %j is answered with a %s Contact', (transport, uri, headers, scheme) => {
  const sim = new Simulation();
  sim.flow(transport).receive(request('INVITE', headers, '', uri));
  expect(header(sim.app.respond(sim.app.take()[0], 200), 'Contact')).toMatch(`<${scheme}:`);
});

test('a REGISTER is in no dialog, even if it repeats the tag of its challenge', () => {
  const sim = new Simulation();
  const To = '<sip:bob@edge.test>;tag=challenge';
  sim.flow('udp').receive(request('REGISTER', { To }));
  expect(header(sim.app.respond(sim.app.take()[0], 200, { To }), 'To')).toBe(To);
});

test('an unknown method gets 501, where 503 would have a proxy shun this server', () => {
  const flow = new Simulation().flow('tcp');
  flow.receive(request('PING'));
  expect(flow.kinds()).toEqual([501]);
});

test('an escaped Contact user is the same user (RFC 3261 §19.1.4)', () => {
  const sim = new Simulation();
  const flow = sim.flow('tcp');
  sim.app.request('INVITE', sim.register(flow, '%2B1'), {}, 'sip:+1@edge.test');
  expect(flow.kinds()).toEqual(['INVITE']);
});
