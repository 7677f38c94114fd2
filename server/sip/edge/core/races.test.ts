/** Messages that cross, get lost, or come over another connection (RFC 5407). */
import { describe, expect, test } from 'vitest';
import { fromCallee, inDialog, request, response, SDP } from '../testing/messages.ts';
import { NOTHING, Simulation } from '../testing/simulation.ts';
import { UNHEARD_MS } from '../transaction/client.ts';

describe('a re-INVITE that overtakes the ACK', () => {
  test('stands for it', () => {
    const sim = new Simulation();
    const flow = sim.flow('udp');
    flow.receive(request('INVITE', {}, SDP));
    const answer = sim.app.respond(sim.app.take()[0], 200, {}, SDP);
    flow.receive(inDialog(answer, 'INVITE', 2));
    sim.app.respond(sim.app.take()[0], 200);
    flow.receive(inDialog(answer, 'ACK', 2));
    sim.advance(40_000);
    expect([flow.kinds(), sim.remains.dialogs]).toEqual([[200, 200], 1]);
  });

  test('gets 491 if that ACK owes an answer', () => {
    const sim = new Simulation();
    const { flow, offered } = sim.ringIn('udp');
    flow.receive(inDialog(sim.app.respond(offered, 200, {}, SDP), 'INVITE', 2));
    expect(flow.kinds()).toEqual([200, 491]);
  });
});

test.each(['INFO', 'UPDATE', 'INVITE'])('an early %s is put off, since 481 would end the call', (method) => {
  const sim = new Simulation();
  const [caller, callee] = [sim.ringIn('tcp'), sim.ringOut('tcp')];
  caller.flow.receive(inDialog(sim.app.respond(caller.offered, 180), method, 2));
  callee.flow.receive(fromCallee(response(callee.invite, 180), method, 1));
  callee.flow.receive(response(callee.invite, 486));
  callee.flow.receive(fromCallee(response(callee.invite, 180), method, 2));
  expect(caller.flow.kinds()).toEqual([180, 500]);
  expect(callee.flow.kinds()).toEqual([500, 'ACK', 481]);
});

describe('a browser that changes its network', () => {
  function moveTo(sim, options) {
    const next = sim.flow('wss');
    next.receive(options);
    sim.app.respond(sim.app.take()[0], 200);
    next.take();
    return next;
  }

  test('keeps its dialog when a request times out on the silent socket', () => {
    const sim = new Simulation();
    const { answer } = sim.callIn('wss');
    sim.app.inDialog(answer, 'INVITE');
    sim.advance(40_000);
    expect(sim.app.kinds()).toEqual([410]);
    const next = moveTo(sim, inDialog(answer, 'OPTIONS', 2));
    sim.app.inDialog(answer, 'BYE');
    expect(next.kinds()).toEqual(['BYE']);
  });

  test('gets the ACK that was lost with its last socket', () => {
    const sim = new Simulation();
    const flow = sim.flow('wss');
    const invite = sim.app.request('INVITE', sim.register(flow));
    const ok = response(invite, 200);
    flow.receive(ok);
    sim.app.inDialog(sim.app.take()[0], 'ACK');
    const next = moveTo(sim, fromCallee(ok, 'OPTIONS', 1));
    const stranger = sim.flow('wss');
    for (const source of [next, stranger]) source.receive(ok);
    stranger.receive(response(invite, 200, {}, { tag: 'fork' }));
    expect([next.kinds(), stranger.kinds(), sim.remains.dialogs]).toEqual([['ACK'], [], 1]);
  });
});

test.each([
  ['a re-INVITE moves', 'tls', 'tls', 'INVITE', {}, true],
  ['no other request moves', 'tls', 'tls', 'INFO', {}, false],
  ['no other transport moves', 'tls', 'tcp', 'INVITE', {}, false],
  ['no datagram, whose source may be forged, moves', 'udp', 'udp', 'INVITE', {}, false],
  ['nothing moves past its proxy', 'tls', 'tls', 'INVITE', { 'Record-Route': '<sip:one.test;lr>' }, false],
])("%s a phone's dialog to its new connection", (_, before, after, method, headers, moves) => {
  const sim = new Simulation();
  const { answer } = sim.callIn(before, headers);
  const next = sim.flow(after);
  next.receive(inDialog(answer, method, 2));
  sim.app.respond(sim.app.take()[0], 200);
  sim.app.inDialog(answer, 'BYE');
  expect(next.kinds().includes('BYE')).toBe(moves);
});

test('a dialog stays on an open connection that the edge dialled and checked', () => {
  const sim = new Simulation();
  const { flow, answer } = sim.callOut('tls');
  sim.flow('tls').receive(fromCallee(answer, 'INVITE', 1));
  sim.app.respond(sim.app.take()[0], 200);
  sim.app.inDialog(answer, 'BYE');
  expect(flow.kinds()).toEqual(['BYE']);
});

describe('a phone that is registered over UDP', () => {
  function ring() {
    const sim = new Simulation();
    const flow = sim.flow('udp');
    return { sim, flow, invite: sim.app.request('INVITE', sim.register(flow)) };
  }

  test.each([
    ['stays silent', undefined, []],
    ['rings late', 180, ['CANCEL']],
    ['answers late', 200, ['ACK', 'BYE']],
  ])('is given up early, and left in no call if it %s', (_, status, sent) => {
    const { sim, flow, invite } = ring();
    sim.advance(UNHEARD_MS);
    expect([flow.kinds(), sim.app.kinds()]).toEqual([Array(5).fill('INVITE'), [408]]);
    if (status) flow.receive(response(invite, status));
    expect(flow.kinds()).toEqual(sent);
    sim.advance(64_000);
    expect([sim.app.kinds(), sim.remains]).toEqual([[], NOTHING]);
  });

  test('may take its time once it has said 100', () => {
    const { sim, flow, invite } = ring();
    flow.receive(response(invite, 100));
    sim.advance(60_000);
    expect(sim.app.kinds()).toEqual([]);
  });
});
