import { describe, expect, test } from 'vitest';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { headerValues } from '../syntax/message.ts';
import { header, inDialog, request, response } from '../testing/messages.ts';
import { NOTHING, Simulation } from '../testing/simulation.ts';

const ROUTES = ['<sip:one.test;lr>', '<sip:two.test;lr>'];

describe('the route set', () => {
  test('is echoed and kept in order by the UAS', () => {
    const sim = new Simulation();
    const { answer } = sim.callIn('udp', { 'Record-Route': ROUTES.join() });
    const bye = sim.app.inDialog(answer, 'BYE');
    expect(headerValues(answer.headers, 'Record-Route')).toEqual(ROUTES);
    expect([bye.uri, ...headerValues(bye.headers, 'Route')]).toEqual(['sip:alice@peer.test', ...ROUTES]);
  });

  test('is reversed by the UAC', () => {
    const { ack } = new Simulation().callOut('tls', { 'Record-Route': ROUTES });
    expect(headerValues(ack.headers, 'Route')).toEqual(ROUTES.toReversed());
  });

  test('puts a strict router in the Request-URI', () => {
    const { ack } = new Simulation().callOut('udp', { 'Record-Route': '<sip:old.test>' });
    expect([ack.uri, header(ack, 'Route')]).toEqual(['sip:old.test', '<sip:bob@peer.test>']);
  });
});

describe('a 2xx', () => {
  test('from a second fork is acknowledged and hung up unseen', () => {
    const sim = new Simulation();
    const { flow, invite } = sim.callOut('udp');
    flow.receive(response(invite, 200, {}, { tag: 'fork' }));
    expect(flow.take()).toMatchObject(['ACK', 'BYE'].map((method) => ({ method, toTag: 'fork' })));
    expect([sim.app.kinds(), sim.remains.dialogs]).toEqual([[], 1]);
  });

  test('without a Contact is hung up and becomes a 502', () => {
    const sim = new Simulation();
    const { flow, invite } = sim.ringOut('udp');
    flow.receive(response(invite, 200, { Contact: undefined }));
    expect([flow.kinds(), sim.app.kinds()]).toEqual([['ACK', 'BYE'], [502]]);
  });

  test('that the application never acknowledges is hung up', () => {
    const sim = new Simulation();
    const { flow, invite } = sim.ringOut('tcp');
    flow.receive(response(invite, 200));
    sim.advance(32_000);
    expect(flow.kinds()).toEqual(['ACK', 'BYE']);
    expect(sim.app.take()[1]).toMatchObject({ method: 'BYE', txn: 'unsolicited' });
  });

  test('is acknowledged before our BYE leaves', () => {
    const sim = new Simulation();
    const { flow, offered } = sim.ringIn('udp');
    const answer = sim.app.respond(offered, 200);
    sim.app.inDialog(answer, 'BYE');
    expect([flow.kinds(), sim.remains.dialogs]).toEqual([[200], 0]);
    flow.receive(inDialog(answer, 'ACK', 1));
    expect([flow.kinds(), sim.app.kinds()]).toEqual([['BYE'], []]);
  });
});

describe('a request in a dialog', () => {
  test('gets 481 with a wrong tag, 500 out of order, and 501 with a method that hides BYE', () => {
    const sim = new Simulation();
    const { flow, answer } = sim.callIn('tcp');
    flow.receive(inDialog(answer, 'BYE', 2, { From: '<sip:alice@peer.test>;tag=other' }));
    flow.receive(inDialog(answer, 'INFO', 5));
    flow.receive(inDialog(answer, 'INFO', 4));
    flow.receive(inDialog(answer, 'B%59E', 6));
    expect([flow.kinds(), sim.app.kinds()]).toEqual([[481, 500, 501], ['INFO']]);
  });

  test('cannot overlap an INVITE, in either direction', () => {
    const sim = new Simulation();
    const { flow, answer } = sim.callIn('tcp');
    const ours = sim.app.inDialog(answer, 'INVITE');
    flow.receive(inDialog(answer, 'INVITE', 2));
    flow.receive(response(ours, 491));
    flow.receive(inDialog(answer, 'INVITE', 3));
    flow.receive(inDialog(answer, 'INVITE', 4));
    expect(header(flow.sent.at(-1), 'Retry-After')).toMatch(/^\d+$/);
    sim.app.inDialog(answer, 'INVITE');
    sim.advance(50);
    expect(flow.kinds()).toEqual(['INVITE', 491, 'ACK', 500]);
    expect(sim.app.kinds()).toEqual([491, 'INVITE', 491]);
  });

  test('refreshes the target only if it succeeds', () => {
    const sim = new Simulation();
    const { flow, answer } = sim.callIn('tcp');
    for (const status of [200, 488]) {
      flow.receive(inDialog(answer, 'UPDATE', status, { Contact: `<sip:${status}@peer.test>` }));
      sim.app.respond(sim.app.take()[0], status);
    }
    expect(sim.app.inDialog(answer, 'INFO').uri).toBe('sip:200@peer.test');
  });

  test('that is a BYE ends the dialog and its re-INVITE, whatever the response', () => {
    const sim = new Simulation();
    const { flow, answer } = sim.callIn('tcp');
    flow.receive(inDialog(answer, 'INVITE', 2));
    flow.receive(inDialog(answer, 'BYE', 3));
    sim.app.respond(sim.app.take().at(-1), 403);
    expect(flow.kinds()).toEqual([487, 403]);
    expect(sim.app.inDialog(answer, 'BYE').refusal).toBe('unable to find dialog');
  });

  test('that is a BYE cancels an early dialog', () => {
    const sim = new Simulation();
    const { flow, offered } = sim.ringIn('tcp');
    flow.receive(inDialog(sim.app.respond(offered, 180), 'BYE', 2));
    expect([flow.kinds(), sim.app.kinds()]).toEqual([[180, 200, 487], ['CANCEL']]);
  });
});

describe('when the flow closes', () => {
  test('a WebSocket dialog waits 45 s, answering 410, and then ends', () => {
    const sim = new Simulation();
    const { flow, answer } = sim.callIn('wss');
    flow.close();
    sim.app.inDialog(answer, 'INFO');
    sim.advance(44_950);
    expect(sim.app.kinds()).toEqual([410]);
    sim.advance(100);
    expect(sim.app.take()).toMatchObject([{ method: 'BYE', txn: 'unsolicited', dialog: answer.dialog }]);
    expect([sim.dialled, sim.remains]).toEqual([[], NOTHING]);
  });

  test('a new WebSocket takes the dialog over', () => {
    const sim = new Simulation();
    const { flow, answer } = sim.callIn('wss');
    flow.close();
    const next = sim.flow('wss');
    next.receive(inDialog(answer, 'INFO', 2));
    sim.app.respond(sim.app.take()[0], 200);
    sim.advance(60_000);
    sim.app.inDialog(answer, 'BYE');
    expect(next.kinds()).toEqual([200, 'BYE']);
  });

  test('a request that the application refuses moves nothing', () => {
    const sim = new Simulation();
    const { flow, answer } = sim.callIn('wss');
    const other = sim.flow('wss');
    other.receive(inDialog(answer, 'OPTIONS', 2));
    sim.app.respond(sim.app.take()[0], 403);
    sim.app.inDialog(answer, 'BYE');
    expect([flow.kinds(), other.kinds()]).toEqual([['BYE'], [403]]);
  });

  test.each([
    ['tcp', { Contact: '<sip:a.test:7000;transport=tcp;ob>' }, ['tcp|a.test|7000']],
    ['tls', { 'Record-Route': ROUTES }, ['tls|one.test|5061']],
    ['tls', { Contact: '<sips:a.test;transport=tcp>' }, ['tls|a.test|5061']],
    ['tls', { Contact: '<sip:a.test;transport=tcp>' }, []],
    ['tcp', { Contact: '<sip:a.test;transport=ws>' }, []],
  ])('a %s dialog with %j dials %j', (transport, headers, dialled) => {
    const sim = new Simulation();
    const { flow, answer } = sim.callIn(transport, headers);
    flow.close();
    sim.app.inDialog(answer, 'BYE');
    sim.advance(50);
    expect(sim.dialled.map(({ key }) => key)).toEqual(dialled);
    expect(sim.app.kinds()).toEqual(dialled.length ? [] : [410]);
  });
});

test('a dialog that nobody ends has a last day', () => {
  const sim = new Simulation();
  const { flow } = sim.callIn('udp');
  sim.advance(EDGE_LIMITS.dialogMs);
  expect([flow.kinds(), sim.app.kinds()]).toEqual([['BYE'], ['BYE']]);
});

test("an application cannot touch another's calls, and its own end with it", () => {
  const sim = new Simulation();
  const [call, incoming, outgoing] = [sim.callIn('tcp'), sim.ringIn('tcp'), sim.ringOut('tcp')];
  outgoing.flow.receive(response(outgoing.invite, 100));
  expect(sim.connectApp().inDialog(call.answer, 'BYE').refusal).toBe('unable to find dialog');
  sim.app.session.close();
  expect([call, incoming, outgoing].map(({ flow }) => flow.kinds())).toEqual([['BYE'], [503], ['CANCEL']]);
  call.flow.receive(request('OPTIONS'));
  sim.advance(64_000);
  expect([call.flow.kinds(), sim.remains]).toEqual([[504], NOTHING]);
});
