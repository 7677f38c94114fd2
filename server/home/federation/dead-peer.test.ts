/** A peer that is down and says so. One that is silent takes minutes, and has a long test. */
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { ROUTES } from '../../../shared/api/home.ts';
import { isSignallingLost } from '../../../shared/sip/dialog-owner.ts';
import { Closers } from '../../base/closers.ts';
import { createLog } from '../../base/log.ts';
import { HEARTBEAT_MS } from '../../calls/b2bua/leg.ts';
import { connect } from '../../testing/phone.ts';
import { PeerOutages } from './outages.ts';
import { startNeighbours } from './testing/neighbours.ts';

const closers = new Closers();
let stage;
beforeAll(async () => {
  stage = await startNeighbours((close) => closers.defer(close));
});
afterAll(() => closers.close());
// A home names a peer only once, and keeps its document.
beforeEach(async () => {
  await stage.home.restart();
  stage.home.logs.length = 0;
  Object.assign(stage, { caller: await stage.home.phone(), callee: await stage.peer.registered() });
});

test('a peer that dies while it rings, and then refuses, is unreachable until it is back', async () => {
  const { sip, caller, callee, expectOutage, expectRecovery } = stage;
  const call = await caller.call(callee);
  callee.respond(await callee.receive('INVITE'), 180);
  await call.ringing();
  sip.cut();
  expect((await call.final()).status).toBe(502);
  await callee.receive('CANCEL');
  expect((await (await caller.call(callee)).final()).status).toBe(502);
  await expectOutage('sip', 503);
  await expectRecovery();
});

test('a domain that is no peer is never named', async () => {
  const { home } = stage;
  const outages = new PeerOutages(home.domain.peers, createLog({ write: (line) => home.logs.push(line) }));
  await outages.failed('minipax.test', 'sip', 503);
  expect([outages.list(), home.logs]).toEqual([[], []]);
});

test('an answer that overtakes the report of a failure has the last word', async () => {
  const { home, peer } = stage;
  const outages = new PeerOutages(home.domain.peers, createLog({ write() {} }));
  const reported = outages.failed(peer.name, 'sip', 503);
  outages.answered(peer.name);
  await reported;
  expect(outages.list()).toEqual([]);
});

test('a peer that dies in a call is given up at the second heartbeat, and nobody is said to have hung up', async () => {
  const { peer, sip, caller, callee, expectOutage, expectRecovery } = stage;
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  await connect(caller, callee);
  sip.cut();
  await peer.stop();
  vi.advanceTimersByTime(HEARTBEAT_MS);
  caller.respond(await caller.receive('OPTIONS'), 200);
  vi.advanceTimersByTime(HEARTBEAT_MS);
  caller.respond(await caller.receive('OPTIONS'), 200);
  const bye = await caller.receive('BYE');
  expect(isSignallingLost(bye.get('Reason'))).toBe(true);
  caller.respond(bye, 200);
  vi.useRealTimers();
  await expectOutage('sip', 503);
  await peer.restart();
  await expectRecovery();
});

test("a peer's document that cannot be had is reported once, and fetched as soon as it can be", async () => {
  const { home, peer, web, caller, expectOutage, expectRecovery } = stage;
  const ask = () => home.api(`${ROUTES.domains}/${peer.name}`, { method: 'GET', as: caller.credentials });
  web.cut();
  await home.restart();
  home.logs.length = 0;
  stage.caller = await home.phone();
  for (const _ of [1, 2]) expect(await (await ask()).json()).toMatchObject({ error: 'domain_unreachable' });
  await expectOutage('document', expect.stringMatching(/^E[A-Z]+$/));
  web.mend();
  expect(await (await ask()).json()).toMatchObject({ signingKey: peer.document.signingKey });
  await expectRecovery();
});

test('a peer that never rings is unreachable, however short the ringing', async () => {
  const { home, sip, caller, callee } = stage;
  home.domain.config.calls.ring_seconds = 1;
  sip.stall();
  expect((await (await caller.call(callee)).final()).status).toBe(502);
  await vi.waitFor(() => expect(home.logs).toEqual([expect.stringContaining('"code":408')]), 10_000);
});
