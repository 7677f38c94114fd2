import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { LINK_ROUTES } from '../../../shared/links/api.ts';
import { guest, lineOf, member } from '../../home/links/testing/people.ts';
import { startHome } from '../../testing/home.ts';
import { sdp } from '../../testing/phone.ts';
import { withServers } from '../../testing/stores.ts';

let home;
beforeAll(async () => {
  home = await startHome('minitrue.test');
});
afterAll(async () => {
  await home.idle();
  await home.close();
});

async function staff(count, at = home) {
  const members = await Promise.all(Array.from({ length: count }, () => member(at)));
  const line = await lineOf(...members);
  for (const one of members) await one.stand(line.id, 'on_duty');
  return { ...line, members, phones: await Promise.all(members.map((one) => one.browser())) };
}

async function offered(phone, status) {
  const invite = await phone.receive('INVITE');
  phone.respond(invite, status, status === 200 ? sdp('answer') : '');
  return invite;
}

async function cancelled(phone, invite) {
  const cancel = await phone.receive('CANCEL');
  phone.respond(cancel, 200);
  phone.respond(invite, 487);
  return cancel;
}

async function hangUp(caller, answer, phone) {
  await caller.inDialog(answer, 'BYE').final();
  phone.respond(await phone.receive('BYE'), 200);
}

test.concurrent('those on duty ring, a refusal stops nobody else, and the first to answer takes the call', async () => {
  const { id, alias, members, phones } = await staff(4);
  const [quick, slow, unwilling, resting] = phones;
  await members[3].stand(id, 'off_duty');
  const caller = await guest(home, alias);
  const call = await caller.dial();
  const [first, second] = [await offered(quick, 180), await offered(slow, 180)];
  await offered(unwilling, 603);
  await unwilling.receive('ACK');
  quick.respond(first, 200, sdp('answer'));
  const answer = await call.final();
  expect((await cancelled(slow, second)).get('Reason')).toContain('cause=200');
  expect([caller.seen.map(({ status }) => status).filter((one) => one > 100), resting.rings()]).toEqual([
    [407, 180, 200],
    0,
  ]);
  await hangUp(caller, answer, quick);
});

test.concurrent('with nobody on duty a caller gets 480, and a refusal looks like no answer', async () => {
  const { id, alias, members, phones } = await staff(1);
  const call = await (await guest(home, alias)).dial();
  phones[0].respond(await offered(phones[0], 180), 603);
  expect((await call.final()).status).toBe(408);
  await members[0].stand(id, 'off_duty');
  expect((await (await (await guest(home, alias)).dial()).final()).status).toBe(480);
});

test.concurrent('callers wait in order while a member is busy, whose idle device stays quiet', async () => {
  const { alias, members, phones } = await staff(1);
  const [[busy], idle] = [phones, await members[0].browser()];
  const [first, second] = [await guest(home, alias), await guest(home, alias)];
  const body = sdp('first');
  const call = await first.dial(alias, { body });
  const stray = await offered(idle, 180);
  await offered(busy, 486);
  await cancelled(idle, stray);
  expect(await first.waits()).toBe(0);
  const next = await second.dial();
  expect(await second.waits()).toBe(1);

  expect((await offered(busy, 200)).text).toContain(body);
  const answer = await call.final();
  expect(idle.rings()).toBe(1);
  await Promise.all([offered(busy, 486), offered(idle, 486)]);
  expect(await second.waits()).toBe(0);
  next.cancel();
  expect((await next.final()).status).toBe(487);
  await hangUp(first, answer, busy);
});

test.concurrent('the queue is bounded, a pause keeps those who wait, and revoking the link empties it', async () => {
  const { alias, members, phones } = await staff(1);
  const calls = [];
  let invite;
  for (let place = 0; place < CALL_LIMITS.queue; place++) {
    const caller = await guest(home, alias);
    calls.push(await caller.dial());
    if (place === 0) invite = await offered(phones[0], 180);
    else expect(await caller.waits()).toBe(place);
  }
  expect((await (await (await guest(home, alias)).dial()).final()).status).toBe(486);
  await members[0].ask(LINK_ROUTES.pause, { alias, paused: true });
  expect((await (await (await guest(home, alias)).dial()).final()).status).toBe(480);
  phones[0].respond(invite, 603);
  expect((await calls.shift().final()).status).toBe(408);
  invite = await offered(phones[0], 180);
  await members[0].ask(LINK_ROUTES.revoke, { alias });
  for (const call of calls) expect((await call.final()).status).toBe(480);
  await cancelled(phones[0], invite);
});

test.concurrent('while one member is in a call, the guest after one whom the other declined rings that other', async () => {
  const { id, alias, members, phones } = await staff(2);
  const [busy, free] = phones;
  const [first, second] = [await guest(home, alias), await guest(home, alias)];
  const declined = await first.dial();
  await offered(busy, 486);
  free.respond(await offered(free, 180), 603);
  const body = sdp('second');
  const call = await second.dial(alias, { body });
  expect((await offered(free, 200)).text).toContain(body);
  await hangUp(second, await call.final(), free);
  const shifts = await (await members[1].ask(LINK_ROUTES.shifts, undefined, 'GET')).json();
  expect(shifts).toMatchObject([{ id, isOpen: true, waits: [expect.any(Number)] }]);
  declined.cancel();
  await expect
    .poll(async () => (await (await members[1].ask(LINK_ROUTES.figures, { id })).json()).days)
    .toMatchObject([{ offered: 2, answered: 1, abandoned: 1, missed: 0 }]);
});

test.concurrent("callers keep their order while the only member's page is closed", async () => {
  const { alias, members, phones } = await staff(1);
  const [first, second] = [await guest(home, alias), await guest(home, alias)];
  const body = sdp('first');
  const call = await first.dial(alias, { body });
  await offered(phones[0], 180);
  const next = await second.dial();
  await second.waits();
  phones[0].close();
  expect(await first.waits()).toBe(0);
  await sleep(6000);
  const back = await members[0].browser();
  expect((await offered(back, 200)).text).toContain(body);
  next.cancel();
  expect((await next.final()).status).toBe(487);
  await hangUp(first, await call.final(), back);
}, 30_000);

test.concurrent("pausing a person's own link stops its ringing", async () => {
  const owner = await member(home);
  const [alias, phone] = [await owner.link(), await owner.browser()];
  const call = await (await guest(home, alias)).dial();
  const invite = await offered(phone, 180);
  await owner.ask(LINK_ROUTES.pause, { alias, paused: true });
  await cancelled(phone, invite);
  expect((await call.final()).status).toBe(480);
});

withServers('on two nodes', () => {
  test('a line has one queue, and rings a member on the other node', async () => {
    const a = await startHome('miniluv.test', '', {});
    const b = await a.addNode();
    onTestFinished(() => Promise.all([a.close(), b.close()]));
    const { alias, members, phones } = await staff(1, a);
    expect((await members[0].holdings()).lines).toMatchObject([{ standing: 'on_duty' }]);
    const [first, second] = [await guest(a, alias), await guest(b, alias)];
    const call = await first.dial();
    const invite = await offered(phones[0], 180);
    const next = await second.dial();
    expect(await second.waits()).toBe(1);
    call.cancel();
    await cancelled(phones[0], invite);
    expect((await offered(phones[0], 200)).get('Sotto-Link')).toBeDefined();
    expect((await next.final()).status).toBe(200);
  });
});
