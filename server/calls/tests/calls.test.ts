import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { startHome } from '../../testing/home.ts';
import { connect, sdp, talk } from '../../testing/phone.ts';

let home;
beforeAll(async () => {
  home = await startHome('localhost');
});
afterEach(() => home.idle());
afterAll(() => home.close());

const pair = async (options = {}) => [await home.phone(options), await home.registered(options)];

describe.each(['udp', 'tcp', 'tls', 'ws', 'wss'])('over %s', (transport) => {
  test('a call carries both bodies unchanged, and either side ends it', async () => {
    const [caller, callee] = await pair({ transport });
    const { invite, answer } = await talk(caller, callee, { body: sdp('offer') });
    expect([invite.body, answer.body]).toEqual([sdp('offer'), sdp('answer')]);
    expect(invite.get('From')).toContain(`<sip:${caller.user}@localhost>`);

    const second = await connect(caller, callee);
    expect((await callee.inDialog(second.invite, 'BYE').final()).status).toBe(200);
    caller.respond(await caller.receive('BYE'), 200);
  });
});

test('no header or address of one side reaches the other', async () => {
  const [caller, callee] = await pair();
  const headers = { 'User-Agent': 'telltale', Subject: 'telltale', 'Sotto-Provenance': 'telltale' };
  const call = await caller.call(callee, { headers: { ...headers, 'Call-ID': 'telltale' } });
  const invite = await callee.receive('INVITE');
  callee.respond(invite, 180, '', headers);
  callee.respond(invite, 603, '', headers);
  expect(invite.text).not.toMatch(/telltale|handset/);
  expect((await call.ringing()).text + (await call.final()).text).not.toMatch(
    /User-Agent|Subject|Sotto-|Because/,
  );
});

test('CANCEL stops the ringing', async () => {
  const [caller, callee] = await pair();
  const call = await caller.call(callee);
  const invite = await callee.receive('INVITE');
  callee.respond(invite, 180);
  await call.ringing();
  call.cancel();
  expect((await call.final()).status).toBe(487);
  callee.respond(await callee.receive('CANCEL'), 200);
  callee.respond(invite, 487);
});

test('an answer that crosses the CANCEL is hung up', async () => {
  const [caller, callee] = await pair();
  const call = await caller.call(callee);
  const invite = await callee.receive('INVITE');
  call.cancel();
  expect((await call.final()).status).toBe(487);
  callee.respond(invite, 200, sdp());
  callee.respond(await callee.receive('BYE'), 200);
});

test('a BYE right behind the answer leaves neither leg up', async () => {
  const [caller, callee] = await pair();
  const call = await caller.call(callee);
  const invite = await callee.receive('INVITE');
  callee.respond(invite, 200, sdp());
  callee.inDialog(invite, 'BYE');
  const { status } = await call.final();
  expect([200, 487]).toContain(status);
  if (status === 200) caller.respond(await caller.receive('BYE'), 200);
});

test("one device's refusal leaves the others ringing, unless its person declined", async () => {
  const [caller, first] = await pair();
  const second = await home.registered({ user: first.user });
  const call = await caller.call(first);
  first.respond(await first.receive('INVITE'), 603);
  await first.receive('ACK');
  second.respond(await second.receive('INVITE'), 200, sdp());
  await caller.inDialog(await call.final(), 'BYE').final();
  second.respond(await second.receive('BYE'), 200);

  const declined = await caller.call(first);
  const invites = [await first.receive('INVITE'), await second.receive('INVITE')];
  second.respond(invites[1], 180);
  for (const status of [180, 603]) first.respond(invites[0], status);
  expect((await declined.final()).status).toBe(603);
  second.respond(await second.receive('CANCEL'), 200);
  second.respond(invites[1], 487);
});

test('all devices ring; the first to answer gets the call and the rest stop', async () => {
  const [caller, first] = await pair();
  const second = await home.registered({ user: first.user, transport: 'ws' });
  const call = await caller.call(first);
  const invites = [await first.receive('INVITE'), await second.receive('INVITE')];
  first.respond(invites[0], 180);
  second.respond(invites[1], 200, sdp('second'));
  const answer = await call.final();
  expect(answer.body).toBe(sdp('second'));
  const cancel = await first.receive('CANCEL');
  expect(cancel.get('Reason')).toBe('SIP;cause=200');
  first.respond(cancel, 200);
  first.respond(invites[0], 487);
  await caller.inDialog(answer, 'BYE').final();
  second.respond(await second.receive('BYE'), 200);
});

test('a re-INVITE crosses in either direction, also after one was refused', async () => {
  const [caller, callee] = await pair();
  const { invite, answer } = await connect(caller, callee);
  for (const [from, opener, to, status] of [
    [caller, answer, callee, 488],
    [caller, answer, callee, 200],
    [callee, invite, caller, 200],
  ]) {
    const [offer, reply] = [sdp(), status === 200 ? sdp() : ''];
    const sent = from.inDialog(opener, 'INVITE', offer);
    const received = await to.receive('INVITE');
    expect(received.body).toBe(offer);
    to.respond(received, status, reply);
    expect(await sent.final()).toMatchObject({ status, body: reply });
    await to.receive('ACK');
  }
  expect((await caller.inDialog(answer, 'REFER').final()).status).toBe(405);
  await caller.inDialog(answer, 'BYE').final();
  callee.respond(await callee.receive('BYE'), 200);
});

test('a device that was removed does not ring', async () => {
  const [caller, removed] = await pair();
  const kept = await home.registered({ user: removed.user });
  await home.domain.devices.remove((await home.domain.devices.of(removed.user))[0].id);
  await talk(caller, kept);
  expect(removed.rings()).toBe(0);
});

test('malformed SIP gets a 400 or nothing, and the next call works', async () => {
  const [caller, callee] = await pair({ transport: 'udp' });
  caller.write('\0\xff not SIP\r\n\r\n');
  const headers = {
    From: '<sip:a@b.test>;tag=1',
    To: '<sip:c@localhost>',
    'Call-ID': 'x',
    'Max-Forwards': 'many',
  };
  caller.send({ method: 'OPTIONS', uri: 'sip:localhost', body: '', headers });
  const { answer } = await talk(caller, callee);
  expect(answer.status).toBe(200);
});

test('a request over 8 KB gets 513', async () => {
  const caller = await home.phone({ transport: 'ws' });
  const headers = { From: '<sip:a@localhost>;tag=1', To: '<sip:b@localhost>', 'Call-ID': 'large' };
  const sent = caller.send({
    method: 'INVITE',
    uri: 'sip:b@localhost',
    body: sdp('x'.repeat(8192)),
    headers,
  });
  expect((await sent.final()).status).toBe(513);
});

test('ringing ends by itself', async () => {
  const hasty = await startHome('hasty.test', 'ring_seconds = 1\n');
  try {
    const [caller, callee] = [await hasty.phone(), await hasty.registered()];
    const call = await caller.call(callee);
    const invite = await callee.receive('INVITE');
    callee.respond(invite, 180);
    expect((await call.final()).status).toBe(408);
    callee.respond(await callee.receive('CANCEL'), 200);
    callee.respond(invite, 487);
    await hasty.idle();
  } finally {
    await hasty.close();
  }
});

test('a server that stops hangs its calls up', async () => {
  const [caller, callee] = await pair();
  await connect(caller, callee);
  await home.restart();
  expect((await caller.receive('BYE')).method).toBe('BYE');
  expect((await callee.receive('BYE')).method).toBe('BYE');
});
