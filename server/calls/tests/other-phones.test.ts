/** What RFC 3261 lets a phone do, and Sotto's own client never does. */
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { startHome } from '../../testing/home.ts';
import { connect, connectPhone, decline, sdp, talk } from '../../testing/phone.ts';

let home;
beforeAll(async () => {
  home = await startHome('minitrue.test');
});
afterEach(() => home.idle());
afterAll(() => home.close());

const pair = async () => [await home.phone(), await home.registered()];
const contact = (host, params = '') => `<sip:line@${host}.invalid>${params}`;

async function hangUp(caller, callee, answer) {
  await caller.inDialog(answer, 'BYE').final();
  callee.respond(await callee.receive('BYE'), 200);
}

test('a request that requires an extension gets 420, in a call too', async () => {
  const [caller, callee] = await pair();
  const headers = { Require: '100rel , precondition' };
  const invite = await caller.prepareCall(callee);
  const refused = await caller.send({ ...invite, headers: { ...invite.headers, ...headers } }).final();
  expect([refused.status, refused.get('Unsupported')]).toEqual([420, '100rel, precondition']);

  const { answer } = await connect(caller, callee);
  expect((await caller.inDialog(answer, 'INVITE', sdp(), { headers }).final()).status).toBe(420);
  await hangUp(caller, callee, answer);
});

test('a body that is not SDP gets 415, and none 488', async () => {
  const [caller, callee] = await pair();
  const headers = { 'Content-Type': 'multipart/mixed;boundary=b' };
  const refused = await (await caller.call(callee, { headers })).final();
  expect([refused.status, refused.get('Accept')]).toEqual([415, 'application/sdp']);

  const { answer } = await connect(caller, callee);
  expect((await caller.inDialog(answer, 'INVITE', 'text', { headers }).final()).status).toBe(415);
  expect((await caller.inDialog(answer, 'INVITE').final()).status).toBe(488);
  await hangUp(caller, callee, answer);
});

test('a re-INVITE that the other party puts off is to be tried again', async () => {
  const [caller, callee] = await pair();
  const { answer } = await connect(caller, callee);
  for (const [headers, seen] of [
    [{ 'Retry-After': '3' }, 491],
    [{}, 488],
  ]) {
    const sent = caller.inDialog(answer, 'INVITE', sdp());
    callee.respond(await callee.receive('INVITE'), 500, '', headers);
    expect((await sent.final()).status).toBe(seen);
  }
  await hangUp(caller, callee, answer);
});

test("a status that the library does not know is one device's refusal", async () => {
  const [caller, first] = await pair();
  const second = await home.registered({ user: first.user });
  const call = await caller.call(first);
  first.respond(await first.receive('INVITE'), 607);
  await first.receive('ACK');
  second.respond(await second.receive('INVITE'), 200, sdp());
  await hangUp(caller, second, await call.final());
});

test('a REGISTER may withdraw one Contact and add another', async () => {
  const before = await home.phone();
  const after = await connectPhone(home, before.credentials, {});
  await before.register({ headers: { Contact: contact('old') } });
  const ok = await after.register({
    headers: { Contact: `${contact('old', ';expires=0')}, ${contact('new')}` },
  });
  expect(ok.all('Contact')).toEqual([contact('new', ';expires=3600')]);
  await talk(await home.phone(), after);
  expect(before.rings()).toBe(0);
  after.close();
});

test('the same Contact from a new port takes the place of the old one, and another does not', async () => {
  const before = await home.phone();
  const [after, other] = await Promise.all([1, 2].map(() => connectPhone(home, before.credentials, {})));
  await other.register({ headers: { Contact: contact('other') } });
  for (const phone of [before, after]) await phone.register();
  const call = await (await home.phone()).call(after);
  other.respond(await other.receive('INVITE'), 486);
  await decline(after);
  expect((await call.final()).status).toBe(603);
  expect(before.rings()).toBe(0);
  for (const phone of [after, other]) phone.close();
});

test.each([
  [
    'an escaped user',
    { Contact: '<sip:smith%40minitrue.test@handset.invalid>' },
    '3600',
    'smith%40minitrue.test',
  ],
  [
    'a telephone number',
    { Contact: '<sip:+15550100;ext=7@handset.invalid;user=phone>' },
    '3600',
    '+15550100%3Bext=7',
  ],
  ['no user', { Contact: 'sip:handset.invalid ; EXPIRES = 60' }, '60', undefined],
  ['a malformed lifetime', { Expires: 'Thu, 01 Dec 2033 16:00:00 GMT' }, '3600', 'line'],
  ['a lifetime with zeros', { Expires: '0060' }, '60', 'line'],
  [
    'a comma in its name',
    { Contact: '"Smith, W. <6079>" <SIP:line@[2001:db8::1]:5060>;q=0.5' },
    '3600',
    'line',
  ],
])('a phone registers and is rung with %s', async (_, headers, seconds, user) => {
  const [caller, callee] = [await home.phone(), await home.phone()];
  const ok = await callee.register({ headers });
  expect([ok.status, ok.get('Expires')]).toEqual([200, seconds]);
  const { invite } = await talk(caller, callee, {
    headers: { 'Content-Type': 'Application / SDP ; charset=utf-8' },
  });
  expect(/^sip:(.*)@/.exec(invite.uri)?.[1]).toBe(user);
  expect((await callee.register({ headers: { Contact: '*', Expires: '00' } })).status).toBe(200);
});

test('OPTIONS tells a proxy that a node is stopping', async () => {
  const phone = await home.phone();
  const headers = { From: '<sip:proxy.test>;tag=1', To: '<sip:minitrue.test>', 'Call-ID': 'probe' };
  const probe = () => phone.send({ method: 'OPTIONS', uri: 'sip:minitrue.test', body: '', headers }).final();
  expect((await probe()).status).toBe(200);
  await home.drain();
  expect((await probe()).status).toBe(503);
});
