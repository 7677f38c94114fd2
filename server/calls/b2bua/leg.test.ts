/** A call whose parties lose their connections, on real sockets. */
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import {
  CLAIM_HEADER,
  createOwner,
  OWNER_HEADER,
  SIGNALLING_LOST,
} from '../../../shared/sip/dialog-owner.ts';
import { federate, startHome } from '../../testing/home.ts';
import { connectPhone, decline, sdp } from '../../testing/phone.ts';
import { HEARTBEAT_MS } from './leg.ts';

const WS = { transport: 'ws' };
let home: Awaited<ReturnType<typeof startHome>>;
let away: typeof home;

beforeAll(async () => {
  [home, away] = await Promise.all([startHome('minitrue.org'), startHome('miniluv.org')]);
  await federate(home, away);
});
afterEach(() => vi.useRealTimers());
afterAll(() => Promise.all([home.close(), away.close()]));

/** Each end has its phone, the message that opened its dialog, and the key that owns it. */
async function owned(calleeHome = home) {
  const phones = [await home.phone(WS), await calleeHome.registered(WS)];
  const owners = [await createOwner(), await createOwner()];
  const call = await phones[0].call(phones[1], { headers: { [OWNER_HEADER]: owners[0].publicKey } });
  const invite = await phones[1].receive('INVITE');
  phones[1].respond(invite, 200, sdp(), { [OWNER_HEADER]: owners[1].publicKey });
  const answer = await call.final();
  await phones[1].receive('ACK');
  expect(invite.text + answer.text).not.toContain(OWNER_HEADER);
  return [answer, invite].map((opener, i) => ({ phone: phones[i], owner: owners[i], opener, cseq: 100 }));
}

const send = (end, phone, method, body = '', headers = {}) =>
  phone.inDialog(end.opener, method, body, { headers, cseq: ++end.cseq });

const claim = async (end, phone, jws) =>
  (await send(end, phone, 'OPTIONS', '', { [CLAIM_HEADER]: jws }).final()).status;

/** The old socket stays open and says nothing, as after a change of network. */
async function move(end) {
  const phone = await end.phone.home.phone(WS);
  expect(await claim(end, phone, await end.owner.claim(end.opener.callId))).toBe(200);
  end.phone = phone;
}

async function restartAndEnd(caller, callee) {
  const restart = send(caller, caller.phone, 'INVITE', sdp('again'));
  callee.phone.respond(await callee.phone.receive('INVITE'), 200, sdp('moved'));
  expect((await restart.final()).text).toContain('s=moved');
  await send(caller, caller.phone, 'BYE').final();
  const bye = await callee.phone.receive('BYE');
  expect(bye.get('Reason')).toBeUndefined();
  callee.phone.respond(bye, 200);
  await Promise.all([home.idle(), away.idle()]);
}

test('an offer that went to a dead socket is given back when its party returns', async () => {
  const [caller, callee] = await owned(away);
  const lost = send(caller, caller.phone, 'INVITE', sdp());
  await callee.phone.receive('INVITE');
  await move(callee);
  expect((await lost.final()).status).toBe(491);
  await restartAndEnd(caller, callee);
});

test('a caller who moves before it has acknowledged an answer can offer again', async () => {
  const [caller, callee] = await owned();
  send(caller, caller.phone, 'INVITE', sdp());
  callee.phone.respond(await callee.phone.receive('INVITE'), 200, sdp());
  await caller.phone.next((m) => m.status === 200 && m.cseq === caller.cseq);
  await Promise.all([move(caller), move(callee)]);
  await restartAndEnd(caller, callee);
});

test('an offer for a party without a connection is to be tried again', async () => {
  const [caller, callee] = await owned();
  callee.phone.close();
  expect((await send(caller, caller.phone, 'INVITE', sdp()).final()).status).toBe(491);
  await move(callee);
  await restartAndEnd(caller, callee);
});

test('only a fresh claim under the owner’s key moves a leg', async () => {
  const [caller, callee] = await owned();
  const { callId } = callee.opener;
  const used = await callee.owner.claim(callId);
  callee.phone = await home.phone(WS);
  expect(await claim(callee, callee.phone, used)).toBe(200);

  const other = await home.phone(WS);
  const bad = ['', 'a.b.c', used, await caller.owner.claim(callId), await callee.owner.claim('another call')];
  for (const jws of bad) expect(await claim(callee, other, jws)).toBe(403);
  expect((await send(callee, other, 'INVITE', sdp()).final()).status).toBe(403);
  await restartAndEnd(caller, callee);
  expect(other.seen.filter(({ status }) => !status)).toEqual([]);
});

test('a party that stays away is given up, and the other learns that nobody hung up', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'], shouldAdvanceTime: true });
  const [caller, callee] = await owned(away);
  caller.phone.close();
  vi.advanceTimersByTime(HEARTBEAT_MS);
  callee.phone.respond(await callee.phone.receive('OPTIONS'), 200);
  vi.advanceTimersByTime(HEARTBEAT_MS);
  const bye = await callee.phone.receive('BYE');
  expect(bye.get('Reason')).toBe(SIGNALLING_LOST);
  callee.phone.respond(bye, 200);
  await Promise.all([home.idle(), away.idle()]);
});

test('a registration with a reg-id takes the place of its device’s last', async () => {
  const headers = { Contact: '<sip:line@handset.invalid;transport=ws>;reg-id=1' };
  const before = await home.phone(WS);
  const after = await connectPhone(home, before.credentials, WS);
  for (const phone of [before, after]) await phone.register({ headers });
  const call = await (await home.phone()).call(after);
  await decline(after);
  expect((await call.final()).status).toBe(603);
  expect(before.rings()).toBe(0);
  after.close();
});
